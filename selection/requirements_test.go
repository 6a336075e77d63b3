package selection

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/testutil/testenv/highsenv"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/milp"
)

var (
	kept     = memo.Placement{Materialization: memo.Kept}
	relative = []memo.ErrorMetric{memo.RelativeError}
)

func within(epsilon float64) memo.Accuracy {
	return memo.Accuracy{Metric: memo.RelativeError, Epsilon: epsilon}
}

// addSketches adds a group of kept sketches that cost 1/ε.
func addSketches(b *memo.Builder, key string, epsilons ...float64) memo.GroupID {
	g := b.Group(memo.Group{Key: key})
	for _, epsilon := range epsilons {
		b.Add(memo.Candidate{
			Group: g, Op: fmt.Sprint(key, " ±", epsilon), Placement: kept, Cost: 1 / epsilon,
			Guarantees: []memo.Accuracy{within(epsilon)},
		})
	}
	return g
}

// requirePlan checks the operators of the optimum, in both models.
func requirePlan(t *testing.T, b *memo.Builder, want ...string) {
	t.Helper()
	highsenv.Library(t)
	m, err := b.Freeze()
	require.NoError(t, err)
	for _, o := range []Options{{}, {Model: milp.Plain}} {
		r, err := Select(t.Context(), m, o)
		require.NoError(t, err)
		var ops []string
		for _, run := range r.Plan.Runs {
			ops = append(ops, m.Candidate(run.Candidate).Op)
		}
		require.ElementsMatch(t, want, ops, "%+v", o)
	}
}

func TestTheTightestBudgetDecidesWhatASharedConsumerReads(t *testing.T) {
	for _, order := range [][]float64{{0.06, 0.02}, {0.02, 0.06}} {
		var b memo.Builder
		sketch, result := addSketches(&b, "sketch", 0.05, 0.01), b.Group(memo.Group{Key: "result"})
		b.Add(memo.Candidate{
			Group: result, Op: "estimate", Placement: memo.Placement{Materialization: memo.Shared},
			Inputs: []memo.Input{{Group: sketch, Passes: relative}},
		})
		b.AddQuery(memo.Query{Root: result, Accuracy: within(order[0])})
		if order[0] == 0.06 {
			requirePlan(t, &b, "estimate", "sketch ±0.05")
		}
		b.AddQuery(memo.Query{Root: result, Accuracy: within(order[1])})
		requirePlan(t, &b, "estimate", "sketch ±0.01")
	}
}

func TestAQuotientOfTwoSketchesNeedsHalfShares(t *testing.T) {
	// Of a target of 0.1, the whole share is 0.0909 and the half 0.0465.
	var b memo.Builder
	top, bottom := addSketches(&b, "top", 0.09, 0.05, 0.046), addSketches(&b, "bottom", 0.09, 0.05, 0.046)
	quotient := b.Group(memo.Group{Key: "quotient"})
	b.Add(memo.Candidate{Group: quotient, Op: "divide", Inputs: []memo.Input{{Group: top, Passes: relative}, {Group: bottom, Passes: relative}}})
	b.AddQuery(memo.Query{Root: quotient, Accuracy: within(0.1)})
	requirePlan(t, &b, "divide", "top ±0.046", "bottom ±0.046")

	// Beside a cheap exact divisor, one sketch has the whole target.
	b.Add(memo.Candidate{Group: bottom, Op: "exact", Cost: 25})
	requirePlan(t, &b, "divide", "top ±0.09", "exact")
}

func TestAnInputStopsAnErrorThatItDoesNotPass(t *testing.T) {
	var b memo.Builder
	value, alert := addSketches(&b, "value", 0.01), b.Group(memo.Group{Key: "alert"})
	b.Add(memo.Candidate{Group: value, Op: "exact", Cost: 1000})
	b.Add(memo.Candidate{Group: alert, Op: "compare", Inputs: []memo.Input{{Group: value}}})
	b.AddQuery(memo.Query{Root: alert, Accuracy: within(0.5)})
	requirePlan(t, &b, "compare", "exact")
}

// addReport adds a query that scans for 80ms, or reads a view of 600 bytes in 10ms.
func addReport(b *memo.Builder, name string, maxLatency time.Duration) {
	result, view := b.Group(memo.Group{Key: name}), b.Group(memo.Group{Key: name + " view"})
	b.Add(memo.Candidate{Group: result, Op: "scan", Cost: 1, Latency: 80 * time.Millisecond})
	b.Add(memo.Candidate{Group: result, Op: "read", Latency: 10 * time.Millisecond, Inputs: []memo.Input{{Group: view, Keep: time.Minute}}})
	b.Add(memo.Candidate{Group: view, Op: "maintain", Cost: 5, Placement: kept, Storage: memo.Storage{BytesPerSecond: 10}})
	b.AddQuery(memo.Query{Name: name, Root: result, MaxLatency: maxLatency})
}

func TestALatencyBoundBuysTheFasterPlan(t *testing.T) {
	var b memo.Builder
	addReport(&b, "patient", 80*time.Millisecond)
	addReport(&b, "hurried", 79*time.Millisecond)
	requirePlan(t, &b, "scan", "read", "maintain")
}

func requireConflict(t *testing.T, b *memo.Builder, want ...string) {
	t.Helper()
	highsenv.Library(t)
	m, err := b.Freeze()
	require.NoError(t, err)
	r, err := Select(t.Context(), m, Options{})
	require.Equal(t, Infeasible, r.Status)
	require.ErrorIs(t, err, r.Conflict)
	require.True(t, r.Conflict.Irreducible)
	var got []string
	for _, d := range r.Conflict.Demands {
		got = append(got, d.Description)
	}
	require.Equal(t, want, got)
}

