package dashboard

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/prometheus/promql/parser"
)

// standIn makes up a value that fits where a variable stands, before the text after.
func (f *filler) standIn(ref reference, v *variable, after string) string {
	// This is valid as a label's value, a regular expression, and any name.
	name := "var_" + ref.name
	next := strings.TrimLeft(after, space)
	switch {
	case f.quote != 0 && v.all && !f.literal:
		return ".+" // Grafana lists every value, and none of them is empty.
	case f.quote != 0:
		return name
	case f.inRangeOrStep || f.endsInOffset():
		return f.standInDuration(after)
	case f.inMatchers:
		return f.standInMatcher(name, v.blank, next)
	case f.endsIn("@"):
		return "end()"
	case f.touchesWord(after):
		return f.standInPartOfWord(name, v.blank)
	case f.endsInOperand():
		return standInOperator(next)
	case startsArguments.MatchString(next):
		return standInFunction(next)
	case f.wantsNumber(next):
		return "1"
	case f.wants(parser.ValueTypeString):
		return strconv.Quote(name)
	case v.blank && f.inLabelList() && strings.HasPrefix(next, ")"):
		return ""
	}
	return name
}

var (
	startsAsUnit    = regexp.MustCompile(`^[smhdwy]`)
	startsArguments = regexp.MustCompile(`(?i)^(\(|(by|without)\b)`)
	takesRange      = regexp.MustCompile(`^\([^()]*\[`)
	startsOperand   = regexp.MustCompile(`^[\w$(]`)
	startsKeyword   = regexp.MustCompile(`(?i)^(and|or|unless|by|without|offset)\b`)

	operatorWords = []string{"and", "or", "unless", "bool", "atan2"}
)

func (f *filler) endsInOffset() bool {
	return strings.EqualFold(lastWord(strings.TrimRight(f.before(), space+"-")), "offset")
}

func (f *filler) standInDuration(after string) string {
	switch {
	case startsAsUnit.MatchString(after):
		return "1"
	case f.timing == nil:
		return duration(time.Minute)
	}
	f.usedTiming = true
	return duration(f.timing.rateInterval)
}

func (f *filler) standInMatcher(name string, blank bool, next string) string {
	switch {
	case f.endsIn("=~"):
		return strconv.Quote(name)
	case strings.HasPrefix(next, "=") || strings.HasPrefix(next, "!"):
		return name
	case strings.HasPrefix(next, `"`):
		return "=" // between a label and its value
	case blank && strings.HasPrefix(next, "}"):
		return ""
	case f.endsIn("{,"):
		return name + `!=""`
	}
	return ""
}

// touchesWord reports whether a variable is part of a name or a number.
func (f *filler) touchesWord(after string) bool {
	follows := len(f.text) > 0 && isWordRune(rune(f.text[len(f.text)-1]))
	return follows || after != "" && isWordRune(rune(after[0]))
}

func (f *filler) standInPartOfWord(name string, blank bool) string {
	if _, err := strconv.ParseFloat(f.lastWord(), 64); err == nil {
		return "9" // as in 0.$percentile
	}
	if blank {
		return ""
	}
	return name
}

// endsInOperand reports whether only an operator, or nothing, can come next.
func (f *filler) endsInOperand() bool {
	if word := strings.ToLower(f.lastWord()); word != "" {
		return !slices.Contains(operatorWords, word) && !slices.Contains(labelLists, word)
	}
	return f.endsIn(")}]") && !f.closedMatching
}

func standInOperator(next string) string {
	if startsOperand.MatchString(next) && !startsKeyword.MatchString(next) {
		return ">"
	}
	return ""
}

func standInFunction(next string) string {
	if takesRange.MatchString(next) {
		return "rate"
	}
	return "sum"
}

func (f *filler) wantsNumber(next string) bool {
	if strings.HasPrefix(next, "{") || strings.HasPrefix(next, "[") {
		return false
	}
	// Only an aggregation's parameter, as in topk(5, m), is followed by a comma.
	isParameter := strings.HasPrefix(next, ",") && parser.Functions[f.openCall().name] == nil && !f.inLabelList()
	isCompared := f.endsIn("<>=") || strings.EqualFold(f.lastWord(), "bool")
	return isParameter || isCompared || f.wants(parser.ValueTypeScalar)
}

// wants reports whether the open call takes an argument of the type here.
func (f *filler) wants(kind parser.ValueType) bool {
	open := f.openCall()
	function := parser.Functions[open.name]
	if function == nil || len(function.ArgTypes) == 0 {
		return false
	}
	return function.ArgTypes[min(open.argument, len(function.ArgTypes)-1)] == kind
}
