package egraph

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/solve/highs"
	"github.com/planselect/planselect/internal/testutil/testenv"
	"github.com/planselect/planselect/milp"
	"github.com/planselect/planselect/selection"
)

func read(t *testing.T, path string, roots ...string) *Graph {
	t.Helper()
	if _, err := highs.Load(); err != nil {
		testenv.Missing(t, err)
	}
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	g, err := Parse(path, data, roots...)
	require.NoError(t, err)
	return g
}

func TestGraphsThatMisleadExtractorsGetTheirOptimum(t *testing.T) {
	optima := map[string]float64{"back-edge": 4, "both-directions": 4, "zero-self-loop": 1, "sharing": 8, "sentinel": 3}
	for _, o := range []selection.Options{{}, {Model: milp.Plain}} {
		for name, optimum := range optima {
			r, err := selection.Select(t.Context(), read(t, "testdata/"+name+".json").Memo, o)
			require.NoError(t, err, name)
			assert.Equal(t, selection.Optimal, r.Status, name)
			assert.Equal(t, optimum, r.Cost, name)
		}
		r, err := selection.Select(t.Context(), read(t, "testdata/ungrounded.json").Memo, o)
		require.Error(t, err)
		assert.Equal(t, selection.Infeasible, r.Status)
	}
}

func TestFilesOfEgglogAndBoolEGetTheirOptimum(t *testing.T) {
	for _, c := range []struct {
		name     string
		roots    []string
		optimum  float64
		warnings string
	}{
		{name: "egglog-no-roots", roots: []string{"M-0"}, optimum: 5, warnings: "^$"},
		{name: "egglog-omitted-node", optimum: 5, warnings: `^testdata/egglog-omitted-node.json:19: the e-graph was truncated`},
		{name: "numeric-eclass", optimum: 2, warnings: "^$"},
	} {
		g := read(t, "testdata/"+c.name+".json", c.roots...)
		assert.Regexp(t, c.warnings, strings.Join(g.Warnings, ""))
		r, err := selection.Select(t.Context(), g.Memo, selection.Options{})
		require.NoError(t, err, c.name)
		assert.Equal(t, selection.Optimal, r.Status, c.name)
		assert.Equal(t, c.optimum, r.Cost, c.name)
	}
}

func TestThePublicGraphsAreProvedWithinTheirKnownBounds(t *testing.T) {
	folder := testenv.Corpus(t, "egraphs")
	file, err := os.Open(filepath.Join(folder, "reference.tsv"))
	require.NoError(t, err)
	defer file.Close()
	table := csv.NewReader(file)
	table.Comma = '\t'
	rows, err := table.ReadAll()
	require.NoError(t, err)
	const name, bestKnown, lowerBound = 0, 4, 6
	for _, row := range rows[1:] {
		t.Run(row[name], func(t *testing.T) {
			number := func(column int) float64 {
				value, err := strconv.ParseFloat(row[column], 64)
				require.NoError(t, err)
				return value
			}
			r, err := selection.Select(t.Context(), read(t, filepath.Join(folder, row[name])).Memo, selection.Options{})
			require.NoError(t, err)
			assert.Equal(t, selection.Optimal, r.Status)
			assert.LessOrEqual(t, r.Cost, number(bestKnown)*(1+1e-9))
			assert.GreaterOrEqual(t, r.Cost, number(lowerBound)*(1-1e-9))
		})
	}
}
