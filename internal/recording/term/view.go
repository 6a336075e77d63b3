package term

import (
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"

	"github.com/planselect/planselect/internal/prom/normal"
)

// View takes a term apart into an aggregation, a body and the matchers of the
// body's selector. The views of one family differ only in their grouping and
// matchers, so one can follow from another by a filter and a second aggregation:
//
//	sum by (job, code) (rate(m[5m]))          recorded as r
//	sum by (job) (rate(m{code="500"}[5m]))    is sum by (job) (r{code="500"})
type View struct {
	Family normal.ID
	// Op is "", and By is every label, for a term that is no such aggregation.
	Op string
	By normal.Grouping
	// Matchers leaves out the metric's name. It is empty without a Source.
	Matchers normal.Selector
	Body     *Term
	// Source is the body's selector, if the body works on each of its series
	// alone and keeps their labels.
	Source *Term
}

// ViewOf returns a term's view.
func ViewOf(t *Term) View {
	v := View{By: normal.AllLabels(), Body: t}
	if form := t.Normal; form.Kind == normal.Aggregation && len(t.Args) == 1 && !slices.ContainsFunc(form.Grouping.Labels, reserved) {
		v.Op, v.By, v.Body = form.Op, form.Grouping, t.Args[0]
	}
	if v.Source = v.Body.source(); v.Source != nil {
		v.Matchers = v.Source.Normal.Selector.Filters()
	}
	v.Family = v.With(normal.Grouping{}, nil).ID
	return v
}

// HasRelatives reports whether the view's family can have other members.
func (v View) HasRelatives() bool { return v.Op != "" || v.Source != nil }

// reserved reports whether operators may drop a label, as they do __name__.
func reserved(label string) bool { return strings.HasPrefix(label, model.ReservedLabelPrefix) }

func (t *Term) source() *Term {
	switch {
	case t.Selectors != 1:
		return nil
	case t.IsSelector() && t.Metric() != "":
		return t
	case t.IsSelector():
		return nil
	}
	arg := t.FirstReader()
	overRange := t.Normal.Kind == normal.Call && arg.IsSelector() && arg.Range() > 0 && !t.Is("absent_over_time")
	withScalar := t.Normal.Kind == normal.Binary && t.Normal.Matching == nil && arg.IsVector()
	if overRange || withScalar {
		return arg.source()
	}
	return nil
}

// FirstReader returns the first operand that holds a selector. There must be one.
func (t *Term) FirstReader() *Term {
	return t.Args[slices.IndexFunc(t.Args, func(arg *Term) bool { return arg.Selectors > 0 })]
}

// With returns the member of the view's family with that grouping and those
// matchers.
func (v View) With(by normal.Grouping, matchers normal.Selector) *normal.Expr {
	body := v.Body.Normal
	if v.Source != nil {
		body = v.Body.selecting(matchers)
	}
	if v.Op == "" {
		return body
	}
	return normal.Aggregate(v.Op, by, body)
}

// selecting returns a term of one selector with other matchers on its metric.
func (t *Term) selecting(matchers normal.Selector) *normal.Expr {
	if t.IsSelector() {
		return normal.Selecting(normal.NewSelector(slices.Concat(t.Normal.Selector.Metric(), matchers)), t.Normal.Window)
	}
	arg := t.FirstReader()
	return t.Normal.Replacing(arg.Normal, arg.selecting(matchers))
}

// Filter returns the matchers that narrow a wider selection to the view's. It
// reports false unless that selection holds every series of the view's.
func (v View) Filter(wider normal.Selector) (normal.Selector, bool) {
	for _, w := range wider {
		if !slices.ContainsFunc(v.Matchers, func(m *labels.Matcher) bool { return implies(m, w) }) {
			return nil, false
		}
	}
	filter := v.Matchers.Minus(wider)
	return filter, !slices.ContainsFunc(filter.Labels().Labels, reserved)
}

// implies reports whether every value that narrow accepts is known to satisfy
// wide: the two are one matcher, or narrow lists its values.
func implies(narrow, wide *labels.Matcher) bool {
	var values []string
	switch {
	case narrow.Name != wide.Name:
		return false
	case narrow.Type == wide.Type && narrow.Value == wide.Value:
		return true
	case narrow.Type == labels.MatchEqual:
		values = []string{narrow.Value}
	case narrow.Type == labels.MatchRegexp:
		values = narrow.SetMatches()
	}
	return len(values) > 0 && !slices.ContainsFunc(values, func(value string) bool { return !wide.Matches(value) })
}

// Select writes a selector of a metric.
func Select(metric string, matchers normal.Selector) string {
	name := labels.MustNewMatcher(labels.MatchEqual, model.MetricNameLabel, metric)
	return normal.NewSelector(append(slices.Clone(matchers), name)).String()
}

// Aggregate writes an aggregation of an expression.
func Aggregate(op string, by normal.Grouping, expr string) string {
	if clause := by.Clause(); clause != "" {
		return op + clause + " (" + expr + ")"
	}
	return op + "(" + expr + ")"
}
