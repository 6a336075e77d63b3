package main

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARunIsJudgedByEveryPartOfItsTarget(t *testing.T) {
	run := func(status string, cost, bound float64, seconds time.Duration) outcome {
		return outcome{Status: status, Cost: cost, Bound: bound, elapsed: seconds * time.Second}
	}
	for _, c := range []struct {
		target string
		run    outcome
		want   string
	}{
		{"proved", run("optimal", 100.004, 100.004, 9), met},
		{"proved", run("optimal", 100.01, 100.01, 9), "false bound"},
		{"proved", run("feasible", 100, 99, 10), "not proved"},
		{"proved in 0.3 s", run("optimal", 100, 100, 1), "too slow"},
		{"cost 1.1e2, gap 10%", run("feasible", 110, 99.5, 10), met},
		{"cost 1.1e2, gap 10%", run("feasible", 111, 100, 10), "too dear"},
		{"the best known cost, gap 0.1%", run("feasible", 100, 99, 10), "gap too wide"},
		{"the best known cost, gap 5%", run("feasible", 101, 99, 10), "too dear"},
		{"gap 1%", run("unknown", 0, 0, 10), "no plan"},
	} {
		problems, err := readReference(strings.NewReader("name\tbest_known\ttarget\np\t100.00\t" + c.target + "\n"))
		require.NoError(t, err)
		assert.Contains(t, problems[0].verdict(c.run), c.want, c.target)
	}
	_, err := parseTarget("soon", 1)
	assert.ErrorContains(t, err, "no known form")
}

func TestTheSpeedUpIsOverTheQuickestRivalWithAProof(t *testing.T) {
	ours := outcome{Status: "optimal", elapsed: time.Second}
	stopped := outcome{Status: "feasible", elapsed: time.Second}
	ratio, ok := speedUp(ours, []outcome{stopped, {Status: "optimal", elapsed: 8 * time.Second}, {Status: "optimal", elapsed: 4 * time.Second}})
	assert.True(t, ok)
	assert.Equal(t, 4.0, ratio)
	_, ok = speedUp(ours, []outcome{stopped})
	assert.False(t, ok)
	assert.InDelta(t, 4, geometricMean([]float64{2, 8}), 1e-12)
}

func TestATableHasNoEmptyColumns(t *testing.T) {
	table := newTable("name", "unused", "time")
	table.rows = [][]string{{"a", "", "1 s"}, {"b", "", ""}}
	assert.Equal(t, "| name | time |\n|---|--:|\n| a | 1 s |\n| b |  |\n", table.String())
}

func TestProblemsProvedCanBeDrawnWithCurvesThatProveNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plot.svg")
	some := curve{name: "some", runs: 3, times: []float64{2, 0.004}}
	require.NoError(t, drawProved(path, 3, time.Minute, some, curve{name: "none", runs: 3}, curve{name: "not run"}))
	assert.FileExists(t, path)
}
