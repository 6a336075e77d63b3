package recording

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/recording/term"
)

// A new name ends in a hash of its group's name and its expression. That keeps
// it apart from metrics that no input mentions, keeps it the same from run to
// run, and tells a later run which rules were added.
var addedName = regexp.MustCompile(`:.*:.*_ps[0-9a-f]{6}$`)

func isAdded(metric string) bool { return addedName.MatchString(metric) }

// namer gives new rules names that nothing records or selects.
type namer struct {
	taken map[string]bool
	// watchers are the selectors that do not name one metric.
	watchers []*term.Term
	// objectors lists the watchers that ruled out a name.
	objectors []string
}

func newNamer(b *book) *namer {
	n := &namer{taken: map[string]bool{}}
	terms := slices.Clone(b.outsiders)
	for _, g := range b.groups {
		for _, r := range g.rules {
			n.taken[r.record] = true
			if r.term != nil {
				terms = append(terms, r.term)
			}
		}
	}
	seen := map[string]bool{}
	for _, root := range terms {
		for t := range root.All() {
			if t.Selector() != nil && t.Metric() == "" && !seen[t.Text] {
				seen[t.Text], n.watchers = true, append(n.watchers, t)
			}
			n.taken[t.Metric()] = true
		}
	}
	for name := range b.recordedOutside {
		n.taken[name] = true
	}
	return n
}

// name returns a name for a rule of g, or false if an existing selector might
// match the rule's series.
func (n *namer) name(g *group, t *term.Term) (string, bool) {
	stem, name := describe(t), ""
	for attempt := 0; name == "" || n.taken[name]; attempt++ {
		hash := sha256.Sum256(fmt.Appendf(nil, "%q %q %d", g.Name, t.Text, attempt))
		name = fmt.Sprintf("%s_ps%x", stem, hash[:3])
	}
	by := term.ViewOf(t).By
	absent := func(m *labels.Matcher) bool {
		return m.Name != model.MetricNameLabel && !by.Has(m.Name) && !m.Matches("")
	}
	for _, w := range n.watchers {
		if w.MaySelect(name) && !slices.ContainsFunc(w.Selector().LabelMatchers, absent) {
			n.objectors = append(n.objectors, w.Text)
			return "", false
		}
	}
	n.taken[name] = true
	return name, true
}

// describe returns level:metric:operations for a term, going down its first
// operand that reads data.
func describe(t *term.Term) string {
	if t.Selectors == 0 {
		return "group:evaluations:one"
	}
	level, operations := "", []string{}
	for t.Selector() == nil {
		arg := t.Args[slices.IndexFunc(t.Args, func(arg *term.Term) bool { return arg.Selectors > 0 })]
		operation := t.Operator()
		switch e := t.Expr.(type) {
		case *parser.AggregateExpr:
			if !t.PicksRows() {
				level = cmp.Or(level, levelOf(e))
			}
		case *parser.BinaryExpr:
			operation = binaryNames[e.Op]
		}
		if arg.Range() > 0 {
			operation += model.Duration(arg.Range()).String()
		}
		if operation != "" {
			operations = append(operations, operation)
		}
		t = arg
	}
	metric := t.Metric()
	if parts := strings.Split(metric, ":"); len(parts) >= 3 {
		metric = parts[len(parts)-2]
	}
	if last := len(operations) - 1; last >= 0 && countsUp.MatchString(operations[last]) {
		metric = strings.TrimSuffix(metric, "_total")
	}
	if len(operations) > 3 {
		operations = slices.Delete(operations, 2, len(operations)-1)
	}
	return word(level, "series") + ":" + word(metric, "metrics") + ":" + word(strings.Join(operations, "_"), "value")
}

func levelOf(e *parser.AggregateExpr) string {
	if e.Without {
		return strings.Join(append([]string{"without"}, e.Grouping...), "_")
	}
	return cmp.Or(strings.Join(e.Grouping, "_"), "all")
}

var (
	binaryNames = map[parser.ItemType]string{
		parser.ADD: "plus", parser.SUB: "minus", parser.MUL: "times", parser.DIV: "ratio",
		parser.LAND: "and", parser.LOR: "or", parser.LUNLESS: "unless",
	}
	countsUp  = regexp.MustCompile(`^(rate|irate|increase)\d`)
	notInWord = regexp.MustCompile(`^[0-9]|[^a-zA-Z0-9_]+`)
)

// word makes text fit for one part of a name.
func word(text, otherwise string) string {
	const longest = 64
	text = notInWord.ReplaceAllString(text, "_")
	return cmp.Or(text[:min(len(text), longest)], otherwise)
}
