package memotest

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/solve/highs"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/milp"
	"github.com/planselect/planselect/selection"
)

var memos = flag.Uint64("memos", 500, "how many of a planner's random memos to solve")

// solvers lists the built-in solver and, where HiGHS is installed, both models.
func solvers() []selection.Options {
	if _, err := highs.Load(); err != nil {
		return []selection.Options{{Solver: selection.Builtin}}
	}
	return []selection.Options{{Solver: selection.Builtin}, {}, {Model: milp.Plain}}
}

// A feature that no optimum uses would be checked against enumeration in name only.
func TestOptimaUseWhatAPlannerAddsAndEverySolverFindsThem(t *testing.T) {
	seen := map[string]int{}
	for i := range *memos {
		seed := 2*i + 1
		m, err := Random(seed)
		require.NoError(t, err)
		optimum, complete := Cheapest(m, 3000, nil)
		if !complete {
			continue
		}
		for _, o := range solvers() {
			r, err := selection.Select(t.Context(), m, o)
			if math.IsInf(optimum, 1) {
				require.Equal(t, selection.Infeasible, r.Status, "seed %d, %+v: %v", seed, o, err)
				continue
			}
			require.NoError(t, err, "seed %d, %+v", seed, o)
			require.Equal(t, selection.Optimal, r.Status, "seed %d, %+v", seed, o)
			require.InDelta(t, optimum, r.Cost, 1e-9*optimum, "seed %d, %+v", seed, o)
			if o.Solver == selection.Builtin {
				countFeatures(m, r.Plan, seen)
			}
		}
	}
	for feature, count := range seen {
		assert.GreaterOrEqual(t, count, 2, feature)
	}
	t.Log(seen)
}

func countFeatures(m *memo.Memo, plan memo.Plan, seen map[string]int) {
	for _, run := range plan.Runs {
		c, context := m.Candidate(run.Candidate), run.Context
		for feature, used := range map[string]bool{
			"a size":                       c.Storage.Bytes > 0,
			"a refresh":                    context.Refresh,
			"shared maintenance":           context.Refresh && context.Kind == memo.SharedContext,
			"a weight":                     context.Weight > 0,
			"a shared run under a weight":  context.Weight > 0 && context.Kind == memo.SharedContext,
			"a loop":                       context.Loop.Times > 0,
			"the set-up of a kept result":  c.Setup > 0 && context.Kind == memo.KeptContext,
			"the set-up of a query's work": c.Setup > 0 && context.Kind == memo.QueryContext,
			"a tag that is passed on":      m.Origin(run.Candidate) != run.Candidate,
			"a tag that is implied":        slices.Contains(c.Properties.Tags, "clustered"),
			"a merge":                      m.GroupOf(1) == m.GroupOf(0),
		} {
			count := seen[feature]
			if used {
				count++
			}
			seen[feature] = count // also if it is 0
		}
	}
}

func TestSmallKnotsCanBeEnumeratedAndNeedMoreThanAFirstPlan(t *testing.T) {
	const seeds = 40
	enumerated, missed := 0, 0
	for seed := range uint64(seeds) {
		m, err := Knot(seed, 4)
		require.NoError(t, err)
		optimum, complete := Cheapest(m, 5000, nil)
		if !complete {
			continue
		}
		enumerated++
		if first, _ := selection.Select(t.Context(), m, selection.Options{Solver: selection.Greedy}); first.Cost > optimum*(1+1e-9) {
			missed++
		}
	}
	assert.Greater(t, enumerated, seeds/2)
	assert.Positive(t, missed)
}
