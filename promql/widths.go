package promql

import (
	"math"
	"slices"
	"time"

	"github.com/planselect/planselect/memo"
)

// largestWidth returns the widest windows that make up a scan's range exactly
// at every time it is evaluated. The other widths that do are its divisors.
func largestWidth(scan *node, s memo.Schedule) time.Duration {
	grid := scan.frame.grid
	if grid == 0 {
		grid = gcd(s.Interval, gcd(s.Phase, s.Step))
	}
	return gcd(grid, gcd(scan.window().Range, scan.window().Offset))
}

// wideWidths returns the wide levels for a state's two-level windows. They come
// from one ladder, so that the readers of different ranges share chains.
//
// Merging the middle costs range/width merges, and the ends cost a width of
// samples. With a merge worth about ten samples, the sum is least near
// √(10 × range × sample interval), so the rungs on either side are offered.
func (p *planner) wideWidths(s *state) []time.Duration {
	const samplesPerMerge, minWindows, minSamples = 10, 3, 4
	span, interval := s.input.window().Range, p.shape(s.input).interval
	rungs := slices.DeleteFunc(
		[]time.Duration{time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 12 * time.Hour, 72 * time.Hour},
		func(w time.Duration) bool { return w*minWindows > span || w <= minSamples*interval })
	above, _ := slices.BinarySearch(rungs, time.Duration(math.Sqrt(samplesPerMerge*float64(span)*float64(interval))))
	return rungs[max(above-1, 0):min(above+1, len(rungs))]
}

// widthSet holds the widths at which one selection and family may be chained.
type widthSet struct {
	// demands are the largest widths of the readers, and wide the wide levels.
	demands, wide []time.Duration
	useful        []time.Duration
}

func (s *widthSet) note(largest cut) {
	s.demands = append(s.demands, largest.narrow)
	if largest.wide > 0 {
		s.wide = append(s.wide, largest.wide)
	}
}

// fitting returns the widths to offer a reader whose largest is given, widest first.
//
// Whichever readers share a chain could share the one whose width is the gcd of
// their largest, and would pay no more. So the useful widths lose nothing.
func (s *widthSet) fitting(largest time.Duration, choice Widths) []time.Duration {
	if choice == AllDivisors {
		return divisors(largest)
	}
	if s.useful == nil {
		closed, _ := closure(s.demands, itself, gcd, math.MaxInt)
		s.useful = distinct(append(closed, s.wide...))
		slices.Sort(s.useful)
		slices.Reverse(s.useful)
	}
	var widths []time.Duration
	for _, w := range s.useful {
		if largest%w == 0 {
			widths = append(widths, w)
		}
	}
	return widths
}

// divisors returns the whole milliseconds that divide d, largest first.
func divisors(d time.Duration) []time.Duration {
	var small, large []time.Duration
	for n, i := d/time.Millisecond, time.Duration(1); i*i <= n; i++ {
		if n%i == 0 {
			small, large = append(small, i*time.Millisecond), append(large, n/i*time.Millisecond)
		}
	}
	slices.Reverse(small)
	return slices.Compact(append(large, small...))
}

func gcd(a, b time.Duration) time.Duration {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
