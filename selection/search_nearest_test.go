package selection

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/memo"
)

// Any two of these views are over the budget, so a conflict names only two.
func TestTheNearestBudgetIsOneAtWhichTheWholeMemoPlans(t *testing.T) {
	var b memo.Builder
	for i, bytes := range []float64{300, 276, 202, 134} {
		view := b.Group(memo.Group{Key: fmt.Sprint("view ", i)})
		b.Add(memo.Candidate{Group: view, Op: "keep", Placement: memo.Placement{Materialization: memo.Kept}, Storage: memo.Storage{Bytes: bytes}})
		b.AddQuery(memo.Query{Root: view, Accuracy: memo.Accuracy{Metric: memo.RankError, Epsilon: 0.05}})
	}
	b.LimitHeldBytes(320)
	m, err := b.Freeze()
	require.NoError(t, err)
	r, _ := Select(t.Context(), m, Options{})
	require.Len(t, r.Conflict.Demands, 3)
	require.Contains(t, r.Conflict.Demands[0].Description, "must be answered, either exactly or by an estimate with rank error")
	budget := r.Conflict.Demands[2]
	require.Equal(t, "the smallest plan for all queries holds 912 bytes, over max_held_bytes 320", budget.Description)

	m, err = m.WithMaxHeldBytes(budget.Nearest)
	require.NoError(t, err)
	_, err = Select(t.Context(), m, Options{})
	require.NoError(t, err)
}

// Alone, either query could be quick at a small cost in bytes. Together only one can.
func TestTheNearestLatencyIsOneAtWhichTheWholeMemoPlans(t *testing.T) {
	var b memo.Builder
	for i, bound := range []time.Duration{5 * time.Millisecond, 20 * time.Millisecond} {
		result := b.Group(memo.Group{Key: fmt.Sprint("result ", i)})
		b.Add(memo.Candidate{Group: result, Op: "scan", Latency: 80 * time.Millisecond})
		b.Add(memo.Candidate{
			Group: result, Op: "view", Latency: 10 * time.Millisecond,
			Placement: memo.Placement{Materialization: memo.Kept}, Storage: memo.Storage{BytesPerSecond: 600},
		})
		b.AddQuery(memo.Query{Root: result, MaxLatency: bound})
	}
	b.LimitHeldBytes(1000)
	m, err := b.Freeze()
	require.NoError(t, err)
	_, err = Select(t.Context(), m, Options{})
	require.EqualError(t, err, `infeasible: query "#0": the fastest plan for all queries takes 80ms, over max_latency 5ms`)
}
