package input

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

func TestTheVersion1WorkloadIsReadInFull(t *testing.T) {
	assert.Equal(t, &promql.Workload{
		Defaults: promql.Defaults{Interval: 30 * time.Second, Series: 2000, SampleInterval: 10 * time.Second},
		Deployment: promql.Deployment{
			NoIngestion: true, NoRaw: true, ResultsRetained: true, MemoryOnly: true, Sketches: []promql.Family{promql.KLL}, MaxHeldBytes: 2 << 30,
			FanOut: promql.FanOutLimits{MaxReads: 8, MaxMerges: 16, HopCost: 0.25, HopLatency: time.Millisecond},
		},
		Widths:   promql.AllDivisors,
		Disabled: []promql.Rule{promql.RollUp},
		Prices:   &costs.Prices{CPUOp: 2e-6, ScannedByte: 3e-7, MemoryByteSecond: 4e-7, DiskByteSecond: 5e-9},
		Metrics: map[string]promql.Metric{
			"checkout_seconds": {
				Series: 120, SampleInterval: time.Second, NonNegative: true, Labels: map[string]int{"job": 10, "region": 4}, Blocks: promql.Blocks{Count: 12},
			},
			"basket_bytes": {NativeHistograms: true, Blocks: promql.Blocks{Sizes: []int64{1000, 2048}}},
		},
		Queries: []promql.Query{{
			Name: "p99", Source: "testdata/workload-v1.yaml:41", Expr: "quantile_over_time(0.99, checkout_seconds[5m])", Record: "checkout:p99",
			Schedule:   promql.Schedule{Interval: 10 * time.Second, Phase: 2 * time.Second, Step: time.Minute, Span: time.Hour},
			Accuracy:   memo.Accuracy{Metric: memo.RankError, Epsilon: 0.01, Delta: 0.001},
			MaxLatency: 50 * time.Millisecond,
		}},
	}, load(t, "testdata/workload-v1.yaml").Workload)
}

func TestWhatAWorkloadLeavesOutHasItsDefault(t *testing.T) {
	in, err := loadText(t, `{"version": 1, "defaults": null, "prices": {"cpu_op": 0}, "deployment": {"sketches": []},
		"queries": [{"expr": "a", "accuracy": {"epsilon": 0.1}}, {"expr": "b", "record": "r", "accuracy": {"epsilon": 0}}]}`)
	require.NoError(t, err)
	prices := costs.DefaultPrices()
	prices.CPUOp = 0
	assert.Equal(t, &promql.Workload{Prices: &prices, Deployment: promql.Deployment{Sketches: []promql.Family{}}, Queries: []promql.Query{
		{Name: "query-1", Source: "stdin:2", Expr: "a", Accuracy: memo.Accuracy{Epsilon: 0.1, Delta: 0.01}},
		{Name: "r", Source: "stdin:2", Expr: "b", Record: "r"},
	}}, in.Workload)
}

func TestNumbersAreDecimalHoweverTheyAreSpelled(t *testing.T) {
	for _, spelling := range []string{"1000", "01000", "1_000", "1e3", "1000.0", `"1000"`, "+1000"} {
		in, err := loadText(t, "version: 1\nqueries: [{expr: up}]\ndefaults:\n  series: "+spelling)
		require.NoError(t, err)
		assert.Equal(t, 1000, in.Workload.Defaults.Series, spelling)
	}
}

func TestABadWorkloadGetsItsLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"querys: []":                                    `unknown key "querys"; did you mean "queries"?`,
		"queries: [{expr: up, latency: 1s}]":            `unknown key "latency" in queries[0]; did you mean "max_latency"?`,
		"sharing: {rollup: false}":                      `unknown key "rollup" in sharing; did you mean "roll-up"?`,
		"metrics: {m: {Series: 1}}":                     `unknown key "Series" in metrics.m; did you mean "series"?`,
		"metrics: {m: {}, m: {}}":                       `the key "m" is already on line 2`,
		"metrics: [m]":                                  "metrics is a list, but must be a mapping",
		"metrics: {m: {series: 1.5}}":                   `metrics.m.series is "1.5", but must be a whole number from 1`,
		"metrics: {m: {series: '1,000'}}":               `metrics.m.series is "1,000", but must be a whole number`,
		"metrics: {m: {labels: {job: 0}}}":              `metrics.m.labels.job is "0", but must be a whole number from 1`,
		"metrics: {m: {blocks: 100001}}":                `metrics.m.blocks is "100001", but must be a whole number from 0 to 100000`,
		"metrics: {m: {blocks: ['1,5MB']}}":             `metrics.m.blocks[0] is "1,5MB", but must be a size`,
		"prices: {cpu_op: NaN}":                         `prices.cpu_op is "NaN", but must be a number from 0`,
		"prices: {cpu_op: .inf}":                        `prices.cpu_op is ".inf", but must be a number from 0`,
		"prices: {cpu_op: -1}":                          `prices.cpu_op is "-1", but must be a number from 0`,
		"prices: {cpu_op: 2e12}":                        `prices.cpu_op is "2e12", but must be a number from 0 to 1e+12`,
		"widths: some":                                  `widths is "some", but must be one of useful, all-divisors`,
		"deployment: {ingestion: maybe}":                `deployment.ingestion is "maybe", but must be true or false`,
		"defaults: {interval: 60}":                      `defaults.interval is "60", but must be a duration with its unit`,
		"defaults: {interval: 0s}":                      `defaults.interval is "0s", but must be more than 0`,
		"defaults: {interval: 1500us}":                  `defaults.interval is "1500us", but must be a whole number of milliseconds`,
		"defaults: {interval: 21y}":                     `defaults.interval is "21y", but must be at most 20 years`,
		"queries: [{name: q}]":                          "queries[0] has no expr",
		"queries: [{expr: {job='a'}}]":                  "queries[0].expr is a mapping, but must be a string; quote",
		"queries: [{expr: up, step: 1m}]":               "queries[0] has only one of step and span",
		"queries: [{expr: up, accuracy: {epsilon: 5}}]": `queries[0].accuracy.epsilon is "5", but must be a number from 0 to below 1`,
		"queries: [{expr: up, accuracy: {delta: 0.1}}]": "queries[0].accuracy needs an epsilon",
		"overrides: [{max_latency: 1s}]":                "overrides[0] needs a match",
	} {
		_, err := loadText(t, "version: 1\n"+text)
		assert.ErrorContains(t, err, "stdin:2: "+want)
	}
	_, err := loadText(t, "queries: [{expr: up}]")
	assert.EqualError(t, err, `stdin:1: a workload file needs "version: 2"`)
}

