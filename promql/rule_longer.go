package promql

import (
	"cmp"
	"math/bits"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// maxLongerScans is the most ranges of one selector of which each may serve all
// shorter ones. Beyond it, only the longest of each size class does, which keeps
// growth linear.
const maxLongerScans = 16

// lengthenScans lets a scan be sliced from a longer one with the same end, which
// may also be of a wider selection.
func lengthenScans(sp *space) {
	type ending struct {
		selector string
		end      normal.Window
		frame    *frame
	}
	var alike buckets[ending, *node]
	for n := range sp.nodes.all {
		if !n.isScan() || rangeOf(n) == 0 || n.ends > 0 {
			continue
		}
		selector, end := n.selector(), n.expr.Window
		if sp.rules.widens() {
			selector = widest(selector)
		}
		end.Range = 0
		alike.file(ending{selector.Key(), end, n.frame}, n.group, n)
	}
	for b, scans := range whileSound(sp.draft, alike.all()) {
		slices.SortStableFunc(scans, func(a, b *node) int { return cmp.Compare(rangeOf(a), rangeOf(b)) })
		views := wholeSeries(scans, (*node).selector)
		for _, c := range covers(sp, views) {
			for _, count := range whileSound(sp.draft, slices.All(longerRanges(pick(scans, c.serves)))) {
				if shorter := (cover{c.view, c.serves[:count]}); canPay(sp, shorter, views) {
					lengthen(sp, c.view, b.schedule, pick(scans, shorter.serves))
				}
			}
		}
	}
}

func rangeOf(scan *node) time.Duration { return scan.expr.Window.Range }

// longerRanges takes scans from shortest to longest. For each range at which to
// offer a producer, it returns how many of them are no longer than that.
func longerRanges(scans []*node) []int {
	var counts []int
	for i, n := range scans {
		last := i+1 == len(scans) || rangeOf(scans[i+1]) != rangeOf(n)
		if last && rangeOf(n) != rangeOf(scans[0]) {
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

// sizeClass is the same for ranges between two powers of 2 milliseconds.
func sizeClass(scan *node) int { return bits.Len64(uint64(rangeOf(scan).Milliseconds())) }

// lengthen derives some scans from a view that is as long as the last of them.
func lengthen(sp *space, v view, schedule memo.Schedule, served []*node) {
	longer := sp.nodes.rescan(served[len(served)-1], v)
	sp.nodes.produce(longer, schedule, served)
	for _, n := range served {
		switch {
		case n == longer:
		case rangeOf(n) == rangeOf(longer):
			sp.derive(n, longer, filter(sp, n, longer, normal.AllLabels()))
		default:
			sp.derive(n, longer, slice(sp, n, longer))
		}
	}
}

func slice(sp *space, scan, longer *node) step {
	op := Slice{Window: windowOf(scan.expr), Matchers: Selector(scan.selector().Minus(longer.selector()))}
	operations := scan.rows * opcost.SliceRow
	if len(op.Matchers) > 0 {
		operations += sp.narrowing(opcost.FilterRow, scan.rows, longer.rows)
	}
	return step{rule: LongerScan, operator: op, operations: operations}
}
