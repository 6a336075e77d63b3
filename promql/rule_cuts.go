package promql

import (
	"cmp"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/prom/opcost"
)

// tumblingCuts covers a range with windows of one width.
func tumblingCuts(earlier []cut, _ *state, exact time.Duration) []cut {
	return append(earlier, cut{narrow: exact})
}

// twoLevelCuts covers the middle of a range with wide windows, and its two ends
// with narrow ones.
func twoLevelCuts(earlier []cut, s *state, exact time.Duration) []cut {
	tumbles := slices.Contains(earlier, cut{narrow: exact})
	cuts := earlier
	for _, wide := range wideWidths(s) {
		// Wide windows that fit exactly need no ends.
		if exact%wide != 0 || !tumbles {
			cuts = append(cuts, cut{wide: wide, narrow: gcd(exact, wide)})
		}
	}
	return cuts
}

// ladder holds the wide levels. It is fixed, so that the readers of different
// ranges share chains.
var ladder = []time.Duration{time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 12 * time.Hour, 72 * time.Hour}

// wideWidths returns the two rungs at which a state is quickest to stitch.
// Wider windows are fewer to merge, but leave longer ends. The choice depends on
// no other query and no accuracy target.
func wideWidths(s *state) []time.Duration {
	const offered, minWindows, minSamples = 2, 3, 4
	span, data := rangeOf(s.input), s.input.shape
	rungs := slices.DeleteFunc(slices.Clone(ladder), func(w time.Duration) bool {
		return w*minWindows > span || w <= minSamples*data.Interval
	})
	stitching := func(w time.Duration) float64 {
		samples := data.SamplesIn(w)
		c := s.family.cost(Size{K: 200, Alpha: 0.01}, samples)
		middle := float64(span) / float64(w) * (c.merge + c.bytes*(c.mergeByte+opcost.ScanByte))
		return middle + c.build + samples*(opcost.ScanSample+opcost.SampleBytes*opcost.ScanByte)
	}
	slices.SortStableFunc(rungs, func(a, b time.Duration) int { return cmp.Compare(stitching(a), stitching(b)) })
	return rungs[:min(offered, len(rungs))]
}
