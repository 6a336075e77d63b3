package rungraph

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/planselect/planselect/memo"
)

// level is a keep of a kept run that is longer than [memo.MinKeep].
type level struct {
	run  NodeID
	keep time.Duration
}

// keptFor returns the node that holds a kept run's results for as long as keep.
// The least keep is the run's own, so that a view needs no level.
func (b *builder) keptFor(run NodeID, keep time.Duration) NodeID {
	n := &b.g.Nodes[run]
	if keep > memo.MinKeep {
		return b.level(level{run, keep})
	}
	if b.ownKeep[n.Candidate] == 0 {
		b.ownKeep[n.Candidate] = memo.MinKeep
		b.hold(n, memo.MinKeep)
	}
	return run
}

// hold has a node hold, and pay for, its candidate's results of a span of time.
func (b *builder) hold(n *Node, span time.Duration) {
	storage := &b.m.Candidate(n.Candidate).Storage
	bytes := storage.BytesPerSecond * span.Seconds()
	n.Held += bytes
	n.Cost += bytes * storage.Price
}

func (b *builder) level(l level) NodeID {
	v, ok := b.levels[l]
	if !ok {
		run := b.g.Nodes[l.run]
		v = b.addNode(Node{Kind: Level, Context: run.Context, Candidate: run.Candidate})
		b.levels[l] = v
	}
	return v
}

// chainLevels prices each level's increment and links it to the one below.
func (b *builder) chainLevels() {
	levels := slices.SortedFunc(maps.Keys(b.levels), func(p, q level) int {
		return cmp.Or(cmp.Compare(p.run, q.run), cmp.Compare(p.keep, q.keep))
	})
	for i, l := range levels {
		below, increment := l.run, l.keep-b.ownKeep[b.g.Nodes[l.run].Candidate]
		if i > 0 && levels[i-1].run == l.run {
			below, increment = b.levels[levels[i-1]], l.keep-levels[i-1].keep
		}
		v := b.levels[l]
		n := &b.g.Nodes[v]
		b.hold(n, increment)
		n.First, n.End = SlotID(len(b.g.Slots)), SlotID(len(b.g.Slots)+1)
		b.addFixedSlot(v, Edge{To: below}, passesAll)
	}
}
