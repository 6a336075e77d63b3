package promql

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/planselect/planselect/memo"
)

// askForSketches asks for a sketch of n at each size that one of its targets needs.
func askForSketches(sp *space, n *node, family Family) {
	// δ is for the whole result, so each estimated value gets a part. A heap
	// favours the items that are overestimated, so there every item counts.
	estimated := n.rows
	if family == CountMin {
		estimated = n.inputs[0].rows
	}
	var needs registry[sizing, []memo.Accuracy]
	for _, t := range n.targets.items {
		if t.share.Metric != families[family].metric {
			continue
		}
		if sp.fewSizes {
			t.share = roundedDown(t.share)
		}
		size, ok := families[family].size(t.share.Epsilon, perGroup(t.share.Delta, estimated))
		if !ok {
			continue
		}
		if family == CountMin {
			size.Heap = n.expr.K()
			if sp.fewSizes {
				size.Heap = 1 << bits.Len(uint(size.Heap-1))
			}
		}
		need := sizing{Size: size}
		if !sp.rules.sharesSizes() {
			need.owner = ownerOf(finalizeOf(n.expr, family, size))
			owners := sp.owners.at(need.owner)
			*owners = append(*owners, t.query)
		}
		shares := needs.at(need)
		*shares = append(*shares, t.share)
	}
	for size := range needs.all() {
		var met []memo.Accuracy
		for need, shares := range needs.all() {
			if size.serves(need) {
				met = append(met, shares...)
			}
		}
		s := sp.states.require(n, family, size)
		s.estimates = append(s.estimates, reading{n, size, tightest(met)})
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

// ownerOf names an estimate, for a sketch that no other may read.
func ownerOf(estimate Finalize) string {
	return fmt.Sprintf("only for %s at %v", estimate.subject(), memo.Properties{Numbers: estimate.Size.numbers()})
}

// addEstimates adds the candidates that read a sketch. Those of a sketch that
// has several are the sizes rule at work.
func addEstimates(sp *space) {
	for _, s := range sp.states.all() {
		var rule Rule
		if len(s.estimates) > 1 && sp.rules.sharesSizes() {
			rule = Sizes
		}
		for _, r := range s.estimates {
			sp.states.addFinalize(s, r, rule)
		}
	}
}
