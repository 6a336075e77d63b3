package selection

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/internal/testutil/testenv/highsenv"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/milp"
)

var firstSeed = flag.Uint64("seed", 0, "the first seed of the random memos")

const enumerationLimit = 4000

// sample is a random memo with its optimum by enumeration, +Inf if it has none.
type sample struct {
	seed    uint64
	m       *memo.Memo
	optimum float64
}

// samples holds memos up to the 2,000th that has a plan.
var samples = sync.OnceValues(func() ([]sample, error) {
	var all []sample
	for seed, feasible := *firstSeed, 0; feasible < 2000; seed++ {
		m, err := memotest.Random(seed)
		if err != nil {
			return nil, err
		}
		if optimum, ok := memotest.Cheapest(m, enumerationLimit, nil); ok {
			if all = append(all, sample{seed, m, optimum}); !math.IsInf(optimum, 1) {
				feasible++
			}
		}
	}
	return all, nil
})

// eachSample checks one sample in every stride.
func eachSample(t *testing.T, stride int, check func(sample)) {
	t.Helper()
	all, err := samples()
	require.NoError(t, err)
	for i := 0; i < len(all); i += stride {
		check(all[i])
	}
}

func (s sample) requireProved(t *testing.T, o Options, off reduce.Off) Result {
	t.Helper()
	label := fmt.Sprintf("seed %d, model %d, without %v", s.seed, o.Model, off)
	r, err := selectWithout(t.Context(), s.m, o, off)
	if math.IsInf(s.optimum, 1) {
		require.Equal(t, Infeasible, r.Status, "%s: %v", label, err)
		require.NotEmpty(t, r.Conflict.Demands, label)
		require.True(t, r.Conflict.Irreducible, label)
		return r
	}
	require.NoError(t, err, label)
	require.Equal(t, Optimal, r.Status, "%s: cost %v, bound %v", label, r.Cost, r.Bound)
	require.True(t, agree(r.Cost, s.optimum), "%s: cost %v, enumeration %v", label, r.Cost, s.optimum)
	return r
}

func TestBothModelsAgreeWithEnumeration(t *testing.T) {
	highsenv.Library(t)
	t.Parallel()
	seen := map[string]int{}
	eachSample(t, 1, func(s sample) {
		s.requireProved(t, Options{Model: milp.Plain}, nil)
		for _, feature := range features(s, s.requireProved(t, Options{}, nil)) {
			seen[feature]++
		}
	})
	for _, feature := range []string{
		"two candidates of a group", "edge cost", "storage", "approximation", "shared", "kept", "ingestion",
		"query", "accuracy", "max_latency", "readers", "max_held_bytes",
	} {
		require.GreaterOrEqual(t, seen[feature], 5, "the random memos rarely show: %s", feature)
	}
}

// features names what an optimum uses, or what its conflict is about.
func features(s sample, r Result) []string {
	var names []string
	if r.Conflict != nil {
		for _, d := range r.Conflict.Demands {
			names = append(names, string(d.Kind))
		}
	}
	used := map[memo.GroupID]memo.CandidateID{}
	for id, run := range r.Plan.Runs {
		c, cost := s.m.Candidate(run.Candidate), r.Breakdown.Runs[id]
		other, twice := used[c.Group]
		used[c.Group] = run.Candidate
		for name, shown := range map[string]bool{
			"two candidates of a group": twice && other != run.Candidate,
			"edge cost":                 cost.Read > 0,
			"storage":                   cost.Storage > 0,
			"approximation":             len(c.Guarantees) > 0,
			run.Context.Kind.String():   run.Context.Kind != memo.QueryContext,
		} {
			if shown {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func TestTheBuiltinSolverProvesTheOptimumOrThatThereIsNone(t *testing.T) {
	t.Parallel()
	eachSample(t, 1, func(s sample) { s.requireProved(t, Options{Solver: Builtin}, nil) })
}

func TestEveryReductionAndMethodKeepsTheOptimum(t *testing.T) {
	t.Parallel()
	eachSample(t, 4, func(s sample) {
		if math.IsInf(s.optimum, 1) {
			return
		}
		all := slices.Concat(reduce.Reductions(), reduce.Methods())
		s.requireProved(t, Options{Solver: Builtin}, all)
		for i := range all {
			s.requireProved(t, Options{Solver: Builtin}, all[i:i+1])
			s.requireProved(t, Options{Solver: Builtin}, slices.Delete(slices.Clone(all), i, i+1))
		}
	})
}

func TestARequiredCandidateGivesTheCheapestPlanThatUsesIt(t *testing.T) {
	highsenv.Library(t)
	t.Parallel()
	eachSample(t, 3, func(s sample) {
		use := Use{Query: memo.QueryID(int(s.seed) % s.m.NumQueries()), Candidate: memo.CandidateID(int(s.seed/3) % s.m.NumCandidates())}
		s.optimum, _ = memotest.Cheapest(s.m, enumerationLimit, func(p memo.Plan) bool { return uses(p, p.Roots[use.Query], use.Candidate) })
		s.requireProved(t, Options{Require: []Use{use}}, nil)
		s.requireProved(t, Options{Require: []Use{use}, Solver: Builtin}, nil)
		s.requireProved(t, Options{Require: []Use{use}, Model: milp.Plain}, nil)
	})
}

func uses(p memo.Plan, run memo.RunID, id memo.CandidateID) bool {
	return p.Runs[run].Candidate == id || slices.ContainsFunc(p.Runs[run].Inputs, func(in memo.RunID) bool { return uses(p, in, id) })
}
