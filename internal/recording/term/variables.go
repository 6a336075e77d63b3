package term

import (
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/normal"
)

// The patterns below read a query that is not PromQL yet, because it holds
// variables in one of Grafana's three spellings.
const (
	variablePattern = `\$\{[^}]*\}|\[\[[\w:.]+\]\]|\$\w+`
	stringPattern   = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`"
)

var (
	variable = regexp.MustCompile(variablePattern)
	// A token is a string, a comment, a word that may hold variables, or a mark.
	token = regexp.MustCompile(stringPattern + `|#.*|(?:` + variablePattern + `|[\w:])+|\S`)
	// wordsBeforeLabels are followed by a list in parentheses that is no query.
	wordsBeforeLabels = []string{"by", "without", "on", "ignoring", "group_left", "group_right", "vector"}
)

// HasVariable reports whether a text refers to a variable.
func HasVariable(text string) bool { return variable.MatchString(text) }

func startsWithVariable(word string) bool {
	at := variable.FindStringIndex(word)
	return at != nil && at[0] == 0
}

// OpenSelectors returns the selectors of a query with variables whose metric is
// not fixed. Of each it returns the matchers that hold no variable, which select
// all that any value of the variables can.
func OpenSelectors(query string) []normal.Selector {
	tokens := slices.DeleteFunc(token.FindAllString(query, -1), func(t string) bool { return t[0] == '#' })
	// Padding stands for the ends of the text.
	tokens = slices.Concat([]string{"", "("}, tokens, []string{")"})
	var open []normal.Selector
	for i := 2; i < len(tokens)-1; i++ {
		switch before, after := tokens[i-1], tokens[i+1]; {
		case tokens[i] == "{":
			length := slices.Index(tokens[i:], "}")
			if length < 0 {
				return append(open, nil)
			}
			if !IsPlainName(variable.ReplaceAllLiteralString(before, "x")) || startsWithVariable(before) {
				open = append(open, fixedMatchers(tokens[i+1:i+length]))
			}
			i += length
		case !startsWithVariable(tokens[i]):
		case after == "[", before == "(" && after == ")" && !slices.Contains(wordsBeforeLabels, strings.ToLower(tokens[i-2])):
			// The variable stands for a whole selector or query.
			open = append(open, nil)
		}
	}
	return open
}

// fixedMatchers parses those of the matchers between two braces that it can.
func fixedMatchers(tokens []string) normal.Selector {
	var matchers []*labels.Matcher
	for len(tokens) > 0 {
		length := slices.Index(tokens, ",")
		if length < 0 {
			length = len(tokens)
		}
		written := strings.Join(tokens[:length], "")
		tokens = tokens[min(length+1, len(tokens)):]
		parsed, err := parser.NewParser(parser.Options{}).ParseMetricSelector("{" + written + "}")
		if err == nil && !HasVariable(written) {
			matchers = append(matchers, parsed...)
		}
	}
	return normal.NewSelector(matchers)
}
