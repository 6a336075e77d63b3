package stats

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/promql"
)

// roundTrip returns the file of a result, having checked that it reads back.
func roundTrip(t *testing.T, r *Result) string {
	var out bytes.Buffer
	require.NoError(t, r.Write(&out))
	in, err := input.Load(t.Context(), []string{"-"}, strings.NewReader(out.String()+"---\nversion: 2\nqueries: [{expr: up}]"))
	require.NoError(t, err, out.String())
	assert.Equal(t, r.Metrics, in.Workload.Metrics)
	return out.String()
}

func TestEveryFigureIsWrittenAndReadBack(t *testing.T) {
	want, err := os.ReadFile("testdata/statistics.yaml")
	require.NoError(t, err)
	assert.Equal(t, string(want), roundTrip(t, &Result{
		Metrics: map[string]promql.Metric{
			"orders_total": {
				Series: 1200, SampleInterval: 30 * time.Second, SparsestInterval: 2 * time.Minute, Labels: map[string]int{"job": 3, "region": 4},
				Selections: []promql.Selection{
					{Series: 1200, Samples: 1200, Groups: []promql.GroupCount{{Grouping: promql.Grouping(complement(by("pod"))), Series: 12}}},
					{Matchers: promql.Selector(equalities(map[string]string{"job": "api"})), Window: time.Hour, Groups: []promql.GroupCount{{Grouping: promql.Grouping{Labels: []string{}}}}},
				},
			},
			"checkout_seconds": {Series: 8, Partial: true, NativeHistograms: true, Buckets: 40},
			"job:orders:rate":  {Series: 3, History: 6 * time.Hour, Writers: promql.OwnRulesOnly},
			"refunds_total":    {Absent: true},
		},
		Unmeasured: []string{"orders_total[30d]"},
	}))
}

func TestAnyNameStaysAName(t *testing.T) {
	for _, name := range []string{"null", "on", "1e3", "<<", "a: b", "# c", "x\nqueries: 1", `"`, "日本.語", "*a", "}, {"} {
		selection := promql.Selection{Matchers: promql.Selector(equalities(map[string]string{name: name})), Groups: []promql.GroupCount{{Grouping: promql.Grouping(by(name))}}}
		roundTrip(t, &Result{
			Metrics:    map[string]promql.Metric{name: {Series: 1, Labels: map[string]int{name: 2}, Selections: []promql.Selection{selection}}},
			Unmeasured: []string{name},
		})
	}
}
