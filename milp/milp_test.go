package milp_test

import (
	"bytes"
	"context"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/internal/testutil/testenv/highsenv"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/milp"
)

var formats = map[string]func(*milp.Model, io.Writer) error{"lp": (*milp.Model).WriteLP, "mps": (*milp.Model).WriteMPS}

// solveText returns the optimum that the highs program finds in each format of
// each formulation, +Inf for none.
func solveText(t *testing.T, m *memo.Memo) map[string]float64 {
	t.Helper()
	program, dir := highsenv.Program(t), t.TempDir()
	options := filepath.Join(dir, "options")
	require.NoError(t, os.WriteFile(options, []byte("mip_rel_gap = 0\nmip_abs_gap = 0\nthreads = 1\n"), 0o600))
	optima := map[string]float64{}
	for name, f := range map[string]milp.Formulation{"plain": milp.Plain, "tuned": milp.Tuned} {
		model, err := milp.Build(t.Context(), m, f)
		require.NoError(t, err)
		for extension, write := range formats {
			var text bytes.Buffer
			require.NoError(t, write(model, &text))
			file, solution := filepath.Join(dir, name+"."+extension), filepath.Join(dir, "solution")
			require.NoError(t, os.WriteFile(file, text.Bytes(), 0o600))
			highs := exec.CommandContext(t.Context(), program, "--options_file", options, "--solution_file", solution, file)
			highs.Dir = dir
			log, err := highs.CombinedOutput()
			require.NoError(t, err, "%s", log)
			optima[filepath.Base(file)] = readObjective(t, solution)
		}
	}
	return optima
}

var objective = regexp.MustCompile(`(?s)^Model status\nOptimal\n.*?\nObjective (\S+)`)

func readObjective(t *testing.T, path string) float64 {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	if bytes.HasPrefix(text, []byte("Model status\nInfeasible")) {
		return math.Inf(1)
	}
	match := objective.FindSubmatch(text)
	require.NotNil(t, match, "%s", text)
	value, err := strconv.ParseFloat(string(match[1]), 64)
	require.NoError(t, err)
	return value
}

func TestTheHighsProgramFindsTheOptimumInEveryExport(t *testing.T) {
	for seed, solved := uint64(0), 0; solved < 30; seed++ {
		m, err := memotest.Random(seed)
		require.NoError(t, err)
		if _, err := milp.Build(t.Context(), m, milp.Plain); err != nil {
			continue
		}
		// The text is not scaled, and HiGHS's tolerances are absolute.
		want, ok := memotest.Cheapest(m, 4000, nil)
		if !ok || want < 1 {
			continue
		}
		solved++
		for file, got := range solveText(t, m) {
			require.True(t, got == want || math.Abs(got-want) < 1e-6*min(got, want), "seed %d, %s: %v, not %v", seed, file, got, want)
		}
	}
}

// windows is a result that is built from raw data, or merged from one of two chains.
func windows(t *testing.T, name string) *memo.Memo {
	t.Helper()
	var b memo.Builder
	result, state := b.Group(memo.Group{Key: "result", Name: name}), b.Group(memo.Group{Key: "state"})
	b.Add(memo.Candidate{Group: result, Op: name, Cost: 1, Inputs: []memo.Input{{Group: state}}})
	b.Add(memo.Candidate{Group: state, Op: "build", Cost: 50})
	for _, width := range []time.Duration{5 * time.Second, 10 * time.Second} {
		chain := b.Group(memo.Group{Key: width.String()})
		b.Add(memo.Candidate{Group: state, Op: "merge", Cost: 60 / width.Seconds(), Inputs: []memo.Input{{Group: chain, Keep: time.Minute}}})
		b.Add(memo.Candidate{
			Group: chain, Op: "tumble", Cost: 2, Placement: memo.Placement{Materialization: memo.Kept},
			Storage: memo.Storage{BytesPerSecond: 10 / width.Seconds(), Price: 0.05},
		})
	}
	b.AddQuery(memo.Query{Name: name, Root: result})
	m, err := b.Freeze()
	require.NoError(t, err)
	return m
}

func TestAChoiceOfThreeTakesThreeBinariesAndOneRow(t *testing.T) {
	model, err := milp.Build(t.Context(), windows(t, "finalize"), milp.Plain)
	require.NoError(t, err)
	require.Equal(t, milp.Size{
		Groups: 4, Candidates: 6, Edges: 5, Contexts: 3, Runs: 6, Binaries: 3, Rows: 1, Nonzeros: 3,
		Variables:   []milp.Count{{Family: "x"}, {Family: "y", N: 3}, {Family: "z"}, {Family: "t"}},
		RowFamilies: []milp.Count{{Family: "A", N: 1}, {Family: "B"}, {Family: "C"}, {Family: "D"}, {Family: "E"}, {Family: "F"}},
		GroupList: []milp.GroupSize{
			{ID: 0, Candidates: 1}, {ID: 1, Candidates: 3, EdgesOut: 3}, {ID: 2, Candidates: 1, EdgesOut: 1}, {ID: 3, Candidates: 1, EdgesOut: 1},
		},
	}, model.Size())
}

func TestNamesStayInTheirComments(t *testing.T) {
	m := windows(t, "x\nEnd\r\nENDATA\n\\ * \"größe\" "+strings.Repeat("long ", 200))
	model, err := milp.Build(t.Context(), m, milp.Plain)
	require.NoError(t, err)
	for _, write := range formats {
		var text strings.Builder
		require.NoError(t, write(model, &text))
		require.Contains(t, text.String(), `x\nEnd\r\nENDATA`)
		for line := range strings.Lines(text.String()) {
			require.Less(t, len(line), 255)
		}
	}
	for file, got := range solveText(t, m) {
		require.InDelta(t, 1+6+2+3, got, 1e-9, file)
	}
}

func TestBuildRefusesWhatItCannotState(t *testing.T) {
	m := windows(t, "finalize")
	_, err := milp.Build(t.Context(), nil, milp.Plain)
	require.EqualError(t, err, "no memo")
	_, err = milp.Build(t.Context(), m, 7)
	require.EqualError(t, err, "no such formulation: 7")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = milp.Build(ctx, m, milp.Tuned)
	require.ErrorIs(t, err, context.Canceled)
}