func TestAConflictNamesTheNearestLatency(t *testing.T) {
	var b memo.Builder
	addReport(&b, "fine", time.Second)
	addReport(&b, "p99", 5*time.Millisecond)
	requireConflict(t, &b, `query "p99": the fastest plan takes 10ms, over max_latency 5ms`)
}

func TestANearestLatencyIsRoundedUp(t *testing.T) {
	for exact, want := range map[time.Duration]time.Duration{999: 999, 1001: 1010, time.Second: time.Second, 1046068468: 1050 * time.Millisecond} {
		require.Equal(t, want, roundedUp(exact))
	}
}

func TestAConflictLeavesOutTheDemandsThatPlayNoPart(t *testing.T) {
	var b memo.Builder
	for i := range 20 {
		addReport(&b, fmt.Sprint("fine", i), time.Second)
	}
	addReport(&b, "a", 50*time.Millisecond)
	addReport(&b, "b", 50*time.Millisecond)
	b.LimitHeldBytes(1000)
	requireConflict(t, &b,
		`query "a": the fastest plan with the other demands takes 80ms, over max_latency 50ms`,
		`query "b": the fastest plan with the other demands takes 80ms, over max_latency 50ms`,
		`the smallest plan with the other demands holds 1200 bytes, over max_held_bytes 1000`)
}

func TestAConflictNamesTheNearestEpsilon(t *testing.T) {
	var b memo.Builder
	b.AddQuery(memo.Query{Name: "count", Root: addSketches(&b, "sketch", 0.2, 0.05), Accuracy: within(0.01)})
	requireConflict(t, &b, `query "count": the most accurate plan needs epsilon 0.0527, over the target 0.01`)
}

func TestAConflictNamesAReaderConstraint(t *testing.T) {
	var b memo.Builder
	view := b.Group(memo.Group{Key: "view"})
	b.Add(memo.Candidate{Group: view, Op: "maintain", Placement: kept, Readers: memo.Readers{NotBoth: [][2]memo.QueryID{{0, 2}}}})
	for _, name := range []string{"a", "b", "c"} {
		b.AddQuery(memo.Query{Name: name, Root: view})
	}
	requireConflict(t, &b, `query "a": must be answered, with no error`, `query "c": must be answered, with no error`,
		`the constraint on the readers of "maintain" of group "view"`)
}

func TestAQueryWithNoPlanIsNamed(t *testing.T) {
	for _, others := range []int{0, 1} {
		var b memo.Builder
		for range others {
			addReport(&b, "fine", 0)
		}
		hen, egg := b.Group(memo.Group{Key: "hen"}), b.Group(memo.Group{Key: "egg"})
		b.Add(memo.Candidate{Group: hen, Op: "hatch", Inputs: []memo.Input{{Group: egg}}})
		b.Add(memo.Candidate{Group: egg, Op: "lay", Inputs: []memo.Input{{Group: hen}}})
		b.AddQuery(memo.Query{Name: "first", Root: hen})
		requireConflict(t, &b, `query "first" has no plan: every way to compute it needs an input that nothing can supply`)
	}
}

func TestAQueryThatNoCandidateSuitsIsToldWhy(t *testing.T) {
	sorted := memo.Properties{Tags: []string{"sorted"}}
	for want, c := range map[string]memo.Candidate{
		"delivers {sorted}":            {},
		"runs at query time":           {Properties: sorted, Placement: memo.Placement{Timing: memo.IngestionTime}},
		"is aligned with its schedule": {Properties: sorted, Alignment: time.Minute},
	} {
		var b memo.Builder
		b.Group(memo.Group{Key: "g"})
		b.Add(c)
		b.AddQuery(memo.Query{Require: memo.Requirement{Tags: sorted.Tags}, Schedule: memo.Schedule{Interval: time.Second}})
		requireConflict(t, &b, `query "#0" has no plan: no suitable candidate of group "g" `+want)
	}
}

func TestALargeConflictHasAShortMessage(t *testing.T) {
	var c Conflict
	for i := range 1000 {
		c.Demands = append(c.Demands, Demand{Description: fmt.Sprint(i)})
	}
	require.EqualError(t, &c, "infeasible: 0; 1; 2; 3; 4; 5; 6; 7; 8; 990 more; 999")
}

func TestTheBuiltinSolverMeetsABudgetOrShowsThatNoneCan(t *testing.T) {
	var b memo.Builder
	for i := range 10 {
		// Each result needs one of two views: a small one, or a cheap one.
		result := b.Group(memo.Group{Key: fmt.Sprint("result ", i)})
		for _, view := range []struct{ cost, bytes float64 }{{float64(2 + i), 1}, {1, 3}} {
			g := b.Group(memo.Group{Key: fmt.Sprint("view ", i, view)})
			b.Add(memo.Candidate{Group: g, Cost: view.cost, Placement: kept, Storage: memo.Storage{BytesPerSecond: view.bytes}})
			b.Add(memo.Candidate{Group: result, Inputs: []memo.Input{{Group: g, Keep: time.Second}}})
		}
		b.AddQuery(memo.Query{Root: result})
	}
	within := func(budget float64) Result {
		b.LimitHeldBytes(budget)
		m, err := b.Freeze()
		require.NoError(t, err)
		r, _ := Select(t.Context(), m, Options{Solver: Builtin})
		return r
	}
	// There is room for the three cheap views that save most.
	require.Equal(t, Optimal, within(16).Status)
	require.InDelta(t, 3+2+3+4+5+6+7+8, within(16).Cost, 1e-9)
	require.Equal(t, Infeasible, within(9).Status)
}
