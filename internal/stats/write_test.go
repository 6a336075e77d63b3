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

func TestTheSampleIsWrittenAndRead(t *testing.T) {
	want, err := os.ReadFile("testdata/statistics.yaml")
	require.NoError(t, err)
	assert.Equal(t, string(want), roundTrip(t, &Result{
		Metrics: map[string]promql.Metric{
			"orders_total":     {Series: 1200, SampleInterval: 30 * time.Second, Labels: map[string]int{"job": 3, "region": 4}},
			"checkout_seconds": {Series: 8, NativeHistograms: true},
		},
		Missing: []string{"refunds_total"}, Unanswered: []string{"checkout_seconds"},
	}))
}

func TestAnyNameStaysAName(t *testing.T) {
	for _, name := range []string{"null", "on", "1e3", "<<", "a: b", "# c", "x\nqueries: 1", `"`, "日本.語", "*a"} {
		roundTrip(t, &Result{
			Metrics: map[string]promql.Metric{name: {Series: 1, Labels: map[string]int{name: 2}}},
			Missing: []string{name}, Unanswered: []string{name},
		})
	}
}
