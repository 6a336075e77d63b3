package verify_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/verify"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
	"github.com/planselect/planselect/selection"
)

var (
	seeds     = flag.Uint64("seeds", 40, "random workloads to check")
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first")
)

// dice fills templates. A workload draws few choices for each hole, so that its
// queries overlap.
type dice struct {
	*rand.Rand
	holes map[string][]string
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

var grammar = []struct {
	hole    string
	drawn   int
	choices []string
}{
	{"<metric>", 2, []string{"m", "m", "m", "m", "m", "other", "native"}},
	{"<matchers>", 3, []string{"", "", `{job="a"}`, `{job="b"}`, `{job!="a"}`, `{job="a",zone="x"}`, `{code=~"5.."}`, `{zone=""}`, `{code!="500",code=~"5.*"}`}},
	{"<selector>", 3, []string{"<metric><matchers>", "<metric><matchers>", "<metric><matchers>", "<metric><matchers>", "<metric><matchers>", `{__name__=~"m|other"}`}},
	{"<range>", 2, []string{"[1m]", "[100s]", "[5m]", "[7m]", "[1h]", "[5h]"}},
	{"<shift>", 2, []string{"", "", "", "", "", "", " offset 90s", " offset 1h", " offset -2m", " @ end()", " @ start()", " @ 1735689000"}},
	{"<function>", 2, []string{
		"rate(", "rate(", "increase(", "delta(", "sum_over_time(", "count_over_time(", "avg_over_time(", "min_over_time(", "max_over_time(",
		"last_over_time(", "present_over_time(", "irate(", "changes(", "absent_over_time(", "quantile_over_time(0.9, ", "quantile_over_time(0.5, ",
	}},
	{"<series>", 2, []string{"<selector><shift>", "<function><selector><range><shift>)", "<function><selector><range><shift>)"}},
	{"<by>", 4, []string{"", "by (job)", "by (zone)", "by (job, zone)", "by (code, job)", "without (instance)", "without (instance, job)", "by (__name__)"}},
	{"<aggregation>", 2, []string{"sum", "sum", "min", "max", "count", "avg", "group", "stddev"}},
	{"<k>", 3, []string{"1", "2", "3", "5"}},
	{"<vector>", 3, []string{
		"<series>", "<series>", "<aggregation> <by> (<series>)", "<aggregation> <by> (<series>)", "<aggregation> <by> (<series>)",
		"topk <by> (<k>, <series>)", "bottomk(<k>, <series>)", "topk(<k>, sum by (instance) (<series>))",
		"count(count by (instance) (<series>))", "quantile <by> (0.9, <series>)", "timestamp(<series>)", "absent(<series>)",
	}},
	{"<query>", 4, []string{
		"<vector>", "<vector>", "<vector>", "<vector>", "<vector>", "<vector>", "<aggregation> <by> (<vector>)", "-<vector>",
		"<vector> / <vector>", "<vector> * scalar(<vector>)", "<vector> > 1", "<vector> or <vector>", "<vector> unless on (job) <vector>",
		"<function>(<vector>)[10m:2m]<shift>)", "timestamp(<vector>)", "sort_desc(<vector>)", `label_replace(<vector>, "job", "$1", "zone", "(.+)")`,
	}},
}

func (d dice) fill(template string) string {
	for {
		from := strings.Index(template, "<")
		if from < 0 {
			return template
		}
		hole := template[from : from+strings.Index(template[from:], ">")+1]
		template = strings.Replace(template, hole, pick(d, d.holes[hole]...), 1)
	}
}

func randomWorkload(seed uint64) promql.Workload {
	d := dice{rand.New(rand.NewPCG(seed, 0)), map[string][]string{}}
	for _, rule := range grammar {
		for range rule.drawn {
			d.holes[rule.hole] = append(d.holes[rule.hole], pick(d, rule.choices...))
		}
	}
	w := promql.Workload{
		Metrics: map[string]promql.Metric{"native": {NativeHistograms: true}, "m": {
			Series: pick(d, 100, 50_000), SampleInterval: pick(d, 5*time.Second, 15*time.Second), NonNegative: d.IntN(3) > 0,
			Labels: pick(d, nil, map[string]int{"job": 2, "zone": 3, "code": 4, "instance": 100}),
			Blocks: pick(d, promql.Blocks{}, promql.Blocks{}, promql.Blocks{Count: 9}, promql.Blocks{Sizes: []int64{1, 9, 4, 4, 2, 7}}),
		}},
		Deployment: pick(d, promql.Deployment{}, promql.Deployment{MemoryOnly: true}, promql.Deployment{NoRaw: true},
			promql.Deployment{NoIngestion: true}, promql.Deployment{NoIngestion: true, ResultsRetained: true},
			promql.Deployment{ResultsRetained: true, ManyLevels: true}),
	}
	usual := promql.Schedule{Interval: time.Minute}
	other := pick(d, usual, promql.Schedule{Interval: 40 * time.Second, Phase: 7 * time.Second},
		promql.Schedule{Interval: 5 * time.Minute, Step: 90 * time.Second, Span: 30 * time.Minute})
	metric := pick(d, memo.Exact, memo.RelativeError)
	for i := range 3 + d.IntN(5) {
		w.Queries = append(w.Queries, promql.Query{
			Name: fmt.Sprint("q", i), Expr: d.fill("<query>"), Schedule: pick(d, usual, other),
			Accuracy: memo.Accuracy{Metric: metric, Epsilon: pick(d, 0, 0.02, 0.2), Delta: 0.01},
		})
	}
	// Two rankings of one input would seldom be drawn.
	if d.IntN(6) == 0 {
		ranking := d.fill(pick(d, "topk", "bottomk") + " <by> (%d, <series>)")
		for _, k := range []int{1, 3} {
			w.Queries = append(w.Queries, promql.Query{Expr: fmt.Sprintf(ranking, k), Name: fmt.Sprint("top", k)})
		}
	}
	return w
}

// TestRandomWorkloadsAgreeWithPrometheus checks the cheapest plan of each, and
// one for each sharing rule that it offers.
func TestRandomWorkloadsAgreeWithPrometheus(t *testing.T) {
	unused := map[string]bool{}
	for _, op := range []promql.Operator{
		promql.Source{}, promql.Buffer{}, promql.Scan{}, promql.Project{}, promql.Slice{}, promql.Filter{},
		promql.Evaluate{}, promql.Verbatim{}, promql.Subquery{}, promql.Summarize{}, promql.Collect{}, promql.Tumble{},
		promql.Merge{}, promql.Stitch{}, promql.Finalize{}, promql.Regroup{}, promql.Limit{},
		promql.Retain{}, promql.Recall{},
	} {
		unused[fmt.Sprintf("%T", op)] = true
	}
	for _, kind := range []memo.ContextKind{memo.QueryContext, memo.SharedContext, memo.KeptContext, memo.IngestionContext} {
		unused[kind.String()] = true
	}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		w := randomWorkload(seed)
		p, err := promql.Build(t.Context(), w)
		require.NoError(t, err, "seed %d", seed)
		require.Empty(t, p.Skipped, "seed %d", seed)
		for _, plan := range plansOf(t, w, p) {
			report, err := verify.Check(t.Context(), w, p, plan, verify.Options{Seed: seed, Series: 4})
			require.NoError(t, err, "seed %d", seed)
			for _, m := range report.Mismatches {
				t.Errorf("seed %d, rules %v: %s: %s", seed, report.Rules, m.Expr, m.Reason)
			}
			for _, run := range plan.Runs {
				delete(unused, fmt.Sprintf("%T", p.Payload(run.Candidate).Operator))
				delete(unused, run.Context.Kind.String())
			}
		}
	}
	require.Empty(t, unused, "in no plan")
}

// plansOf returns the different plans that favouring each rule gives.
func plansOf(t *testing.T, w promql.Workload, p *promql.Problem) (plans []memo.Plan) {
	seen := map[string]bool{}
	for _, rule := range append(promql.Rules(), "") {
		plan, err := verify.Plan(t.Context(), p, rule, selection.Options{Solver: selection.Builtin})
		if _, infeasible := errors.AsType[*selection.Conflict](err); infeasible && w.Deployment.NoRaw {
			return nil
		}
		require.NoError(t, err)
		if key := fmt.Sprint(plan); !seen[key] {
			seen[key], plans = true, append(plans, plan)
		}
	}
	return plans
}
