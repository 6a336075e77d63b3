package memo_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

// solve returns a labelled plan, which is empty if there is none.
func solve(t *testing.T, m *memo.Memo) (memo.Plan, float64) {
	result, err := selection.Select(t.Context(), m, selection.Options{Solver: selection.Builtin})
	if err != nil {
		return memo.Plan{}, 0
	}
	return m.Label(result.Plan), result.Cost
}

func TestAPlanCostsTheSameInAReorderedMemoOnceItIsCarried(t *testing.T) {
	refused := 0
	for seed := range uint64(400) {
		m, err := memotest.Random(seed)
		require.NoError(t, err)
		plan, cost := solve(t, m)
		if plan.Runs == nil {
			continue
		}
		reordered, err := memotest.Shuffled(m, seed, nil)
		require.NoError(t, err)
		if priced, err := costs.PlanCost(reordered, plan); err != nil {
			refused++
		} else {
			require.InDelta(t, cost, priced.Total, 1e-12*cost, "seed %d: priced by position", seed)
		}
		carried, err := reordered.Carry(plan)
		require.NoError(t, err)
		priced, err := costs.PlanCost(reordered, carried)
		require.NoError(t, err, "seed %d", seed)
		require.InDelta(t, cost, priced.Total, 1e-12*cost, "seed %d", seed)
	}
	require.Greater(t, refused, 100)
}

func TestTiesBreakByKeyAndNotByTheOrderOfAdding(t *testing.T) {
	sameCost := func(c *memo.Candidate) bool {
		c.Cost = 1
		return true
	}
	for name, generate := range map[string]func(uint64) (*memo.Memo, error){
		"random":   memotest.Random,
		"one join": memotest.Joins{Tables: 4, SortOrders: 1, Queries: 1}.Memo,
		"tangle":   memotest.Tangle,
		"knot":     func(seed uint64) (*memo.Memo, error) { return memotest.Knot(seed, 5) },
	} {
		for seed := range uint64(15) {
			m, err := generate(seed)
			require.NoError(t, err)
			var plans [2]string
			for i := range plans {
				shuffled, err := memotest.Shuffled(m, uint64(i), sameCost)
				require.NoError(t, err)
				plan, _ := solve(t, shuffled)
				plans[i] = shuffled.String() + shuffled.FormatPlan(plan)
			}
			require.Equal(t, plans[0], plans[1], "%s, seed %d", name, seed)
		}
	}
}

// reports returns a memo whose queries each sum one table. All tables but noScan
// have a cheap scan.
func reports(t *testing.T, every time.Duration, noScan string, names ...string) *memo.Memo {
	var b memo.Builder
	for _, name := range names {
		table, sum := b.Group(memo.Group{Key: name}), b.Group(memo.Group{Key: "sum " + name})
		b.Add(memo.Candidate{Group: table, Op: "remote scan", Cost: 100})
		if name != noScan {
			b.Add(memo.Candidate{Group: table, Op: "scan", Cost: 5})
		}
		b.Add(memo.Candidate{Group: sum, Op: "sum", Inputs: reads(table)})
		b.AddQuery(memo.Query{Root: sum, Schedule: memo.Schedule{Interval: every}})
	}
	return freeze(t, &b)
}

func TestWhatNoLongerFitsIsLeftOut(t *testing.T) {
	old, _ := solve(t, reports(t, time.Second, "", "a", "b", "c"))
	m := reports(t, time.Minute, "b", "new", "c", "b")
	carried, err := m.Carry(old)
	require.NoError(t, err)
	require.Equal(t, `plan: 2 runs
├─ query #0
│  └─ (no run)
├─ query #1
│  └─ sum: sum c cost=0
│     └─ scan: c cost=5
└─ query #2
   └─ (no run)
`, m.FormatPlan(carried))
	require.Equal(t, m.QueryContext(1), carried.Runs[0].Context)

	forbidding, err := m.WithForbidden(carried.Runs[0].Candidate)
	require.NoError(t, err)
	carried, err = forbidding.Carry(old)
	require.NoError(t, err)
	require.Empty(t, carried.Runs)
}

func TestAPlanThatCannotBeCarriedIsAnError(t *testing.T) {
	m := reports(t, 0, "", "a")
	for want, spoil := range map[string]func(*memo.Plan){
		"it is empty":               func(p *memo.Plan) { *p = memo.Plan{} },
		"run 0 has no key":          func(p *memo.Plan) { p.Runs[0].Key = "" },
		"is not listed before it":   func(p *memo.Plan) { p.Runs[1].Inputs[0] = 1 },
		"names 0 queries and has 1": func(p *memo.Plan) { p.Queries = nil },
		"has the unknown run 2":     func(p *memo.Plan) { p.Roots[0] = 2 },
		"it is of another problem":  func(p *memo.Plan) { *p, _ = solve(t, reports(t, 0, "", "b")) },
	} {
		plan, _ := solve(t, m)
		spoil(&plan)
		_, err := m.Carry(plan)
		require.ErrorContains(t, err, want)
	}
}
