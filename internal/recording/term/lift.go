package term

import (
	"slices"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/promexpr"
)

// Lifted is a term that has been freed of its variables, so that a rule can
// record it for all their values at once:
//
//	sum(rate(e{job="$job"}[1h])) / sum(rate(n{job="$job"}[1h]))
//	sum by (job) (rate(e[1h])) / sum by (job) (rate(n[1h]))     with {job="$job"}
type Lifted struct {
	*Term
	// Variables holds the matchers that pick the term's series from the lifted ones.
	Variables normal.Selector
	// Merges is set if several of the picked series can make one of the term's.
	Merges bool
}

// VariableMatchers returns those of a selector's matchers that hold a variable.
func VariableMatchers(s normal.Selector) normal.Selector {
	return slices.DeleteFunc(slices.Clone(s), func(m *labels.Matcher) bool { return !HasVariable(m.Value) })
}

// Lift reports false unless all selectors of the term have the same matchers with
// variables, and no operator mixes the series of different values.
func Lift(t *Term) (Lifted, bool) {
	var variables normal.Selector
	for source := range t.Sources() {
		variables = VariableMatchers(source.Normal.Selector)
	}
	tree, err := promexpr.Parse(t.String())
	if err != nil || slices.ContainsFunc(variables.Labels().Labels, reserved) {
		return Lifted{}, false
	}
	l := lifter{variables: variables, labels: variables.Labels().Labels, possible: true}
	parser.Inspect(tree, func(node parser.Node, _ []parser.Node) error {
		l.visit(node)
		return nil
	})
	// A variable that picks several values can be split off only by the last operator.
	several := slices.ContainsFunc(variables, func(m *labels.Matcher) bool { return m.Type != labels.MatchEqual })
	merges := several && len(l.widened) > 0
	if merges && (len(l.widened) > 1 || l.widened[0] != tree) {
		return Lifted{}, false
	}
	lifted, err := Parse(tree.String())
	if !l.possible || err != nil || HasVariable(lifted.String()) {
		return Lifted{}, false
	}
	return Lifted{Term: lifted, Variables: variables, Merges: merges}, true
}

type lifter struct {
	variables normal.Selector
	labels    []string
	possible  bool
	// widened lists the operators that had to keep more labels than they did.
	widened []parser.Node
}

func (l *lifter) visit(node parser.Node) {
	switch n := node.(type) {
	case *parser.VectorSelector:
		own := VariableMatchers(normal.NewSelector(n.LabelMatchers))
		l.require(own.String() == l.variables.String())
		n.LabelMatchers = normal.NewSelector(n.LabelMatchers).Minus(own)
	case *parser.AggregateExpr:
		n.Grouping = l.keep(n, n.Grouping, n.Without)
	case *parser.BinaryExpr:
		if m := n.VectorMatching; m != nil {
			m.MatchingLabels = l.keep(n, m.MatchingLabels, !m.On)
			l.require(!slices.ContainsFunc(m.Include, l.isLifted))
		}
	case *parser.Call:
		crossesSeries := slices.Contains([]string{"scalar", "absent", "absent_over_time", "info"}, n.Func.Name)
		makesSeries := n.Type() == parser.ValueTypeVector && len(parser.ExtractSelectors(n)) == 0
		readsBuckets := n.Func.Name == "histogram_quantile" || n.Func.Name == "histogram_fraction"
		l.require(len(l.labels) == 0 || !crossesSeries && !makesSeries && (!readsBuckets || !l.isLifted("le")))
	case *parser.StringLiteral:
		l.require(!l.isLifted(n.Val))
	}
}

func (l *lifter) require(condition bool) { l.possible = l.possible && condition }

func (l *lifter) isLifted(label string) bool { return slices.Contains(l.labels, label) }

// keep returns an operator's list of labels, changed so that the lifted ones count.
func (l *lifter) keep(operator parser.Node, list []string, excludes bool) []string {
	set := normal.NewGrouping(list, excludes)
	wider := set.Union(normal.NewGrouping(l.labels, false))
	if !wider.Equal(set) {
		l.widened = append(l.widened, operator)
	}
	return wider.Labels
}
