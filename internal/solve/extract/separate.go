package extract

import (
	"context"
	"math/rand/v2"
	"slices"
)

// One solution gives up to maxCuts. If the targets yield under fewCuts, the
// arcs are drawn at random chanceRounds times.
const (
	maxCuts      = 100
	fewCuts      = 30
	chanceRounds = 3
)

func (w *network) wantsCuts(ctx context.Context) bool {
	return len(w.cuts) < maxCuts && ctx.Err() == nil
}

// cutFrom keeps the minimum cut from head, if its row is broken and new.
func (w *network) cutFrom(head int32) {
	cut := w.minCut(head)
	if cut != nil && !slices.ContainsFunc(w.cuts, func(other zone) bool { return slices.Equal(cut, other) }) {
		w.cuts = append(w.cuts, cut)
	}
}

// cutByTargets aims the arcs at each class where routes return or meet, since
// that is where rows break.
func (w *network) cutByTargets(ctx context.Context) {
	component := w.components()
	for target := int32(0); int(target) < w.classes() && w.wantsCuts(ctx); target++ {
		returns := slices.ContainsFunc(w.parents[target], func(p int32) bool { return component[w.nodes[p].class] == component[target] })
		meets := len(w.parents[target]) > 1 && w.use[target] < 1-minViolation
		if !returns && !meets {
			continue
		}
		sender := w.aim(ctx, target)
		if returns {
			w.cutFrom(target)
		}
		if sender != none {
			w.cutFrom(sender)
		}
	}
}

// cutByChance finds the rows that take several meeting points to break. It leads
// the arcs towards shared classes that are little used, with random weights.
func (w *network) cutByChance(ctx context.Context) {
	random := rand.New(rand.NewPCG(1, uint64(len(w.nodes))))
	for range chanceRounds {
		clear(w.pull)
		for c, members := range w.members {
			if len(members) > 0 {
				w.pull[c] = w.point(members) / w.use[c]
			}
			if len(w.parents[c]) > 1 {
				w.pull[c] = max(w.pull[c], (1-w.use[c])*random.Float64())
			}
		}
		for c, members := range w.members {
			if len(members) > 1 && w.wantsCuts(ctx) {
				w.cutFrom(int32(c))
			}
		}
	}
}

// aim sets each class's pull to the share of its use that can lead on to target.
// It returns the class that sends most there, if that is more than target's use.
func (w *network) aim(ctx context.Context, target int32) (sender int32) {
	clear(w.pull)
	w.pull[target] = 1
	for spread := true; spread && ctx.Err() == nil; {
		spread = false
		for c, members := range w.members {
			if sent := w.point(members); int32(c) != target && sent > 0 {
				spread = spread || w.pull[c] == 0
				w.pull[c] = sent / w.use[c]
			}
		}
	}
	sender, most := none, w.use[target]+minViolation
	for c, share := range w.pull {
		if sent := share * w.use[c]; sent > most {
			sender, most = int32(c), sent
		}
	}
	return sender
}

// point leads each node to its child of greatest pull, or out if none has any.
// It returns the sum of those pulls, weighted by the nodes' values.
func (w *network) point(nodes []int32) (sum float64) {
	for _, n := range nodes {
		pull := 0.0
		w.next[n] = none
		for _, k := range w.nodes[n].children {
			if w.pull[k] > pull {
				w.next[n], pull = k, w.pull[k]
			}
		}
		sum += pull * w.value[n]
	}
	return sum
}
