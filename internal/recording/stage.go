package recording

import (
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/promql/parser"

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
	short string
	// across is the aggregation that can be recorded along with it.
	across parser.ItemType
	// scale turns the mean of the recorded values into the estimate. Without it
	// the estimate is the function itself, over the recorded values.
	scale func(long, short time.Duration) float64
}

var recipes = map[string]recipe{
	"rate":            {"rate", parser.SUM, func(_, _ time.Duration) float64 { return 1 }},
	"increase":        {"rate", parser.SUM, func(long, _ time.Duration) float64 { return long.Seconds() }},
	"sum_over_time":   {"sum_over_time", parser.SUM, windowsIn},
	"count_over_time": {"count_over_time", parser.SUM, windowsIn},
	"min_over_time":   {"min_over_time", parser.MIN, nil},
	"max_over_time":   {"max_over_time", parser.MAX, nil},
}

func windowsIn(long, short time.Duration) float64 { return float64(long) / float64(short) }

// stage is a site with a long window, to be estimated.
type stage struct {
	site *site
	recipe
	window, step time.Duration
}

// isLongWindow reports whether t is a function with a recipe over a long range.
// The series of an added rule are an estimate's input already.
func (r *round) isLongWindow(t *term.Term) bool {
	_, known := recipes[t.Operator()]
	return r.StageFrom > 0 && known && t.Args[0].Range() >= r.StageFrom && !isAdded(t.Args[0].Metric())
}

func (r *round) longWindows(t *term.Term) int {
	n := 0
	for part := range t.All() {
		if r.isLongWindow(part) {
			n++
		}
	}
	return n
}

// findStages stages all long windows of an expression, or none. An estimate
// lags, which cancels between two estimates but not against an exact value: in
// total - good, the error could dwarf the difference.
func (r *round) findStages(x *expression) {
	var stages []*site
	for _, s := range x.sites {
		if !r.isLongWindow(s.Term) {
			continue
		}
		if short := r.stageOf(s); short != nil {
			stages = append(stages, short)
		}
	}
	if len(stages) == r.longWindows(x.root.Term) {
		x.stages = stages
	}
}

// stageOf returns the short window's site for a long window's, or nil.
func (r *round) stageOf(call *site) *site {
	selector := call.Args[0]
	plain := selector.Selector()
	st := &stage{site: call, recipe: recipes[call.Operator()], window: selector.Range()}
	// A rate needs a few samples, and the windows must leave no gaps.
	st.step = max(shortWindow, 4*r.estimate.of(selector).interval, r.groups[call.in.at.group].every)
	if call.view.Source == nil || plain.OriginalOffset != 0 || plain.Timestamp != nil || plain.StartOrEnd != 0 ||
		2*st.step > st.window || r.survey.readsHistograms(selector) {
		return nil
	}
	text := fmt.Sprintf("%s(%s[%s])", st.short, plain, model.Duration(st.step))
	if outer := call.parent; outer != nil && outer.view.Op == st.across {
		st.site, text = outer, outer.view.By.Aggregate(st.across, text)
	}
	t, err := term.Parse(text)
	if err != nil {
		return nil
	}
	return &site{Term: t, in: call.in, view: term.ViewOf(t), epoch: call.epoch, stage: st}
}

// staged turns a read of a short window into the estimate of the long one.
//
// A mean divides by the number of evaluations, which a clock rule counts.
// avg_over_time would overstate a series that exists for part of the window, as
// errors tend to, and a constant would depend on the server's interval.
func (r *round) staged(s *site, found *read) *read {
	st, p := s.stage, found.from[0]
	if !isAdded(p.name) {
		// Its history could be longer than any clock's.
		return nil
	}
	points := float64(st.window) / float64(r.groups[p.at.group].every)
	window := "[" + model.Duration(st.window).String() + "]"
	found.effect, found.samples = Approximate, found.samples*points
	if st.scale == nil {
		found.Text = st.short + "(" + found.Text + window + ")"
	} else {
		clock := r.clock(p, s.in)
		if clock == nil {
			return nil
		}
		found.from, found.samples = append(found.from, clock), found.samples+points
		found.Text = fmt.Sprintf("sum_over_time(%s%s) / scalar(count_over_time(%s%s))", found.Text, window, clock.name, window)
		if scale := st.scale(st.window, st.step); scale != 1 {
			found.Text += fmt.Sprintf(" * %v", &parser.NumberLiteral{Val: scale})
		}
	}
	// Even with no labels to merge this is needed: a bare parenthesis after
	// group_left would be taken for its list of labels.
	found.Text = s.view.By.Aggregate(st.across, found.Text)
	return found
}

// clockExpr records a 1 at each evaluation of its group.
const clockExpr = "vector(1)"

// clock returns a clock that starts with p and runs in time for x, or nil.
func (r *round) clock(p *producer, x *expression) *producer {
	if !p.proposed {
		if clock := r.oldClocks[p.at.group]; clock != nil && r.precedes(clock, x) {
			return clock
		}
		return nil
	}
	if _, tried := r.newClocks[p.at.group]; !tried {
		if one, err := term.Parse(clockExpr); err == nil {
			r.newClocks[p.at.group] = r.newProducer(p.at, one)
		}
	}
	return r.newClocks[p.at.group]
}

// canStage reports whether every long window of x has an estimate.
func (x *expression) canStage() bool {
	return len(x.stages) > 0 && !slices.ContainsFunc(x.stages, func(s *site) bool { return len(s.reads) == 0 })
}
