package recording

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/internal/recording/term"
)

// templatesOf returns an alert's labels and annotations.
func templatesOf(r *rulefile.Rule) []string {
	if r.Alert == "" {
		return nil
	}
	var templates []string
	for _, key := range []string{"labels", "annotations"} {
		fields, _ := r.Get(key).Fields() // with a repeated key, no server loads the file
		for _, f := range fields {
			if _, actions, found := strings.Cut(f.Value.Text(), "{{"); found {
				templates = append(templates, "{{"+actions)
			}
		}
	}
	return templates
}

var (
	oneLabel = regexp.MustCompile(`(\$labels|\.Labels)\.\w+`)
	// allLabels also matches the whole of the template's data, "." or "$".
	allLabels     = regexp.MustCompile(`\$labels|\.Labels|\{\{[^}]*?(\B[.$][\s|)}])`)
	stringLiteral = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`")
	queryCall     = regexp.MustCompile(`\{\{(?s:.)*\bquery\b`)
)

// showsName reports whether a template may print __name__, as {{ $labels }} does.
func showsName(template string) bool {
	return strings.Contains(template, "__name__") || allLabels.MatchString(oneLabel.ReplaceAllString(template, "x"))
}

// queriesIn returns the strings of a template that its query function may run.
func queriesIn(template string) []*term.Term {
	if !queryCall.MatchString(template) {
		return nil
	}
	var queries []*term.Term
	// Starting afresh in each action keeps a stray quote in prose from pairing up.
	for action := range strings.SplitSeq(template, "{{") {
		for _, literal := range stringLiteral.FindAllString(action, -1) {
			if text, err := strconv.Unquote(literal); err == nil {
				if t, err := term.Parse(text); err == nil {
					queries = append(queries, t)
				}
			}
		}
	}
	return queries
}
