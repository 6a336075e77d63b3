package term

import (
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
)

// View takes a term apart into an aggregation, a body and the matchers of the
// body's selector. The views of one family differ only in their grouping and
// matchers, so one can follow from another by a filter and a second aggregation:
//
//	sum by (job, code) (rate(m[5m]))          recorded as r
//	sum by (job) (rate(m{code="500"}[5m]))    is sum by (job) (r{code="500"})
type View struct {
	Family string
	// Op is 0, and By is every label, for a term that is no such aggregation.
	Op parser.ItemType
	By Grouping
	// Matchers leaves out the metric's name. It is empty without a Source.
	Matchers []*labels.Matcher
	Body     *Term
	// Source is the body's selector, if the body works on each of its series
	// alone and keeps their labels.
	Source *Term
}

// ViewOf returns a term's view.
func ViewOf(t *Term) View {
	v := View{By: Grouping{Without: true}, Body: t}
	if a, ok := t.Expr.(*parser.AggregateExpr); ok && a.Param == nil && !slices.ContainsFunc(a.Grouping, reserved) {
		v.Op, v.By, v.Body = a.Op, Grouping{Labels: a.Grouping, Without: a.Without}, t.Args[0]
	}
	if v.Source = v.Body.source(); v.Source != nil {
		v.Matchers = slices.DeleteFunc(slices.Clone(v.Source.Selector().LabelMatchers), onName)
	}
	v.Family = v.With(Grouping{}, nil)
	return v
}

// HasRelatives reports whether the view's family can have other members.
func (v View) HasRelatives() bool { return v.Op != 0 || v.Source != nil }

// reserved reports whether operators may drop a label, as they do __name__.
func reserved(label string) bool { return strings.HasPrefix(label, model.ReservedLabelPrefix) }

func (t *Term) source() *Term {
	if t.Selectors != 1 {
		return nil
	}
	if s := t.Selector(); s != nil {
		if s.Name == "" {
			return nil
		}
		return t
	}
	arg := t.Args[slices.IndexFunc(t.Args, func(arg *Term) bool { return arg.Selectors > 0 })]
	switch e := t.Expr.(type) {
	case *parser.Call:
		if arg.Range() > 0 && !t.is("absent_over_time") {
			return arg.source()
		}
	case *parser.BinaryExpr:
		if e.VectorMatching == nil && arg.IsVector() {
			return arg.source()
		}
	}
	return nil
}

// With writes the member of the view's family with that grouping and those
// matchers.
func (v View) With(by Grouping, matchers []*labels.Matcher) string {
	var spell func(*Term) string
	spell = func(t *Term) string {
		switch {
		case v.Source == nil || t.Selectors == 0:
			return t.Text
		case t != v.Source:
			return t.spell(spell)
		}
		selector := *t.Selector()
		selector.LabelMatchers = matchers
		if t.Range() > 0 {
			return (&parser.MatrixSelector{VectorSelector: &selector, Range: t.Range()}).String()
		}
		return selector.String()
	}
	if v.Op == 0 {
		return spell(v.Body)
	}
	return by.Aggregate(v.Op, spell(v.Body))
}

// Filter returns the matchers that narrow a wider selection to the view's. It
// reports false unless that selection holds every series of the view's.
func (v View) Filter(wider []*labels.Matcher) ([]*labels.Matcher, bool) {
	for _, w := range wider {
		if !slices.ContainsFunc(v.Matchers, func(m *labels.Matcher) bool { return implies(m, w) }) {
			return nil, false
		}
	}
	var filter []*labels.Matcher
	for _, m := range v.Matchers {
		if !HasMatcher(wider, m) {
			if reserved(m.Name) {
				return nil, false
			}
			filter = append(filter, m)
		}
	}
	return filter, true
}

// HasMatcher reports whether m is written among the matchers.
func HasMatcher(matchers []*labels.Matcher, m *labels.Matcher) bool {
	return slices.ContainsFunc(matchers, func(other *labels.Matcher) bool { return same(m, other) })
}

func same(a, b *labels.Matcher) bool {
	return a.Name == b.Name && a.Type == b.Type && a.Value == b.Value
}

// implies reports whether every value that narrow accepts is known to satisfy
// wide: the two are one matcher, or narrow lists its values.
func implies(narrow, wide *labels.Matcher) bool {
	var values []string
	switch {
	case narrow.Name != wide.Name:
		return false
	case same(narrow, wide):
		return true
	case narrow.Type == labels.MatchEqual:
		values = []string{narrow.Value}
	case narrow.Type == labels.MatchRegexp:
		values = narrow.SetMatches()
	}
	return len(values) > 0 && !slices.ContainsFunc(values, func(value string) bool { return !wide.Matches(value) })
}

// LabelsOf returns the labels that matchers look at.
func LabelsOf(matchers []*labels.Matcher) Grouping {
	names := make([]string, len(matchers))
	for i, m := range matchers {
		names[i] = m.Name
	}
	return Grouping{Labels: sorted(names)}
}

// Select writes a selector of a metric with a plain name.
func Select(metric string, matchers []*labels.Matcher) string {
	return (&parser.VectorSelector{Name: metric, LabelMatchers: matchers}).String()
}
