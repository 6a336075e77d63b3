package extract

import (
	"context"
	"log/slog"
	"slices"
	"strconv"
)

// reducing is the first stage of the whole problem.
type reducing struct{ hint map[int32]bool }

func (reducing) name() string { return "reductions" }

func (s reducing) step(ctx context.Context, p *part) stage { return p.divide(ctx, nil, s.hint) }

// pieces is the stage of a part whose graph has been reduced and split. Each
// piece is a part of its own, and may come to be split in turn.
type pieces struct {
	// The reductions decided some nodes, given by origin, and paid for them.
	decided []int32
	paid    float64
	all     []*part
	open    []*part
}

func (*pieces) name() string { return "pieces" }

// majorPieces is the most pieces of one part that the trace shows at its level.
const majorPieces = 4

// divide drops some nodes, reduces the graph and splits it. The graph and the
// searcher are of no use to the part after that.
func (p *part) divide(ctx context.Context, drop []bool, hint map[int32]bool) stage {
	g := p.g
	p.g, p.searcher = nil, nil
	for n, dropped := range drop {
		g.nodes[n].dropped = dropped
	}
	rest := &pieces{}
	r := newReducer(g, p.passes)
	if !r.reduce(ctx) {
		p.exhaust()
		return rest
	}
	rest.decided, rest.paid = r.decided, r.paid
	graphs := []*graph{g}
	if p.passes.has(Split) {
		graphs = g.split()
	}
	p.traceReduction(r, len(graphs))

	rest.all = make([]*part, len(graphs))
	p.pool.Each(len(graphs), func(i int) {
		rest.all[i] = p.newPart(graphs[i], p.name+"/"+strconv.Itoa(i), hint)
		rest.all[i].stage, rest.all[i].level = &ascending{}, p.level
		if len(graphs[i].nodes)*majorPieces < len(g.nodes) {
			rest.all[i].level = slog.LevelDebug
		}
	})
	rest.open = slices.Clone(rest.all)
	rest.collect(p)
	return rest
}

// step takes every open piece one step further, so that a hard one cannot keep
// the others from a good plan and bound.
func (s *pieces) step(ctx context.Context, p *part) stage {
	s.collect(p)
	p.work -= s.work()
	p.pool.Each(len(s.open), func(i int) {
		if piece := s.open[i]; piece.open(ctx) {
			piece.step(ctx)
		}
	})
	p.work += s.work()
	s.collect(p)
	return s
}

func (s *pieces) work() (sum int) {
	for _, piece := range s.open {
		sum += piece.work
	}
	return sum
}

// collect passes the plans and bounds of the pieces up, and the limit down.
func (s *pieces) collect(p *part) {
	cost, bound := s.paid, s.paid
	for _, piece := range s.all {
		cost += piece.cost
		bound += piece.bound
	}
	if cost < p.cost {
		p.cost, p.chosen = cost, slices.Clone(s.decided)
		for _, piece := range s.all {
			p.chosen = append(p.chosen, piece.chosen...)
		}
	}
	p.raise(bound)
	slack := p.limit() - bound
	for _, piece := range s.open {
		if piece.bound >= piece.ceiling {
			p.exhaust()
		}
		piece.ceiling = min(piece.ceiling, piece.bound+slack)
	}
	s.open = slices.DeleteFunc(s.open, (*part).solved)
	if len(s.open) == 0 {
		p.exhaust()
	}
}
