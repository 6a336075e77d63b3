package highs

import (
	"context"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/solve/lp"
	"github.com/planselect/planselect/internal/testutil/testenv"
)

var inf = math.Inf(1)

func library(t *testing.T) *Library {
	l, err := Load()
	if err != nil {
		testenv.Missing(t, err)
	}
	return l
}

// ringCover asks for a cheapest vertex cover of a ring. For odd n the
// relaxation costs n/2 and the MIP (n+1)/2.
func ringCover(n int32, integer bool) *lp.Problem {
	p := &lp.Problem{Integer: []bool{}}
	for j := range n {
		p.AddColumn(1, 0, 1)
		p.Integer[j] = integer
		p.AddTerm(j, 1)
		p.AddTerm((j+1)%n, 1)
		p.EndRow(1, inf)
	}
	return p
}

// marketSplit is a small MIP that branch and bound needs hours for.
func marketSplit() *lp.Problem {
	const rows, items = 6, 50
	random := rand.New(rand.NewPCG(1, 2))
	p := &lp.Problem{Integer: []bool{}}
	for j := range items {
		p.AddColumn(0, 0, 1)
		p.Integer[j] = true
	}
	for range rows {
		sum := 0
		for j := range int32(items) {
			weight := 1 + random.IntN(99)
			sum += weight
			p.AddTerm(j, float64(weight))
		}
		p.AddTerm(p.AddColumn(1, 0, inf), 1)
		p.EndRow(float64(sum/2), float64(sum/2))
	}
	return p
}

func TestAnLPComesWithItsDuals(t *testing.T) {
	p := ringCover(3, false)
	p.AddColumn(7, 0, inf)
	s, err := library(t).Solve(t.Context(), p, Options{})
	require.NoError(t, err)
	assert.Equal(t, Optimal, s.Status)
	assert.InDeltaSlice(t, []float64{.5, .5, .5, 0}, s.Values, 1e-9)
	assert.InDeltaSlice(t, []float64{.5, .5, .5}, s.Duals, 1e-9)
	assert.InDeltaSlice(t, []float64{0, 0, 0, 7}, s.ReducedCosts, 1e-9)
	assert.InDelta(t, 1.5, s.Bound, 1e-9)
}

func TestConcurrentMIPsAreEachProved(t *testing.T) {
	l := library(t)
	var group sync.WaitGroup
	for k := range int32(16) {
		group.Go(func() {
			s, err := l.Solve(t.Context(), ringCover(2*k+3, true), Options{NoPresolve: k%2 == 0})
			assert.NoError(t, err)
			assert.Equal(t, Optimal, s.Status)
			assert.InDelta(t, k+2, s.Objective, 1e-9)
			assert.InDelta(t, k+2, s.Bound, 1e-9)
		})
	}
	group.Wait()
}

func TestAnOptimalStartIsKept(t *testing.T) {
	for _, start := range [][]float64{{1, 0, 1, 0, 1}, {0, 1, 0, 1, 1}} {
		s, err := library(t).Solve(t.Context(), ringCover(5, true), Options{Start: start, NoPresolve: true})
		require.NoError(t, err)
		assert.InDeltaSlice(t, start, s.Values, 1e-9)
	}
}

func TestInfeasibleAndEmptyProblemsHaveAStatus(t *testing.T) {
	capped := func(integer bool) *lp.Problem {
		p := ringCover(3, integer)
		p.Upper[0], p.Upper[1] = 0, 0
		return p
	}
	emptyRow := &lp.Problem{}
	emptyRow.EndRow(1, inf)
	for p, want := range map[*lp.Problem]Status{capped(true): Infeasible, capped(false): Infeasible, emptyRow: Infeasible, {}: Optimal} {
		s, err := library(t).Solve(t.Context(), p, Options{})
		require.NoError(t, err)
		assert.Equal(t, want, s.Status)
		assert.Equal(t, want == Optimal, s.Values != nil)
	}
}

func TestAMalformedProblemIsAnError(t *testing.T) {
	for name, damage := range map[string]func(*lp.Problem){
		"short bounds": func(p *lp.Problem) { p.Upper = nil },
		"column twice": func(p *lp.Problem) { p.Index[1] = 0 },
		"unbounded":    func(p *lp.Problem) { p.AddColumn(-1, 0, inf) },
	} {
		p := ringCover(3, true)
		damage(p)
		_, err := library(t).Solve(t.Context(), p, Options{})
		assert.Error(t, err, name)
	}
}

