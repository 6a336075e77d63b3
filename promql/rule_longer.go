package promql

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/planselect/planselect/internal/opcost"
)

// maxLongerScans is the most ranges of one selector of which each may serve all
// shorter ones. Beyond it, only the longest of each size class does, which keeps
// growth linear.
const maxLongerScans = 16

// lengthenScans lets a scan be sliced from a longer one with the same end.
func (p *planner) lengthenScans() {
	var buckets registry[bucket[*node], []*node]
	for _, n := range p.used {
		if s := n.scan(); s.Window.Range > 0 && s.Ends == 0 {
			s.Window.Range = 0
			file(&buckets, p.scanNode(s, n.frame), n.group, n)
		}
	}
	for b, scans := range buckets.all() {
		slices.SortFunc(scans, func(a, b *node) int { return cmp.Compare(a.window().Range, b.window().Range) })
		for i, longer := range scans {
			if i == 0 || len(scans) > maxLongerScans && i+1 < len(scans) && sizeClass(scans[i+1]) == sizeClass(longer) {
				continue
			}
			p.produce(longer, b.schedule, scans[:i+1])
			for _, n := range scans[:i] {
				p.derive(n, longer, LongerScan, Slice{Window: n.window()}, n.rows*opcost.SliceRow)
			}
		}
	}
}

// sizeClass is the same for ranges between two powers of 2 milliseconds.
func sizeClass(scan *node) int { return bits.Len64(uint64(scan.window().Range.Milliseconds())) }
