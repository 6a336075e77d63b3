package promql

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/planselect/planselect/internal/opcost"
)

// lengthenScans lets a scan be sliced from a longer one with the same end. To
// keep growth linear, only the longest scan of each size class is a producer.
func (p *planner) lengthenScans() {
	if !p.enabled(LongerScan) {
		return
	}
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
			if i == 0 || i+1 < len(scans) && sizeClass(scans[i+1]) == sizeClass(longer) {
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
