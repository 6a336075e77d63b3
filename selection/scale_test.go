package selection

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/memo"
)

// scale multiplies a cost: by a price for each byte, by the bytes, and by three nested loops.
type scale struct{ perByte, bytes, times float64 }

func (s scale) factor() float64 { return s.perByte * s.bytes * s.times * s.times * s.times }

// work adds private work of some cost before scaling, and returns the input that pays for it.
func (s scale) work(b *memo.Builder, name string, cost float64) memo.Input {
	data := b.Group(memo.Group{Key: name})
	b.Add(memo.Candidate{Group: data, Op: name, Bytes: s.bytes})
	in := memo.Input{Group: data, Times: s.times, Edge: memo.EdgePrice{CostPerByte: cost * s.perByte}}
	for depth := range 2 {
		loop := b.Group(memo.Group{Key: fmt.Sprint(name, " loop ", depth)})
		b.Add(memo.Candidate{Group: loop, Op: "loop", Inputs: []memo.Input{in}})
		in = memo.Input{Group: loop, Times: s.times}
	}
	return in
}

// cover returns a set cover that takes branching to prove.
func (s scale) cover(t *testing.T, seed uint64) *memo.Memo {
	t.Helper()
	const queries, views, viewsPerQuery = 40, 20, 3
	r := rand.New(rand.NewPCG(seed, 9))
	var b memo.Builder
	var view [views]memo.GroupID
	for i := range view {
		view[i] = b.Group(memo.Group{Key: fmt.Sprint("view ", i)})
		upkeep := s.work(&b, fmt.Sprint("upkeep ", i), 1+r.Float64()/10)
		b.Add(memo.Candidate{Group: view[i], Op: "maintain", Inputs: []memo.Input{upkeep}, Placement: memo.Placement{Materialization: memo.Kept}})
	}
	for q := range queries {
		result := b.Group(memo.Group{Key: fmt.Sprint("result ", q)})
		for _, i := range r.Perm(views)[:viewsPerQuery] {
			reading := s.work(&b, fmt.Sprint("reading ", q, " ", i), r.Float64()/100)
			b.Add(memo.Candidate{Group: result, Op: "read", Inputs: []memo.Input{{Group: view[i]}, reading}})
		}
		b.AddQuery(memo.Query{Name: fmt.Sprint("q", q), Root: result, Schedule: memo.Schedule{Interval: time.Second}})
	}
	m, err := b.Freeze()
	require.NoError(t, err)
	return m
}

// Past 1e154 the product of two costs overflows.
func TestScalingAllCostsScalesTheOptimumAndTheBound(t *testing.T) {
	t.Parallel()
	solve := func(s scale, seed uint64) (cost, boundOfShares float64) {
		var seen stages
		r, err := Select(t.Context(), s.cover(t, seed), Options{Solver: Builtin, Logger: seen.logger()})
		require.NoError(t, err)
		require.Equal(t, Optimal, r.Status, "seed %d", seed)
		return r.Cost / s.factor(), seen.bounds["cost shares"] / s.factor()
	}
	for seed := range uint64(8) {
		wantCost, wantBound := solve(scale{1, 1, 1}, seed)
		for _, s := range []scale{{1e-20, 1, 1}, {1e20, 1, 1}, {1e59, memo.MaxAmount, memo.MaxFactor}} {
			cost, bound := solve(s, seed)
			require.InEpsilon(t, wantCost, cost, tolerance, "seed %d, scaled by %g", seed, s.factor())
			require.InEpsilon(t, wantBound, bound, 0.01, "seed %d, scaled by %g", seed, s.factor())
		}
	}
}
