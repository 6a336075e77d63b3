package promql_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

const (
	p90      = "quantile_over_time(0.9, m[1h])"
	p50      = "quantile_over_time(0.5, m[1h])"
	users    = "count(count by (user) (m))"
	heaviest = "topk(5, sum by (user) (m))"
)

func finalizerFamilies(p *promql.Problem) []promql.Family {
	return set(offers[promql.Finalize](p), func(o offer[promql.Finalize]) promql.Family { return o.op.Family })
}

// estimatedSizes returns the sizes that the estimates of a problem ask for.
func estimatedSizes(p *promql.Problem) []promql.Size {
	var sizes []promql.Size
	for _, o := range offers[promql.Finalize](p) {
		if len(o.Guarantees) > 0 {
			sizes = append(sizes, o.op.Size)
		}
	}
	return sizes
}

func TestEachFunctionReadsItsFamily(t *testing.T) {
	for expr, want := range map[string][]promql.Family{
		"sum_over_time(m[5m]) + count_over_time(m[5m]) + avg_over_time(m[5m])": {promql.Sum},
		"rate(m[5m]) + increase(m[5m]) + delta(m[5m])":                         {promql.Counter},
		"min_over_time(m[5m])": {promql.Min},
		"max_over_time(m[5m])": {promql.Max},
		p90:                    {promql.Sort, promql.KLL},
		"quantile(0.9, m)":     {promql.Sort, promql.KLL},
		users:                  {promql.HashSet, promql.HyperLogLog},
		heaviest:               {promql.CountMin},

		"topk by (job) (5, count by (job, user) (signed))": {promql.CountMin},
		"topk(5, sum by (user) (signed))":                  nil,
		"bottomk(5, sum by (user) (m))":                    nil,
		"topk(5, m)":                                       nil,
		"count(count without (user) (m))":                  nil,
		"count by (job) (count by (user) (m))":             nil,
		"quantile_over_time(1.5, m[5m])":                   nil,
		"irate(m[5m])":                                     nil,
	} {
		p := build(t, within(memo.Exact, 0.05, workload(expr)))
		assert.ElementsMatch(t, want, finalizerFamilies(p), expr)
		assert.Len(t, groupNames(p, promql.KindState), len(want), expr)
	}
}

func TestSizesFollowThePublishedBounds(t *testing.T) {
	for _, c := range []struct {
		expr   string
		series int
		target memo.Accuracy
		want   []promql.Size
	}{
		{p90, 1, memo.Accuracy{Epsilon: 0.01, Delta: 0.01}, []promql.Size{{K: 269}}},
		{p90, 100, memo.Accuracy{Epsilon: 0.01, Delta: 0.01}, []promql.Size{{K: 412}}},
		{p90, 1, memo.Accuracy{Epsilon: 0.05, Delta: 0.01}, []promql.Size{{K: 52}}},
		{p90, 100, memo.Accuracy{Epsilon: 0.05, Delta: 0.01}, []promql.Size{{K: 80}}},
		// 2.576 × 1.04 / √m is at most 1 − 1/1.05 from m = 3,165.
		{users, 100, memo.Accuracy{Epsilon: 0.05, Delta: 0.01}, []promql.Size{{Registers: 4096}}},
		// ⌈e / 0.01⌉ by ⌈ln(500 / 0.01)⌉, for 500 users.
		{heaviest, 1000, memo.Accuracy{Epsilon: 0.01, Delta: 0.01}, []promql.Size{{Width: 272, Depth: 11, Heap: 5}}},

		{p90, 1, memo.Accuracy{Epsilon: 1e-9, Delta: 0.01}, nil},
		{p90, 1, memo.Accuracy{Epsilon: 0.01}, nil},
		{users, 1, memo.Accuracy{Epsilon: 0.05}, nil},
		{heaviest, 1, memo.Accuracy{Epsilon: 0.05}, nil},
	} {
		w := workload(c.expr)
		metric := w.Metrics["m"]
		metric.Series, w.Queries[0].Accuracy = c.series, c.target
		w.Metrics["m"] = metric
		assert.Equal(t, c.want, estimatedSizes(build(t, w)), "%+v", c)
	}
}

func TestAQuotientOfTwoSketchesGivesEachHalfTheBudget(t *testing.T) {
	p := build(t, within(memo.RelativeError, 0.1, workload("quantile_over_time(0.9, m[1d]) / quantile_over_time(0.9, m[1d] offset 1d)")))
	result := solve(t, p)
	estimates := chosen[promql.Finalize](p, result.Plan)
	require.Len(t, estimates, 2)
	for _, e := range estimates {
		assert.Equal(t, promql.DDSketch, e.Family)
		assert.InEpsilon(t, 1-1/math.Sqrt(1.1), e.Size.Alpha, 1e-9)
	}
	assert.InEpsilon(t, 0.1, result.Breakdown.Queries[0].Accuracy.Epsilon, 1e-9)
}

