package promql

import (
	"cmp"
	"slices"
)

// shareRankings lets each topk or bottomk be cut from the longest ranking of
// the same input and partition.
func shareRankings(sp *space) {
	type ranking struct {
		input          *node
		end, partition string
	}
	var alike buckets[ranking, *node]
	for n := range sp.nodes.all {
		if n.aggregates("topk", "bottomk") && n.expr.K() > 0 {
			alike.file(ranking{n.inputs[0], n.expr.Op, n.expr.Grouping.String()}, n.group, n)
		}
	}
	for b, rankings := range whileSound(sp.draft, alike.all()) {
		if len(rankings) < 2 {
			continue
		}
		longest := slices.MaxFunc(rankings, func(a, b *node) int { return cmp.Compare(a.expr.K(), b.expr.K()) })
		sp.nodes.produce(longest, b.schedule, rankings)
		for _, n := range rankings {
			if e := n.expr; n != longest {
				limit := Limit{K: e.K(), Bottom: e.Op == "bottomk", Grouping: Grouping(e.Grouping)}
				sp.derive(n, longest, step{rule: Ranking, operator: limit, operations: longest.rows * aggregateRow(sp.times, e.Grouping, 0)})
			}
		}
	}
}
