package promql

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// maxLongerScans is the most ranges of one selector of which each may serve all
// shorter ones. Beyond it, only the longest of each size class does, which keeps
// growth linear.
const maxLongerScans = 16

// lengthenScans lets a scan be sliced from a longer one with the same end, which
// may also be of a wider selection.
func (p *planner) lengthenScans() {
	var buckets registry[bucket[*node], []*node]
	for _, n := range p.used {
		if s := n.scan(); s.Window.Range > 0 && s.Ends == 0 {
			if s.Window.Range = 0; s.Selector.named() && p.enabled(WiderSelection) {
				s.Selector = s.Selector.metric()
			}
			file(&buckets, p.scanNode(s, n.frame), n.group, n)
		}
	}
	for b, scans := range buckets.all() {
		slices.SortStableFunc(scans, func(a, b *node) int { return cmp.Compare(a.window().Range, b.window().Range) })
		views := wholeSeries(scans, selectorUnder)
		for _, c := range p.covers(views) {
			for _, count := range longerRanges(pick(scans, c.serves)) {
				if shorter := (cover{c.view, c.serves[:count]}); p.canPay(shorter, views) {
					p.lengthen(c.view, b.schedule, pick(scans, shorter.serves))
				}
			}
		}
	}
}

// longerRanges takes scans from shortest to longest. For each range at which to
// offer a producer, it returns how many of them are no longer than that.
func longerRanges(scans []*node) []int {
	var counts []int
	for i, n := range scans {
		last := i+1 == len(scans) || scans[i+1].window() != n.window()
		if last && n.window() != scans[0].window() {
			counts = append(counts, i+1)
		}
	}
	if len(counts) < maxLongerScans {
		return counts
	}
	return slices.DeleteFunc(counts, func(count int) bool {
		return count < len(scans) && sizeClass(scans[count]) == sizeClass(scans[count-1])
	})
}

// lengthen derives some scans from a view that is as long as the last of them.
func (p *planner) lengthen(v view, schedule memo.Schedule, served []*node) {
	longer := p.rescan(served[len(served)-1], v)
	p.produce(longer, schedule, served)
	for _, n := range served {
		op, operations := Slice{Window: n.window(), Matchers: selectorUnder(n).minus(v.selector)}, n.rows*opcost.SliceRow
		switch {
		case n == longer:
		case n.window() == longer.window():
			p.filter(n, longer, allLabels())
		case len(op.Matchers) > 0:
			p.derive(n, longer, LongerScan, op, operations+narrowing(opcost.FilterRow, n.rows, longer.rows))
		default:
			p.derive(n, longer, LongerScan, op, operations)
		}
	}
}

// sizeClass is the same for ranges between two powers of 2 milliseconds.
func sizeClass(scan *node) int { return bits.Len64(uint64(scan.window().Range.Milliseconds())) }
