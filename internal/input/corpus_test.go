package input

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/prometheus/prometheus/promql/parser"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/testutil/testenv"
	"github.com/planselect/planselect/promql"
)

func TestEveryExpressionOfThePublicFilesIsAccountedFor(t *testing.T) {
	root := testenv.Corpus(t, "prometheus")
	in, err := Load(t.Context(), []string{root}, nil)
	require.NoError(t, err)

	found, valid, names := map[string]int{}, map[string]int{}, map[string]bool{}
	fileOf := func(source string) string {
		path, _, _ := strings.Cut(strings.TrimPrefix(source, root+"/"), ":")
		return path
	}
	for _, q := range in.Workload.Queries {
		found[fileOf(q.Source)]++
		names[q.Name] = true
		if _, err := parser.NewParser(parser.Options{}).ParseExpr(q.Expr); err == nil {
			valid[fileOf(q.Source)]++
		}
	}
	for _, s := range in.Skips {
		found[fileOf(s.Source)]++
	}
	assert.Len(t, names, len(in.Workload.Queries), "names are unique")

	counts, err := os.ReadFile(testenv.Corpus(t, "prometheus-counts.tsv"))
	require.NoError(t, err)
	for _, line := range strings.Split(strings.TrimSpace(string(counts)), "\n")[1:] {
		cell := strings.Split(line, "\t")
		assert.Equal(t, cell[2], strconv.Itoa(found[cell[0]]), "expressions in %s", cell[0])
		assert.Equal(t, cell[3], strconv.Itoa(valid[cell[0]]), "valid expressions in %s", cell[0])
	}
}

func BenchmarkLoadThePublicFiles(b *testing.B) {
	root := testenv.Corpus(b, "prometheus")
	for b.Loop() {
		_, err := Load(b.Context(), []string{root}, nil)
		require.NoError(b, err)
	}
}

func TestEveryValidExpressionOfThePublicFilesIsPlanned(t *testing.T) {
	in, err := Load(t.Context(), []string{testenv.Corpus(t, "prometheus")}, nil)
	require.NoError(t, err)
	problem, err := promql.Build(t.Context(), *in.Workload)
	require.NoError(t, err)
	assert.Len(t, problem.Queries, 2575)
	assert.Equal(t, 15, len(in.Skips)+len(problem.Skipped))
}
