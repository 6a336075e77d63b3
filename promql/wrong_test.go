package promql_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/verify"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
	"github.com/planselect/planselect/selection"
)

// Each test here tempts the rules into a rewrite that gives wrong answers. It
// checks that the memo does not hold it, and that what the memo does hold gives
// Prometheus's answers.

// tempt builds a workload, and runs a plan that favours each rule on offer.
func tempt(t *testing.T, w promql.Workload) *promql.Problem {
	t.Helper()
	// Sparse samples keep the runs quick.
	for name, metric := range w.Metrics {
		metric.SampleInterval = 10 * time.Second
		w.Metrics[name] = metric
	}
	p := build(t, w)
	for _, rule := range append(promql.Rules(), "") {
		if rule != "" && !offersRule(p, rule) {
			continue
		}
		plan, err := verify.Plan(t.Context(), p, rule, selection.Options{Workers: 1})
		require.NoError(t, err)
		report, err := verify.Check(t.Context(), w, p, plan, verify.Options{})
		require.NoError(t, err)
		require.Empty(t, report.Mismatches, "favouring %q", rule)
		require.Positive(t, report.Checked, "favouring %q: %v", rule, report.NotChecked)
	}
	return p
}

// inputKinds returns the kinds of group that some candidates read.
func inputKinds[T promql.Operator](p *promql.Problem) []string {
	var inputs []memo.Input
	for _, o := range offers[T](p) {
		inputs = append(inputs, o.Inputs...)
	}
	return set(inputs, func(in memo.Input) string { return p.Memo.Group(in.Group).Kind })
}

func TestARateIsNeverTakenOfASum(t *testing.T) {
	p := tempt(t, workload("sum by (job) (rate(m[5m]))", "sum(rate(m[5m]))", "rate(sum(m)[5m:1m])"))
	assert.Equal(t, []string{"counter state of m[5m]"}, groupNames(p, promql.KindState))
	assert.Equal(t, []string{promql.KindSource}, inputKinds[promql.Tumble](p))
}

func TestIncreasesAreNeverAddedOverWindows(t *testing.T) {
	p := tempt(t, workload("increase(m[10m])", "increase(m[5m])", "increase(m[5m] offset 5m)"))
	assert.Equal(t, []string{promql.KindChain}, inputKinds[promql.Merge](p))
	assert.Equal(t, []promql.Family{promql.Counter}, set(offers[promql.Merge](p), func(o offer[promql.Merge]) promql.Family { return o.op.Family }))
	assert.Empty(t, offers[promql.Evaluate](p))
}

func TestExtrapolationHappensOnceOverTheWholeRange(t *testing.T) {
	p := tempt(t, workload("rate(m[1h] offset 90s)"))
	finalizers := offers[promql.Finalize](p)
	require.Len(t, finalizers, 1)
	assert.Equal(t, promql.Window{Range: time.Hour, Offset: 90 * time.Second}, finalizers[0].op.Window)
	assert.NotEmpty(t, offers[promql.Stitch](p))
}

func TestMeansRatiosAndCountsAreRegroupedAsSums(t *testing.T) {
	p := tempt(t, workload("avg by (job, region) (m)", "avg by (job) (m)", "count(m)",
		"sum by (job) (m) / count by (job) (signed)", "sum(m) / count(signed)"))
	assert.Equal(t, []string{"sum"}, set(offers[promql.Regroup](p), func(o offer[promql.Regroup]) string { return o.op.Aggregation }))
	for _, o := range offers[promql.Regroup](p) {
		assert.NotRegexp(t, "^avg|/", p.Memo.Group(o.Inputs[0].Group).Name)
	}
}

func TestASampleOnAnEdgeBelongsToOneWindow(t *testing.T) {
	p := tempt(t, every(workload("count_over_time(m[2m])", "sum_over_time(m[30m] offset 30s)"), 20*time.Second))
	for _, o := range offers[promql.Merge](p) {
		assert.Zero(t, o.op.Window.Range%o.op.Width+o.op.Window.Offset%o.op.Width, o.Op)
	}
}

func TestAnInstantSelectorAndARangeNeverServeEachOther(t *testing.T) {
	p := tempt(t, workload("m", "last_over_time(m[5m])"))
	assert.Empty(t, offers[promql.Slice](p))
	assert.Len(t, groupNames(p, promql.KindScan), 2)
}

func TestPinnedAndFutureWindowsAreNotComputedAsSamplesArrive(t *testing.T) {
	p := tempt(t, workload("rate(m[30m] @ end())", "rate(m[30m] @ 1700000000)", "rate(m[30m] offset -5m)",
		"max_over_time(rate(m[5m])[10m:1m] @ start())", "max_over_time(rate(m[5m])[10m:1m] offset -1m)"))
	assert.Empty(t, groupNames(p, promql.KindChain))
}