func TestErrorsPassOnlyWhereTheyCannotGrow(t *testing.T) {
	for _, c := range []struct {
		metric memo.ErrorMetric
		passes bool
		exprs  []string
	}{
		{memo.RankError, true, []string{p90, "sort(" + p90 + ")", `label_replace(` + p90 + `, "a", "b", "", "")`}},
		{memo.RankError, false, []string{"max(" + p90 + ")", p90 + " * 2", "-" + p90, p90 + " > 1"}},
		{memo.RelativeError, true, []string{"max(" + p90 + ")", "sum(" + p90 + ")", p90 + " + 1", "signed * " + p90, "1 / " + users}},
		{memo.RelativeError, false, []string{
			p90 + " - " + p50, p90 + " + -1", p90 + " + signed", p90 + " + fill (-1) m", p90 + " > 1", p90 + " > bool 1", p90 + " or m",
			"m and " + p90, "topk(1, " + p90 + ")", `count_values("v", ` + p90 + ")", p90 + " ^ 2", "quantile_over_time(0.9, signed[1h])",
		}},
		{memo.AbsoluteError, true, []string{heaviest, "sort_desc(" + heaviest + ")"}},
		{memo.AbsoluteError, false, []string{"m * on (user) group_left topk by (user) (1, sum by (user, job) (m))", "sum(" + heaviest + ")"}},
	} {
		for _, expr := range c.exprs {
			sizes := estimatedSizes(build(t, within(c.metric, 0.05, workload(expr))))
			assert.Equal(t, c.passes, len(sizes) > 0, "%v error in %s", c.metric, expr)
		}
	}
}

func TestAnEstimateMadeForOneQueryStaysOutOfAnothersComparison(t *testing.T) {
	const day = "quantile_over_time(0.9, m[1d])"
	w := every(within(memo.RankError, 0.05, workload(day, day+" > 1", day)), time.Minute, time.Hour)
	w.Queries[2].Accuracy = memo.Accuracy{}
	outcomes := solve(t, build(t, w)).Breakdown.Queries
	assert.Equal(t, []memo.ErrorMetric{memo.RankError, memo.Exact, memo.Exact},
		[]memo.ErrorMetric{outcomes[0].Accuracy.Metric, outcomes[1].Accuracy.Metric, outcomes[2].Accuracy.Metric})
}

func TestOnlyTheEnginesSketchesAreOffered(t *testing.T) {
	families := func(sketches []promql.Family) []promql.Family {
		return finalizerFamilies(build(t, deployed(promql.Deployment{Sketches: sketches}, within(memo.Exact, 0.05, workload(p90, users)))))
	}
	assert.ElementsMatch(t, []promql.Family{promql.Sort, promql.HashSet, promql.KLL, promql.HyperLogLog}, families(nil))
	assert.ElementsMatch(t, []promql.Family{promql.Sort, promql.HashSet, promql.KLL}, families([]promql.Family{promql.KLL}))
	assert.ElementsMatch(t, []promql.Family{promql.Sort, promql.HashSet}, families([]promql.Family{}))
}

func TestCountMinSizesAreClosedUnderTheLargestOfEachParameter(t *testing.T) {
	w := within(memo.AbsoluteError, 0.01, workload(heaviest, "topk(50, sum by (user) (m))"))
	w.Queries[1].Accuracy.Epsilon = 0.1
	assert.ElementsMatch(t,
		[]promql.Size{{Width: 272, Depth: 11, Heap: 5}, {Width: 28, Depth: 11, Heap: 50}, {Width: 272, Depth: 11, Heap: 50}},
		set(offers[promql.Collect](build(t, w)), func(o offer[promql.Collect]) promql.Size { return o.op.Size }))
}

func TestAMergePaysMoreToReadALargerSketch(t *testing.T) {
	w := deployed(promql.Deployment{MemoryOnly: true}, every(twoQuantiles(), 30*time.Minute))
	p := build(t, without(w, promql.TwoLevelWindows))
	var read []float64
	for id := range memo.CandidateID(p.Memo.NumCandidates()) {
		// Only the merge for the looser target can read both chains.
		if _, ok := p.Payload(id).Operator.(promql.Merge); ok && len(read) == 0 && len(candidates.Producers(p.Memo, id, 0)) == 2 {
			for _, chain := range candidates.Producers(p.Memo, id, 0) {
				cost, _ := p.Memo.Candidate(id).Inputs[0].Read(p.Memo.Candidate(chain))
				read = append(read, cost)
			}
		}
	}
	require.Len(t, read, 2)
	assert.Greater(t, read[0], read[1])
}