// Otherwise the user would get the planner's error, which has no line.
func TestThePlannerTakesTheGreatestValuesThatAWorkloadFileDoes(t *testing.T) {
	in, err := loadText(t, `version: 1
defaults: {interval: 20y, series: 1e12, sample_interval: 20y}
deployment: {max_held_bytes: 8PiB, fanout: {hop_cost: 1e12, hop_latency: 20y}}
prices: {cpu_op: 1e12}
metrics: {other: {blocks: 100000}}
queries: [{expr: up, phase: 20y, max_latency: 20y}]`)
	require.NoError(t, err)
	_, err = promql.Build(t.Context(), *in.Workload)
	assert.NoError(t, err)
}

func TestSettingsDoNotDependOnTheOrderOfFiles(t *testing.T) {
	tree{
		"w.yaml":     "version: 1\nmetrics: {m: {series: 1, non_negative: true, labels: {a: 2}}}\nqueries: [{expr: m}]",
		"stats.yaml": "version: 1\nmetrics: {m: {series: 7, labels: {b: 3}}}",
		"other.yaml": "version: 1\nmetrics: {m: {series: 8}}",
	}.enter(t)
	for _, paths := range [][]string{{"w.yaml", "stats.yaml"}, {"stats.yaml", "w.yaml"}} {
		in := load(t, paths...)
		assert.Equal(t, promql.Metric{Series: 7, NonNegative: true, Labels: map[string]int{"a": 2, "b": 3}}, in.Workload.Metrics["m"])
		assert.Equal(t, []Remark{{"w.yaml:2", "metrics.m.series is replaced by its value at stats.yaml:2"}}, in.Notes)
	}
	_, err := Load(t.Context(), []string{"w.yaml", "stats.yaml", "other.yaml"}, nil)
	assert.EqualError(t, err, "other.yaml:2: metrics.m.series has another value at stats.yaml:2")
}

func TestAFilePrevailsOverAFixture(t *testing.T) {
	tree{"stats.yaml": "version: 1\nmetrics: {m: {series: 7}}"}.enter(t)
	w := load(t, "stats.yaml", "fixture:A", "fixture:D").Workload
	assert.Len(t, w.Queries, 3)
	assert.Equal(t, 7, w.Metrics["m"].Series)
	assert.Equal(t, time.Second, w.Metrics["m"].SampleInterval)
}

func TestOverridesApplyInOrderToTheRulesAndPanelsThatMatch(t *testing.T) {
	tree{"d.json": board, "r.yaml": rule("A.1") + "---\n" + rule("A.1") + "---\n" + rule("AB1"), "w.yaml": `version: 1
queries: [{name: own, expr: up}]
overrides:
  - {match: "*", accuracy: {epsilon: 0.1}, view_interval: 1h}
  - {match: "A.?", max_latency: 1s}
  - {match: "A.1#2", accuracy: {epsilon: 0}}
  - {match: A, max_latency: 2s}`}.enter(t)
	type requirements struct {
		epsilon           float64
		latency, interval time.Duration
	}
	in, got := load(t, "."), map[string]requirements{}
	for _, q := range in.Workload.Queries {
		got[q.Name] = requirements{q.Accuracy.Epsilon, q.MaxLatency, q.Schedule.Interval}
	}
	assert.Equal(t, map[string]requirements{
		"D/P": {0.1, 0, time.Hour}, "A.1": {0.1, time.Second, 0}, "A.1#2": {0, time.Second, 0}, "AB1": {0.1, 0, 0}, "own": {},
	}, got)
	assert.Equal(t, []Remark{{"w.yaml:7", `the pattern "A" matches no rule or panel`}}, in.Notes)
}