func TestASessionFollowsItsChanges(t *testing.T) {
	s, err := library(t).Open(ringCover(3, false))
	require.NoError(t, err)
	defer s.Close()
	objective := func() float64 {
		solution, err := s.Solve(t.Context(), Options{})
		require.NoError(t, err)
		return solution.Objective
	}
	assert.InDelta(t, 1.5, objective(), 1e-9)
	require.NoError(t, s.AddRows(&lp.Problem{RowLower: []float64{2.5}, RowUpper: []float64{inf},
		RowStart: []int32{0, 3}, Index: []int32{0, 1, 2}, Value: []float64{1, 1, 1}}))
	assert.InDelta(t, 2.5, objective(), 1e-9)
}

func TestACancelledSolveReturnsItsIncumbentAndWindsDown(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var returned atomic.Bool
	s, err := library(t).Solve(ctx, marketSplit(), Options{
		OnIncumbent: func([]float64) { assert.False(t, returned.Load()); cancel() },
		OnBound:     func(float64) { assert.False(t, returned.Load()) },
	})
	returned.Store(true)
	require.NoError(t, err)
	assert.Equal(t, Stopped, s.Status)
	assert.Len(t, s.Values, 56)
	assert.LessOrEqual(t, s.Bound, s.Objective)
	assert.Eventually(t, func() bool {
		idle := true
		watches.Range(func(_, _ any) bool { idle = false; return false })
		return idle
	}, time.Minute, time.Millisecond)
}

func TestANodeLimitGivesTheSameResultEveryTime(t *testing.T) {
	first, err := library(t).Solve(t.Context(), marketSplit(), Options{MaxNodes: 20})
	require.NoError(t, err)
	assert.Equal(t, OutOfWork, first.Status)
	assert.Less(t, first.Bound, first.Objective)
	assert.Len(t, first.Values, 56)
	second, err := library(t).Solve(t.Context(), marketSplit(), Options{MaxNodes: 20})
	require.NoError(t, err)
	assert.Equal(t, first, second)
}

func TestACutoffProvesNothingBeyondItself(t *testing.T) {
	for _, presolve := range []bool{true, false} {
		for cutoff, want := range map[float64]Status{3: CutOff, 5.7: CutOff, 6.5: Optimal} {
			s, err := library(t).Solve(t.Context(), ringCover(11, true), Options{Cutoff: cutoff, NoPresolve: !presolve})
			require.NoError(t, err)
			assert.Equal(t, want, s.Status, cutoff)
			assert.InDelta(t, min(cutoff, 6), s.Bound, 1e-9)
		}
	}
}

func TestNoSolveStartsWhileAbandonedOnesStillRun(t *testing.T) {
	l := &Library{api: library(t).api}
	ends := []chan struct{}{make(chan struct{}), make(chan struct{})}
	for _, end := range ends {
		l.abandoned.add(end)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	s, err := l.Solve(ctx, ringCover(3, false), Options{})
	require.NoError(t, err)
	assert.Equal(t, Stopped, s.Status)
	assert.Len(t, l.abandoned.running(), 2)

	close(ends[1])
	s, err = l.Solve(t.Context(), ringCover(3, false), Options{})
	require.NoError(t, err)
	assert.Equal(t, Optimal, s.Status)
}

func TestTheTagNohighsLeavesOutAllThatLinksDynamically(t *testing.T) {
	list := exec.Command(testenv.Program(t, "go"), "list", "-tags", "nohighs", "-deps", ".")
	packages, err := list.Output()
	require.NoError(t, err)
	assert.Contains(t, string(packages), "solve/highs")
	assert.NotRegexp(t, "purego|runtime/cgo", string(packages))
}

func TestPlanselectHighsIsTheOnlyPlaceTried(t *testing.T) {
	folder := filepath.Dir(library(t).Path)
	junk := filepath.Join(t.TempDir(), fileNames()[0])
	require.NoError(t, os.WriteFile(junk, []byte("not a library"), 0o600))
	for _, path := range []string{junk, junk + ".missing", t.TempDir()} {
		t.Setenv("PLANSELECT_HIGHS", path)
		_, err := find()
		assert.ErrorContains(t, err, InstallCommand)
		assert.ErrorContains(t, err, OldestVersion)
	}
	if folder != "." {
		t.Setenv("PLANSELECT_HIGHS", folder)
		l, err := find()
		require.NoError(t, err)
		assert.Regexp(t, `^\d+\.\d+`, l.Version)
	}
}
