package dashboard

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/planselect/planselect/internal/input/document"
)

type variables map[string]*variable

// variable is a dashboard variable as it was saved.
type variable struct {
	// values is empty if no choice was saved, or if the choice is All.
	values []string
	// all, if set, is the regular expression that the choice All stands for.
	all string
	// regex reports that Grafana escapes the values for a regular expression.
	regex bool
	// plugin is set for a variable that chooses a data source.
	plugin string
	// An interval on "auto" divides the range by autoCount, down to autoMin.
	autoCount int
	autoMin   time.Duration
}

func readVariables(dashboard document.Value) variables {
	vars := variables{}
	for _, input := range dashboard.Get("__inputs").Items() {
		if input.Get("type").Text() == "constant" {
			vars[input.Get("name").Text()] = &variable{values: []string{input.Get("value").Text()}}
		}
	}
	for _, v := range dashboard.Get("templating", "list").Items() {
		vars.add(v, v.Get("type").Text())
	}
	for _, v := range dashboard.Get("variables").Items() {
		vars.add(v.Get("spec"), strings.ToLower(strings.TrimSuffix(v.Get("kind").Text(), "Variable")))
	}
	return vars
}

func (vars variables) add(v document.Value, kind string) {
	includesAll := v.Get("includeAll").IsTrue()
	saved := &variable{values: savedValues(v, kind), regex: includesAll || v.Get("multi").IsTrue()}
	switch {
	case kind == "datasource":
		saved.plugin = label(v, "pluginId", "query")
	case slices.Contains(saved.values, "$__all") || includesAll && len(saved.values) == 0:
		// With no allValue Grafana lists every value, and none of them is empty.
		saved.values, saved.all = nil, cmp.Or(v.Get("allValue").Text(), ".+")
	case len(saved.values) == 1 && strings.HasPrefix(saved.values[0], "$__auto"):
		count, _ := strconv.Atoi(v.Get("auto_count").Text())
		least, ok := parseStep(v.Get("auto_min").Text())
		if !ok {
			least = 10 * time.Second
		}
		saved.values, saved.autoCount, saved.autoMin = nil, cmp.Or(max(count, 0), 30), least
	case len(saved.values) == 1:
		// An export turns a constant into a reference to an import input.
		if ref, ok := parseReference(saved.values[0]); ok && ref.length == len(saved.values[0]) && vars[ref.name] != nil {
			saved = vars[ref.name]
		}
	}
	vars[v.Get("name").Text()] = saved
}

// savedValues returns the current choice, or else the one Grafana starts with.
func savedValues(v document.Value, kind string) []string {
	var values []string
	current := v.Get("current", "value")
	for _, item := range append(current.Items(), current) {
		if item.Text() != "" {
			values = append(values, item.Text())
		}
	}
	if len(values) > 0 || v.Get("includeAll").IsTrue() {
		return values
	}
	query := v.Get("query").Text()
	switch kind {
	case "constant", "textbox", "text":
		return []string{query}
	case "custom", "interval":
		first, _, _ := strings.Cut(query, ",")
		if _, value, labelled := strings.Cut(first, " : "); labelled {
			first = value
		}
		if first = strings.TrimSpace(first); first != "" {
			return []string{first}
		}
	}
	return nil
}

// reference is one use of a variable.
type reference struct {
	name, format string
	length       int
}

// spellings matches $v, [[v]], [[v:format]], ${v}, ${v.field} and ${v:format}.
var spellings = regexp.MustCompile(`^(?:\$(\w+)|\[\[(\w+)(?::(\w+))?\]\]|\$\{(\w+)(?:\.[\w.]{1,64})?(?::([^}]{1,64}))?\})`)

// parseReference reads the reference that text starts with.
func parseReference(text string) (reference, bool) {
	if !strings.HasPrefix(text, "$") && !strings.HasPrefix(text, "[[") {
		return reference{}, false
	}
	m := spellings.FindStringSubmatch(text)
	if m == nil {
		return reference{}, false
	}
	return reference{name: m[1] + m[2] + m[4], format: m[3] + m[5], length: len(m[0])}, true
}
