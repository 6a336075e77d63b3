package promql

import (
	"slices"

	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// widenScans lets a scan be projected from one with more labels, which is the
// widened-scan rule, or filtered from that of a wider selection.
func (p *planner) widenScans() {
	var buckets registry[bucket[*node], []*node]
	for _, n := range p.used {
		if n.isScan() && n.scan().Ends == 0 {
			selector := n.scan().Selector
			if selector.named() {
				selector = selector.metric()
			}
			file(&buckets, p.rescan(n, view{selector, allLabels()}), n.group, n)
		}
	}
	for b, wanted := range buckets.all() {
		views := make([]view, len(wanted))
		for i, n := range wanted {
			views[i] = view{n.scan().Selector, n.scan().Labels}
		}
		for _, c := range p.covers(views) {
			p.widenScan(p.rescan(b.alike, c.view), b.schedule, pick(wanted, c.serves))
		}
	}
}

func (p *planner) widenScan(wider *node, schedule memo.Schedule, served []*node) {
	ruleFor := func(n *node) Rule {
		if len(n.scan().Selector) == len(wider.scan().Selector) {
			return WidenedScan
		}
		return WiderSelection
	}
	served = slices.DeleteFunc(served, func(n *node) bool { return n != wider && !p.enabled(ruleFor(n)) })
	if len(served) < 2 {
		return
	}
	p.produce(wider, schedule, served)
	for _, n := range served {
		switch s := n.scan(); {
		case n == wider:
		case ruleFor(n) == WidenedScan:
			p.derive(n, wider, WidenedScan, Project{Labels: s.Labels}, narrowing(opcost.ProjectRow, n.rows, wider.rows))
		default:
			p.filter(n, wider, s.Labels)
		}
	}
}
