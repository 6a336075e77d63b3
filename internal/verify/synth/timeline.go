package synth

import (
	"cmp"
	"slices"
)

const (
	// denseScrapes is how many scrapes before an evaluation all happen.
	denseScrapes = 1024
	// sparseScrapes bounds the scrapes in the rest of a long range.
	sparseScrapes = 512
	// marginScrapes lie on either side of a range, to catch a read past it.
	marginScrapes = 8
)

// span is the scrapes numbered from first to last that stride divides.
type span struct{ first, last, stride int64 }

// scrapeTimes returns when a metric is scraped, in milliseconds and in order.
// The times are multiples of its interval, and so fall on windows' edges. Unless
// dense is set, they thin out in the depth of a long range.
func (m *metric) scrapeTimes(dense bool) []int64 {
	interval := m.SampleInterval.Milliseconds()
	var spans []span
	for _, r := range m.reads {
		// Strides are powers of two, so that the scrapes of two ranges coincide.
		reach, stride := r.reach/interval+marginScrapes, int64(1)
		for !dense && reach/stride > sparseScrapes {
			stride *= 2
		}
		for _, end := range r.ends {
			end /= interval
			spans = append(spans,
				span{end - min(reach, denseScrapes), end + marginScrapes, 1},
				span{end - reach - stride, end, stride})
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(cmp.Compare(a.stride, b.stride), cmp.Compare(a.first, b.first)) })
	var times []int64
	var done span
	for _, s := range spans {
		if s.stride == done.stride {
			s.first, s.last = max(s.first, done.last+1), max(s.last, done.last)
		}
		for n := (s.first + s.stride - 1) &^ (s.stride - 1); n <= s.last; n += s.stride {
			times = append(times, n*interval)
		}
		done = s
	}
	slices.Sort(times)
	return slices.Compact(times)
}
