package recording

import (
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/recording/term"
)

const (
	// shortWindow is the window that a stage records, unless samples or
	// evaluations are too far apart for it.
	shortWindow = 5 * time.Minute
	// MinStageFrom is the shortest window that can be staged.
	MinStageFrom = 2 * shortWindow
)

// recipe estimates a function of a long window from the recorded values of a
// function of a short one.
type recipe struct {
	function string
	// across is the aggregation that can be recorded along with it.
	across string
	// scale turns the mean of the recorded values into the estimate. Without it
	// the estimate is the function itself, over the recorded values.
	scale func(long, short time.Duration) float64
	// counts is set if every sample counts, so that results are often whole numbers.
	counts bool
}

var recipes = map[string]recipe{
	"rate":            {function: "rate", across: "sum", scale: func(_, _ time.Duration) float64 { return 1 }},
	"increase":        {function: "rate", across: "sum", scale: func(long, _ time.Duration) float64 { return long.Seconds() }},
	"sum_over_time":   {function: "sum_over_time", across: "sum", scale: windowsIn, counts: true},
	"count_over_time": {function: "count_over_time", across: "sum", scale: windowsIn, counts: true},
	"min_over_time":   {function: "min_over_time", across: "min"},
	"max_over_time":   {function: "max_over_time", across: "max"},
}

func windowsIn(long, short time.Duration) float64 { return float64(long) / float64(short) }

// stage is a site with a long window, to be estimated.
type stage struct {
	site *site
	// window is the long one, and step the short one or a subquery's step.
	window, step time.Duration
	reads        []*read

	// short is what a recipe records, and cancels is set if it needs no clock.
	recipe
	short   *site
	cancels bool
	// subquery is set if the window is a subquery's, and stated if that has a step.
	subquery, stated bool
}

// isStagedRead reports whether a selector reads the history of an added rule.
func isStagedRead(selector *term.Term) bool {
	return effect.IsAdded(selector.Metric()) && selector.Range() > thisEvaluation
}

// longWindows returns the sites that apply a function to a long range of data
// that is not staged already.
func (r *round) longWindows(s *site) []*site {
	isLong := func(part *site) bool { return part.Range() >= r.StageFrom && !isStagedRead(part.Term) }
	if slices.ContainsFunc(s.parts, isLong) {
		return []*site{s}
	}
	var found []*site
	for _, part := range s.parts {
		found = append(found, r.longWindows(part)...)
	}
	return found
}

// findStages stages all long windows of an expression, or none. An estimate
// lags, which cancels between two estimates but not against an exact value.
func (r *round) findStages(x *expression) {
	if r.StageFrom == 0 {
		return
	}
	var stages []*stage
	for _, call := range r.longWindows(x.root) {
		st := r.stageOf(call)
		if st == nil {
			return
		}
		stages = append(stages, st)
	}
	x.stages = stages
	markCancelling(x)
}

// meetsFresherValue reports whether an estimate may be in arithmetic with an exact
// value that moves with it: a short window, or its own metric. The result could
// then be one that the old rule never had, as when a rate that has just risen is
// divided by a mean that has not.
func (r *round) meetsFresherValue(st *stage) bool {
	if x := st.site.in; x.root.place.Has(term.Combined) && effect.IsAdded(r.nameOf(x)) {
		// A shared window is still a part of its readers, whose operands are not in view.
		return true
	}
	arithmetic := st.site.outermostArithmetic()
	if arithmetic == nil {
		return false
	}
	for source := range arithmetic.Sources() {
		exact := source.Range() < r.StageFrom && !isStagedRead(source)
		if exact && (source.Range() > 0 || source.Metric() == st.short.view.Source.Metric()) {
			return true
		}
	}
	return false
}

// outermostArithmetic returns the highest arithmetic operator above a site, or nil.
func (s *site) outermostArithmetic() *site {
	var highest *site
	for above := s.parent; above != nil; above = above.parent {
		if above.Is("+", "-", "*", "/", "%", "^", "atan2") {
			highest = above
		}
	}
	return highest
}

// stageOf returns nil if a long window has no estimate.
func (r *round) stageOf(call *site) *stage {
	long := call.Args[len(call.Args)-1]
	if call.place.Sealed || long.Normal.Window != (normal.Window{Range: long.Range()}) {
		return nil
	}
	if long.Normal.Kind == normal.Subquery {
		return r.subqueryStage(call, long)
	}
	recipe, known := recipes[call.Normal.Op]
	if !known || call.view.Source == nil {
		return nil
	}
	// A rate needs a few samples of every series. A whole number of evaluations in
	// the window makes every sample count equally often.
	every := r.groups[call.in.at.group].every
	step := max(shortWindow, 4*r.workload.Metrics[long.Metric()].SparsestInterval)
	step = (step + every - 1) / every * every
	st := &stage{site: call, recipe: recipe, window: long.Range(), step: step}
	if 2*st.step > st.window {
		return nil
	}
	if recipe.counts {
		// Prometheus 2 includes both ends of a window, and 3 only the later one.
		step -= time.Millisecond
	}
	text := st.function + "(" + long.Normal.Selector.String() + rangeOf(step) + ")"
	if outer := call.parent; outer != nil && outer.view.Op == st.across {
		st.site, text = outer, term.Aggregate(st.across, outer.view.By, text)
	}
	t, err := term.Parse(text)
	if err != nil {
		return nil
	}
	st.short = &site{Term: t, in: call.in, view: term.ViewOf(t), epoch: call.epoch}
	return st
}

func (r *round) stagedReads(st *stage) []*read {
	if st.subquery {
		return []*read{r.recordedSubquery(st)}
	}
	ownGroup := func(s *site, id normal.ID) []key { return r.keys(s, id)[:1] }
	var reads []*read
	for _, p := range r.producersFor(st.short, ownGroup) {
		// The history of a user's rule could be longer than any clock's.
		if effect.IsAdded(p.name) {
			reads = append(reads, r.estimated(st, p))
		}
	}
	return reads
}

// estimated returns the read that estimates a long window from a producer of the
// short one, or nil.
//
// A mean divides by the number of evaluations, which a clock rule counts.
// avg_over_time would overstate a series that exists for part of the window, as
// errors tend to, and a constant would count evaluations that were missed.
func (r *round) estimated(st *stage, p *producer) *read {
	x := selecting(st.short, p)
	if x == nil {
		return nil
	}
	x.site, x.kind, x.stage = st.site, staged, st
	x.label = effect.Label{Kind: effect.Approximate, Late: st.step}
	x.points = st.window.Seconds() * p.rate
	x.multiple *= windowsIn(st.window, st.step)
	window := rangeOf(st.window)
	if st.scale == nil {
		x.Text = st.function + "(" + x.Text + window + ")"
	} else {
		x.Text = "sum_over_time(" + x.Text + window + ")"
		if !st.cancels {
			if x.clock = r.clockFor(p, st.site.in); x.clock == nil {
				return nil
			}
			x.Text += " / scalar(count_over_time(" + x.clock.name + window + "))"
		}
		if scale := st.scale(st.window, st.step); scale != 1 {
			x.Text += fmt.Sprintf(" * %v", &parser.NumberLiteral{Val: scale})
		}
	}
	// Even with no labels to merge this is needed: a bare parenthesis after
	// group_left would be taken for its list of labels.
	x.Text = term.Aggregate(st.across, st.short.view.By, x.Text)
	return x
}
