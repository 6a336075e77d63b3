package promql

import (
	"cmp"
	"slices"

	"github.com/planselect/planselect/memo"
)

// addEstimates lets n be estimated from a sketch of each size that one of its
// targets needs.
func (p *planner) addEstimates(n *node, family Family) {
	// δ is for the whole result, so each estimated value gets a part. A heap
	// favours the items that are overestimated, so there every item counts.
	estimated := n.rows
	if family == CountMin {
		estimated = n.inputs[0].rows
	}
	var needs registry[sizing, []memo.Accuracy]
	for _, t := range n.targets.keys {
		if t.share.Metric != families[family].metric {
			continue
		}
		size, ok := families[family].size(t.share.Epsilon, t.share.Delta/estimated)
		if !ok {
			continue
		}
		if family == CountMin {
			size.Heap = n.form.k()
		}
		need := sizing{Size: size}
		if !p.enabled(Sizes) {
			need.owner = ownerOf(finalizeOf(n, family, size))
			p.owners[need.owner] = append(p.owners[need.owner], t.query)
		}
		shares := needs.at(need)
		*shares = append(*shares, t.share)
	}
	for _, size := range needs.keys {
		var met []memo.Accuracy
		for need, shares := range needs.all() {
			if size.serves(need) {
				met = append(met, shares...)
			}
		}
		p.finalize(n, family, size, tightest(met))
	}
}

// tightest drops each guarantee that another implies.
func tightest(guarantees []memo.Accuracy) []memo.Accuracy {
	slices.SortFunc(guarantees, func(a, b memo.Accuracy) int {
		return cmp.Or(cmp.Compare(a.Epsilon, b.Epsilon), cmp.Compare(a.Delta, b.Delta))
	})
	kept := guarantees[:1]
	for _, g := range guarantees[1:] {
		if g.Delta < kept[len(kept)-1].Delta {
			kept = append(kept, g)
		}
	}
	return kept
}

// addEstimators adds the candidates that read a sketch. Those of a sketch that
// has several are the sizes rule at work.
func (p *planner) addEstimators() {
	for _, s := range p.states.all() {
		if !s.family.isSketch() {
			continue
		}
		var rule Rule
		if len(s.finalizers) > 1 && p.enabled(Sizes) {
			rule = Sizes
		}
		for _, f := range s.finalizers {
			p.addFinalizer(s, f, rule)
		}
	}
}