func TestTimestampAndAbsentReadNoSubstitute(t *testing.T) {
	p := tempt(t, workload(`timestamp(m{job="a"})`, `timestamp(m{job="a"} + 0)`, `absent(m{job="a"})`, `absent_over_time(m{job="a"}[5m])`, "m", "m[10m]"))
	assert.Equal(t, []string{promql.KindSource}, inputKinds[promql.Verbatim](p))
	assert.Len(t, offers[promql.Verbatim](p), 3)
	for _, o := range offers[promql.Verbatim](p) {
		assert.Equal(t, []string{o.Op}, set(p.Memo.Members(o.Group), func(id memo.CandidateID) string { return p.Memo.Candidate(id).Op }))
	}
}

func TestNoStateHoldsTwoMetrics(t *testing.T) {
	p := tempt(t, workload(`rate({__name__=~"m|signed",job="a"}[5m])`, `sum by (job) (rate({__name__=~"m|signed"}[5m]))`,
		`sum(rate({__name__=~"m|signed"}[5m]))`, "rate(m[5m])"))
	assert.Equal(t, []string{"counter state of m[5m]"}, groupNames(p, promql.KindState))
	assert.Empty(t, offers[promql.Regroup](p))
}

func TestASumOfNativeHistogramsIsNeverStaged(t *testing.T) {
	declared := workload("sum by (job) (rate(h[5m]))", "sum(rate(h[5m]))", "rate(h[5m])")
	declared.Metrics["h"] = promql.Metric{NativeHistograms: true}
	inferred := workload("sum by (job) (rate(h[5m]))", "histogram_quantile(0.9, sum(rate(h[5m])))", "rate(h[5m])")
	for _, w := range []promql.Workload{declared, inferred} {
		p := tempt(t, w)
		assert.Empty(t, offers[promql.Regroup](p))
		assert.Empty(t, groupNames(p, promql.KindState))
	}
	classic := workload("sum(rate(h[5m]))", "histogram_quantile(0.9, sum by (le) (rate(h[5m])))")
	assert.NotEmpty(t, offers[promql.Regroup](build(t, classic)))
}

func TestWithoutAndJoinsSeeEveryLabel(t *testing.T) {
	p := tempt(t, workload("sum without (job) (m)", "sum by (job) (m)", "m / ignoring (job) group_left sum without (job) (m)"))
	for _, o := range offers[promql.Regroup](p) {
		if o.op.Grouping.Without {
			assert.Equal(t, "sum without () (m)", p.Memo.Group(o.Inputs[0].Group).Name)
		}
	}
	for _, o := range offers[promql.Evaluate](p) {
		if o.Op != "sum by (job) ($1)" {
			assert.NotContains(t, p.Memo.Group(o.Inputs[0].Group).Name, "keeping", o.Op)
		}
	}
}

func TestOneMatcherIsNeverTakenToImplyAnother(t *testing.T) {
	p := tempt(t, workload(`m{job=~"a"}`, `m{job=~"a.*"}`, `m{job=""}`, `m{job=~".*"}`, `m{job!="a"}`, `m{job!="a",job!="b"}`, "m"))
	filters := offers[promql.Filter](p)
	require.NotEmpty(t, filters)
	selectors := map[memo.GroupID]promql.Selector{}
	for _, o := range offers[promql.Scan](p) {
		selectors[o.Group] = o.op.Selector
	}
	for _, o := range filters {
		assert.ElementsMatch(t, selectors[o.Group], slices.Concat(selectors[o.Inputs[0].Group], o.op.Matchers), o.Op)
	}
}

func TestARecordedSeriesNeverStandsInForItsExpression(t *testing.T) {
	w := workload("sum by (job) (m)", "job:m > 0", "sum by (job) (m) > 0")
	w.Queries[0].Record = "job:m"
	p := tempt(t, w)
	assert.NotEqual(t, p.Memo.Query(1).Root, p.Memo.Query(2).Root)
	assert.ElementsMatch(t, []string{"source m", "source job:m"}, groupNames(p, promql.KindSource))
}

func TestOperandsKeepTheirPrecedence(t *testing.T) {
	p := tempt(t, workload("m * (1 + 2)", "(-1) ^ (m - m)", "2 - (1 - m)", "-(m + 1)", "m / (signed or m)"))
	ops := set(offers[promql.Evaluate](p), func(o offer[promql.Evaluate]) string { return o.Op })
	assert.Subset(t, ops, []string{"$1 * (1 + 2)", "(-1) ^ $1", "2 - $1", "-$1", "$1 / $2"})
	assert.Subset(t, groupNames(p, promql.KindResult), []string{"2 - (1 - m)", "-(m + 1)", "m / (signed or m)"})
}
