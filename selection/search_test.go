package selection

import (
	"context"
	"flag"
	"log/slog"
	"math"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/internal/testutil/testenv/highsenv"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/memofile"
	"github.com/planselect/planselect/milp"
)

var (
	smallSeeds = flag.Uint64("seeds", 300, "how many memos to check against enumeration")
	largeSeeds = flag.Uint64("large-seeds", 20, "how many larger memos to check against the plain model")
)

// stages is a log handler that counts the stages of a search by name, and keeps
// the highest bound that each has reported.
type stages struct {
	mu     sync.Mutex
	counts map[string]int
	bounds map[string]float64
}

func (s *stages) logger() *slog.Logger { return slog.New(s) }

func (*stages) Enabled(context.Context, slog.Level) bool { return true }
func (s *stages) WithAttrs([]slog.Attr) slog.Handler     { return s }
func (s *stages) WithGroup(string) slog.Handler          { return s }

func (s *stages) Handle(_ context.Context, r slog.Record) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.counts == nil {
		s.counts, s.bounds = map[string]int{}, map[string]float64{}
	}
	// A tree of one node has not branched.
	branched := true
	r.Attrs(func(a slog.Attr) bool {
		branched = branched && (a.Key != "nodes" || r.Message != "branching" || a.Value.Int64() > 1)
		if a.Key == "bound" {
			s.bounds[r.Message] = max(s.bounds[r.Message], a.Value.Float64())
		}
		return true
	})
	if branched {
		s.counts[r.Message]++
	}
	return nil
}

func (s *stages) require(t *testing.T, least int, names ...string) {
	t.Helper()
	for _, name := range names {
		assert.GreaterOrEqual(t, s.counts[name], least, "the memos rarely reach the stage %q", name)
	}
}

// eachSetting calls check with all methods on, with each off, and with each on alone.
func eachSetting(check func(reduce.Off)) {
	methods := reduce.Methods()
	check(nil)
	for i := range methods {
		check(methods[i : i+1])
		others := slices.Delete(slices.Clone(methods), i, i+1)
		check(slices.DeleteFunc(others, func(n reduce.Name) bool { return n == reduce.CostShares }))
	}
}

func TestEachMethodOnAndOffAgreesWithEnumeration(t *testing.T) {
	t.Parallel()
	var seen stages
	checked := 0
	for seed := *firstSeed; seed < *firstSeed+*smallSeeds; seed++ {
		m, err := memotest.Knot(seed, 3+int(seed%3))
		if seed%4 == 3 {
			m, err = memotest.Random(seed / 4)
		}
		require.NoError(t, err)
		optimum, ok := memotest.Cheapest(m, enumerationLimit, nil)
		if !ok {
			continue
		}
		checked++
		eachSetting(func(off reduce.Off) {
			sample{seed, m, optimum}.requireProved(t, Options{Solver: Builtin, Logger: seen.logger()}, off)
		})
	}
	t.Logf("%d memos, with these stages: %v", checked, seen.counts)
	require.Greater(t, checked, int(*smallSeeds/2))
	seen.require(t, 20, "cost shares", "reduced costs", "branching", "branching on an edge", "without the budget")
}

// larger returns a memo that is too large to enumerate.
func larger(t *testing.T, seed uint64) *memo.Memo {
	t.Helper()
	var m *memo.Memo
	var err error
	switch seed % 5 {
	case 0:
		m, err = memotest.Locations(seed, 40, 28, 4, []float64{0.01, 0.3}[seed/5%2])
	case 1:
		m, err = memotest.Tangle(seed)
	case 2:
		m, err = memotest.Knot(seed, 48)
	default:
		m, err = memotest.Knot(seed, 20)
	}
	require.NoError(t, err)
	return m
}

func TestLargerMemosAgreeWithThePlainModelOnHiGHS(t *testing.T) {
	highsenv.Library(t)
	t.Parallel()
	var seen stages
	for seed := *firstSeed; seed < *firstSeed+*largeSeeds; seed++ {
		m := larger(t, seed)
		plain, _ := Select(t.Context(), m, Options{Model: milp.Plain})
		s := sample{seed, m, plain.Cost}
		if plain.Status == Infeasible {
			s.optimum = math.Inf(1)
		} else {
			require.Equal(t, Optimal, plain.Status, "seed %d", seed)
		}
		s.requireProved(t, Options{Logger: seen.logger()}, nil)
		s.requireProved(t, Options{Solver: Builtin}, nil)
		for _, method := range reduce.Methods() {
			s.requireProved(t, Options{}, reduce.Off{method})
		}
	}
	t.Logf("stages: %v", seen.counts)
	seen.require(t, 3, "branching", "plan search")
}

