package promql

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// tumblingCuts covers a range with windows of one width.
func tumblingCuts(_ *space, earlier []cut, s *state, schedule memo.Schedule) []cut {
	return append(earlier, cut{narrow: exactWidth(s.input, schedule)})
}

// twoLevelCuts covers the middle of a range with wide windows, and its two ends
// with narrow ones. It offers the two wide widths at which that is quickest:
// wider windows are fewer to merge, but leave longer ends.
func twoLevelCuts(_ *space, earlier []cut, s *state, schedule memo.Schedule) []cut {
	const offered = 2
	one := typicalSeries{s, fineSketch}
	stitching := func(w time.Duration) float64 { return one.mergeTime(w, rangeOf(s.input)) + one.rawTime(w) }
	widths := fittingRungs(s).widths()
	slices.Reverse(widths)
	slices.SortStableFunc(widths, func(a, b time.Duration) int { return cmp.Compare(stitching(a), stitching(b)) })

	exact := exactWidth(s.input, schedule)
	tumbles := slices.Contains(earlier, cut{narrow: exact})
	cuts := earlier
	for _, wide := range widths[:min(offered, len(widths))] {
		// Wide windows that fit exactly need no ends.
		if exact%wide != 0 || !tumbles {
			cuts = append(cuts, cut{wide: wide, narrow: gcd(exact, wide)})
		}
	}
	return cuts
}

// multiLevelCuts puts more levels between the wide and the narrow windows. Each
// is one more chain to build, so it offers only the best set of levels, and only
// if this state alone gains enough to pay for them.
func multiLevelCuts(sp *space, earlier []cut, s *state, schedule memo.Schedule) []cut {
	instant := s.frame.points == 1 && s.frame.every == 0
	if instant && !sp.deployment.ManyLevels {
		return earlier
	}
	exact, rate := exactWidth(s.input, schedule), s.frame.points/schedule.Interval.Seconds()
	cuts := earlier
	for _, size := range []Size{fineSketch, coarseSketch} {
		if levels := (typicalSeries{s, size}).bestLevels(exact, rate); levels != 0 {
			widths := levels.widths()
			cuts = append(cuts, cut{wide: widths[0], between: levels.withoutWidest(), narrow: gcd(exact, widths[len(widths)-1])})
		}
	}
	return cuts
}

// typicalSeries prices the windows of one series of a state, in nanoseconds. It
// takes a usual size for a sketch, so that the cuts on offer depend on no
// accuracy target, and a tighter one never finds a cheaper plan.
type typicalSeries struct {
	state *state
	size  Size
}

var (
	fineSketch   = Size{K: 200, Alpha: 0.01}
	coarseSketch = Size{K: 50, Alpha: 0.05}
)

// bestLevels returns the two or more rungs that are cheapest when stitched so many
// times a second, or none if one rung is about as cheap.
func (t typicalSeries) bestLevels(exact time.Duration, rate float64) rungs {
	// A gain of less than a tenth is within the error of the cost table.
	const margin = 0.9
	var best rungs
	bestTime, twoLevelTime := math.Inf(1), math.Inf(1)
	fitting := fittingRungs(t.state)
	for levels := range fitting.subsets {
		widths := levels.widths()
		total := t.levelsTime(widths, exact, rate)
		switch {
		case len(widths) == 1:
			twoLevelTime = min(twoLevelTime, total)
		case exact%widths[len(widths)-1] != 0 && total < bestTime:
			best, bestTime = levels, total
		}
	}
	if bestTime >= margin*twoLevelTime {
		return 0
	}
	return best
}

// levelsTime returns the time that a second takes, of chaining at some wide widths
// and of stitching them at a rate.
func (t typicalSeries) levelsTime(widths []time.Duration, exact time.Duration, rate float64) float64 {
	var stitching, chaining float64
	left := rangeOf(t.state.input)
	for _, w := range widths {
		stitching += t.mergeTime(w, left)
		chaining += t.chainTime(w)
		left = w
	}
	narrow := gcd(exact, left)
	ends := min(rate*t.rawTime(left), rate*t.mergeTime(narrow, left)+t.chainTime(narrow))
	return rate*stitching + chaining + ends
}

func (t typicalSeries) samplesIn(d time.Duration) float64 { return t.state.input.shape.SamplesIn(d) }

func (t typicalSeries) window(width time.Duration) stateCost {
	return t.state.family.cost(t.size, t.samplesIn(width))
}

// mergeTime returns the time to merge windows over a span.
func (t typicalSeries) mergeTime(width, span time.Duration) float64 {
	c := t.window(width)
	return float64(span) / float64(width) * (c.merge + c.bytes*(c.mergeByte+opcost.ScanByte))
}

// rawTime returns the time to read the samples of a span into a state.
func (t typicalSeries) rawTime(span time.Duration) float64 {
	return t.window(span).build + t.samplesIn(span)*(opcost.ScanSample+opcost.SampleBytes*opcost.ScanByte)
}

// chainTime returns the time to chain a second of samples.
func (t typicalSeries) chainTime(width time.Duration) float64 {
	return (t.rawTime(width) + t.window(width).close) / width.Seconds()
}
