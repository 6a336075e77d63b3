package promql_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/fanout"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

// longestKeep returns how long the optimum keeps anything.
func longestKeep(t *testing.T, w promql.Workload) time.Duration {
	t.Helper()
	var longest time.Duration
	for _, run := range solve(t, build(t, w)).Breakdown.Runs {
		longest = max(longest, run.Keep)
	}
	return longest
}

func TestDataIsKeptAsFarBackAsItIsRead(t *testing.T) {
	for expr, want := range map[string]time.Duration{
		"m":                       promql.Lookback,
		"m offset 1h":             time.Hour + promql.Lookback,
		"deriv(m[1h] offset 1d)":  25 * time.Hour,
		"deriv(m[1h] offset -1d)": time.Hour,
		"max_over_time(deriv(m[5m] offset 1m)[1h:1m] offset 2m)": 68 * time.Minute,
	} {
		assert.Equal(t, want, longestKeep(t, workload(expr)), expr)
	}
}

func TestARangeQueryKeepsItsSpan(t *testing.T) {
	w := workload("deriv(m[5m])")
	w.Queries[0].Schedule = promql.Schedule{Step: 30 * time.Second, Span: time.Hour}
	assert.Equal(t, 65*time.Minute, longestKeep(t, w))
}

func TestASubqueryMergesWindowsOfItsOwnStep(t *testing.T) {
	p := build(t, every(workload("max_over_time(rate(m[2m])[1h:1m])"), 7*time.Second))
	merges := chosen[promql.Merge](p, solve(t, p).Plan)
	require.Len(t, merges, 1)
	assert.Equal(t, time.Minute, merges[0].Width)
}

func TestChainsArePlacedWhereTheDeploymentAllows(t *testing.T) {
	type place struct {
		timing memo.Timing
		onDisk bool
	}
	places := func(d promql.Deployment) []place {
		return set(offers[promql.Tumble](build(t, deployed(d, workload("rate(m[1h])")))), func(o offer[promql.Tumble]) place {
			return place{o.Placement.Timing, o.op.OnDisk}
		})
	}
	assert.Equal(t, []place{{memo.IngestionTime, false}, {memo.IngestionTime, true}}, places(promql.Deployment{}))
	assert.Equal(t, []place{{memo.QueryTime, false}}, places(promql.Deployment{NoIngestion: true, ResultsRetained: true, MemoryOnly: true}))
	assert.Empty(t, places(promql.Deployment{NoIngestion: true}))
}

func TestWithoutRawDataStatesComeFromChainsAndTheRestFromBuffers(t *testing.T) {
	p := build(t, deployed(promql.Deployment{NoRaw: true}, workload("rate(m[1d])", `signed{job="a"} > 0`)))
	result := solve(t, p)
	assert.Nil(t, p.Baseline)
	buffers := chosen[promql.Buffer](p, result.Plan)
	require.Len(t, buffers, 1)
	assert.Equal(t, `signed{job="a"}`, buffers[0].Selector.String())
	for i, run := range result.Plan.Runs {
		if _, ok := p.Payload(run.Candidate).Operator.(promql.Source); ok {
			assert.Zero(t, result.Breakdown.Runs[i].HeldBytes)
		}
	}
}

func TestWithoutRawDataAQueryThatNeedsItIsNamed(t *testing.T) {
	for _, expr := range []string{"rate(m[5m] @ 1000)", "m offset -1m", "absent(m @ end())"} {
		assert.ErrorContains(t, conflict(t, deployed(promql.Deployment{NoRaw: true}, workload("rate(m[5m])", expr))), expr)
	}
}

func TestALimitOnHeldBytesRulesOutChains(t *testing.T) {
	w := workload("rate(m[1h])", "deriv(m[1h] offset 1m)")
	p := build(t, w)
	free := solve(t, p)
	require.NotEmpty(t, chosen[promql.Tumble](p, free.Plan))

	w.Deployment.MaxHeldBytes = free.Breakdown.HeldBytes - 1000
	capped := solve(t, build(t, w))
	assert.LessOrEqual(t, capped.Breakdown.HeldBytes, w.Deployment.MaxHeldBytes)
	assert.Greater(t, capped.Cost, free.Cost)
}

func inBlocks(blocks promql.Blocks) promql.Workload {
	w := workload("deriv(m[1h])")
	metric := w.Metrics["m"]
	metric.Blocks = blocks
	w.Metrics["m"] = metric
	return w
}

func TestATighterLatencyBoundBuysAWiderTree(t *testing.T) {
	w := inBlocks(promql.Blocks{Count: 64})
	plan := func() (leaf int, cost float64, latency time.Duration) {
		p := build(t, w)
		result := solve(t, p)
		return chosen[promql.Scan](p, result.Plan)[0].FanOut.Limits.MaxReads, result.Cost, result.Breakdown.Queries[0].Latency
	}
	leaf, cost, latency := plan()
	require.Equal(t, 4, leaf)
	for _, want := range []int{2, 1} {
		w.Queries[0].MaxLatency = latency - 1
		before := cost
		leaf, cost, latency = plan()
		assert.Equal(t, want, leaf)
		assert.Greater(t, cost, before)
		assert.LessOrEqual(t, latency, w.Queries[0].MaxLatency)
	}
	w.Queries[0].MaxLatency = latency - 1
	assert.ErrorContains(t, conflict(t, w), "max_latency")
}

func TestUnevenBlocksOfferAWeightedTreeThatIsFaster(t *testing.T) {
	sizes := slices.Concat(slices.Repeat([]int64{100}, 8), slices.Repeat([]int64{1}, 24))
	latencies := map[fanout.Strategy]time.Duration{}
	for _, o := range offers[promql.Scan](build(t, inBlocks(promql.Blocks{Sizes: sizes}))) {
		if o.op.FanOut.Limits.MaxReads == 4 {
			latencies[o.op.FanOut.Strategy] = o.Latency
		}
	}
	require.Len(t, latencies, 3)
	assert.Less(t, latencies[fanout.Weighted], latencies[fanout.Balanced])
}

func TestEachNodeOfATreePaysForAHop(t *testing.T) {
	cost := func(hop float64) float64 {
		w := inBlocks(promql.Blocks{Count: 6})
		w.Deployment.FanOut = promql.FanOutLimits{MaxReads: 3, HopCost: hop}
		return offers[promql.Scan](build(t, w))[0].Cost
	}
	assert.InEpsilon(t, 3.0, cost(2)-cost(1), 1e-9, "two reads and a merge")
}