// Reader constraints and latency bounds together leave few plans here, and bounds do not see the former.
func TestTheBuiltinSolverProvesAPlanThatGreedyMisses(t *testing.T) {
	text, err := os.ReadFile("testdata/readers-and-latency.json")
	require.NoError(t, err)
	m, err := memofile.Parse("readers-and-latency.json", text)
	require.NoError(t, err)
	r, err := Select(t.Context(), m, Options{Solver: Builtin})
	require.NoError(t, err)
	require.Equal(t, Optimal, r.Status)
	require.Equal(t, Proved, r.Stopped)
	optimum, _ := memotest.Cheapest(m, enumerationLimit, nil)
	require.InEpsilon(t, optimum, r.Cost, tolerance)
	require.InDelta(t, 46.73, r.Cost, 0.005)
}

// branchy takes a tree of some dozens of nodes to prove.
func branchy(t *testing.T, seed uint64) *memo.Memo { return locations(t, seed, 70, 32, 4, 0.01) }

func TestOnePartGivesOnePlanOnAnyNumberOfWorkers(t *testing.T) {
	t.Parallel()
	var seen stages
	for seed := range uint64(2) {
		alone, err := Select(t.Context(), branchy(t, seed), Options{Workers: 1, Logger: seen.logger()})
		require.NoError(t, err)
		together, err := Select(t.Context(), branchy(t, seed), Options{Workers: 3})
		require.NoError(t, err)
		require.Equal(t, alone, together)
	}
	seen.require(t, 4, "branching")
}

func TestTheCostNeverRisesAndTheBoundNeverFalls(t *testing.T) {
	t.Parallel()
	for seed := range uint64(40) {
		last := Progress{Cost: math.Inf(1)}
		r, err := Select(t.Context(), larger(t, seed), Options{Progress: func(now Progress) {
			assert.LessOrEqual(t, now.Cost, last.Cost*(1+tolerance), "seed %d", seed)
			assert.GreaterOrEqual(t, now.Bound, last.Bound*(1-tolerance), "seed %d", seed)
			last = now
		}})
		if r.Status != Infeasible {
			require.NoError(t, err)
			require.InEpsilon(t, r.Cost, last.Cost, tolerance, "seed %d", seed)
			require.InEpsilon(t, r.Cost, last.Bound, tolerance, "seed %d", seed)
		}
	}
}

func TestASearchThatIsStoppedLaterIsNoWorse(t *testing.T) {
	t.Parallel()
	m, last := branchy(t, 1), Result{Cost: math.Inf(1)}
	for reports := 1; last.Status != Optimal; reports += 1 + reports/3 {
		ctx, cancel := context.WithCancel(t.Context())
		var reported Progress
		left := reports
		r, err := Select(ctx, m, Options{Workers: 1, Progress: func(now Progress) {
			reported = now
			if left--; left == 0 {
				cancel()
			}
		}})
		cancel()
		require.NoError(t, err)
		requireValid(t, m, r)
		require.LessOrEqual(t, r.Cost, min(last.Cost, reported.Cost)*(1+tolerance))
		require.GreaterOrEqual(t, r.Bound, max(last.Bound, reported.Bound)*(1-tolerance))
		require.Contains(t, []StopReason{Cancelled, Proved}, r.Stopped)
		last = r
	}
}

func TestAGapStopsTheSearchWithATrueBound(t *testing.T) {
	t.Parallel()
	stopped := 0
	for seed := range uint64(40) {
		m := larger(t, seed)
		exact, err := Select(t.Context(), m, Options{})
		if err != nil {
			continue
		}
		for _, gap := range []float64{0.02, 0.3} {
			r, err := Select(t.Context(), m, Options{Gap: gap})
			require.NoError(t, err)
			require.LessOrEqual(t, r.Bound, exact.Cost*(1+tolerance), "seed %d", seed)
			require.GreaterOrEqual(t, r.Bound, r.Cost*(1-gap-tolerance), "seed %d", seed)
			if r.Status == Feasible {
				require.Equal(t, GapReached, r.Stopped)
				stopped++
			}
		}
	}
	require.Greater(t, stopped, 20)
}

func TestAGapOutOfRangeIsRefused(t *testing.T) {
	for _, gap := range []float64{-0.1, 1, math.NaN()} {
		_, err := Select(t.Context(), locations(t, 1, 2, 2, 1, 1), Options{Gap: gap})
		require.ErrorContains(t, err, "the gap is")
	}
}

func TestCancellingStopsALargeMemoBeforeItsFirstPlan(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r, err := Select(ctx, locations(t, 1, 4000, 100, 20, 1), Options{})
	require.ErrorIs(t, err, ErrNoPlanFound)
	require.Equal(t, Unknown, r.Status)
	require.Equal(t, Cancelled, r.Stopped)
}
