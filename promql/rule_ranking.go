package promql

import (
	"cmp"
	"slices"
)

// shareRankings lets each topk or bottomk be cut from the longest ranking of
// the same input and partition.
func (p *planner) shareRankings() {
	type ranking struct {
		input          *node
		end, partition string
	}
	var buckets registry[bucket[ranking], []*node]
	for _, n := range p.used {
		if f := n.form; f.is(aggregation, "topk", "bottomk") && f.k() > 0 {
			file(&buckets, ranking{n.inputs[0], f.name, f.grouping.String()}, n.group, n)
		}
	}
	for b, rankings := range buckets.all() {
		if len(rankings) < 2 {
			continue
		}
		longest := slices.MaxFunc(rankings, func(a, b *node) int { return cmp.Compare(*a.form.parameter, *b.form.parameter) })
		p.produce(longest, b.schedule, rankings)
		for _, n := range rankings {
			if f := n.form; f.k() < longest.form.k() {
				limit := Limit{K: f.k(), Bottom: f.name == "bottomk", Grouping: f.grouping}
				p.derive(n, longest, Ranking, limit, longest.rows*aggregateRow(f.grouping, 0))
			}
		}
	}
}
