package recording

import (
	"slices"
	"time"

	"github.com/planselect/planselect/internal/prom/normal"
)

// clockExpr records a 1 at each evaluation of its group.
const clockExpr = "vector(1)"

// cohort names the rules of a group whose histories are equally long: those that
// this run adds, or those that have been warmed up.
type cohort struct {
	group int
	fresh bool
}

func (p *producer) cohort() cohort { return cohort{p.at.group, p.fresh} }

// offerClock notes an added rule if it is its cohort's first clock.
func (r *round) offerClock(p *producer) {
	if r.clocks[p.cohort()] == nil && p.root.Selectors == 0 && p.root.String() == clockExpr {
		r.clocks[p.cohort()] = p
	}
}

// clockFor returns a clock that starts with p and runs in time for x, or nil.
func (r *round) clockFor(p *producer, x *expression) *producer {
	clock := r.clocks[p.cohort()]
	if p.fresh && (clock == nil || !r.precedes(clock, x)) {
		clock = r.newProducer(x.at, clockExpr)
		r.clocks[p.cohort()] = clock
	}
	if clock == nil || !r.precedes(clock, x) {
		return nil
	}
	return clock
}

// markCancelling finds the stages that need no clock, because the count of
// evaluations cancels: between the sides of a ratio of one window, and among the
// buckets of a quantile.
func markCancelling(x *expression) {
	stages := map[*site]*stage{}
	for _, st := range x.stages {
		stages[st.site] = st
	}
	if len(stages) == 0 {
		return
	}
	for _, s := range x.sites {
		var scaled []*stage
		switch {
		case s.Is("/"):
			scaled = bothScaled(s, stages)
		case s.Is("histogram_quantile"):
			scaled = scaledBy(s.parts[1], stages)
		}
		for _, st := range scaled {
			st.cancels = true
		}
	}
}

// scaledBy returns the stages in a site if leaving out their clock multiplies
// the site's value by the clock's count, and otherwise nil.
func scaledBy(s *site, stages map[*site]*stage) []*stage {
	isNumber := func(i int) bool { return s.parts[i].Normal.Kind == normal.Number }
	switch st := stages[s]; {
	case st != nil && st.scale != nil:
		return []*stage{st}
	case st != nil:
		return nil
	case s.Is("sum", "avg", "min", "max"), s.Is("*", "/") && isNumber(1), s.Is("or") && s.parts[1].String() == "vector(0)":
		return scaledBy(s.parts[0], stages)
	case s.Is("*") && isNumber(0):
		return scaledBy(s.parts[1], stages)
	case s.Normal.Is(normal.Binary, "+", "-", "or"):
		return bothScaled(s, stages)
	}
	return nil
}

// bothScaled is [scaledBy] for the two sides of an operator, which must have one window.
func bothScaled(s *site, stages map[*site]*stage) []*stage {
	left, right := scaledBy(s.parts[0], stages), scaledBy(s.parts[1], stages)
	window := func(side []*stage) time.Duration { return side[0].window }
	if left == nil || right == nil || window(left) != window(right) {
		return nil
	}
	return slices.Concat(left, right)
}
