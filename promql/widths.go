package promql

import (
	"slices"
	"time"
)

// widthSet holds the widths at which one selection and family may be chained.
type widthSet struct {
	choice Widths
	// demands are the largest widths of the readers, and wide the wide levels.
	demands, wide set[time.Duration]
	useful        []time.Duration
}

func (s *widthSet) note(largest cut) {
	s.demands.add(largest.narrow)
	if largest.wide > 0 {
		s.wide.add(largest.wide)
	}
	for _, width := range largest.between.widths() {
		s.wide.add(width)
	}
}

// maxWidths is the most widths of one selection and family that are closed
// under gcd. Beyond it, readers can share only the gcd of them all.
const maxWidths = 256

// fitting returns the widths to offer a reader whose largest is given, widest first.
//
// Whichever readers share a chain could share the one whose width is the gcd of
// their largest, and would pay no more. So the useful widths lose nothing.
func (s *widthSet) fitting(largest time.Duration) []time.Duration {
	if s.choice == AllDivisors {
		return divisors(largest)
	}
	if s.useful == nil {
		s.useful = distinct(append(joins(s.demands.items, itself, gcd, maxWidths), s.wide.items...))
		slices.Sort(s.useful)
		slices.Reverse(s.useful)
	}
	widths := []time.Duration{largest}
	for _, w := range s.useful {
		if w < largest && largest%w == 0 {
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
