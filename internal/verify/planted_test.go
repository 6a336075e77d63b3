package verify

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/verify/executor"
	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

// tree is a plan written by hand.
type tree struct {
	op     promql.Operator
	inputs []tree
}

func node(op promql.Operator, inputs ...tree) tree { return tree{op, inputs} }

func (n tree) appendTo(p *executor.Program, keep time.Duration) memo.RunID {
	step := executor.Step{Operator: n.op, Keep: keep}
	for _, input := range n.inputs {
		step.Inputs = append(step.Inputs, input.appendTo(p, keep))
	}
	p.Steps = append(p.Steps, step)
	return memo.RunID(len(p.Steps) - 1)
}

var (
	source    = node(promql.Source{})
	allLabels = promql.Grouping{Without: true}
)

func matchers(selector string) promql.Selector {
	parsed, err := memstore.NewParser().ParseMetricSelector(selector)
	if err != nil {
		panic(err)
	}
	return parsed
}

func by(names ...string) promql.Grouping { return promql.Grouping{Labels: names} }

func minutes(n, offset time.Duration) promql.Window {
	return promql.Window{Range: n * time.Minute, Offset: offset * time.Minute}
}

func scan(selector string, w promql.Window) tree {
	return node(promql.Scan{Selector: matchers(selector), Window: w, Labels: allLabels}, source)
}

func instant(selector string) tree { return scan(selector, promql.Window{}) }

func eval(expr string, inputs ...tree) tree {
	return node(promql.Evaluate{Expr: strings.NewReplacer("$0", promql.Placeholder(0), "$1", promql.Placeholder(1)).Replace(expr)}, inputs...)
}

func over(function string, family promql.Family, w promql.Window, in tree) tree {
	return node(promql.Finalize{Function: function, Family: family, Window: w}, node(promql.Summarize{Family: family}, in))
}

func rate(selector string, w promql.Window) tree {
	return over("rate", promql.Counter, w, scan(selector, w))
}

func chained(function, selector string, w promql.Window) tree {
	chain := node(promql.Tumble{Selector: matchers(selector), Family: promql.Counter, Width: time.Minute}, source)
	return node(promql.Finalize{Function: function, Window: w}, node(promql.Merge{Window: w, Width: time.Minute}, chain))
}

func recalled(step time.Duration, w promql.Window, in tree) tree {
	return node(promql.Recall{Window: w}, node(promql.Retain{Step: step}, in))
}

func regroup(aggregation string, g promql.Grouping, in tree) tree {
	return node(promql.Regroup{Aggregation: aggregation, Grouping: g}, in)
}

// outcome returns "agrees", "unchecked", or why a plan is wrong.
func outcome(t *testing.T, expr string, allowed memo.Accuracy, plan tree, keep time.Duration, series int) string {
	parsed, err := memstore.NewParser().ParseExpr(expr)
	require.NoError(t, err)
	q := &query{Query: &memo.Query{Schedule: memo.Schedule{Interval: time.Minute}}, text: expr, tree: parsed, allowed: allowed}
	var program executor.Program
	program.Roots = []memo.RunID{plan.appendTo(&program, keep)}
	w := promql.Workload{Metrics: map[string]promql.Metric{"size": {NonNegative: true}, "native": {NativeHistograms: true}}}
	require.NoError(t, run(t.Context(), w, []*query{q}, program, Options{Series: series}))
	if f, ok := q.mismatch(allowed.Delta); ok {
		return "wrong: " + f.detail
	}
	if q.whyNotChecked() != "" {
		return "unchecked"
	}
	return "agrees"
}

const day = 24 * time.Hour

func TestEachWrongRewriteIsCaughtAndItsRightTwinIsNot(t *testing.T) {
	five, ten, earlier := minutes(5, 0), minutes(10, 0), minutes(5, 5)
	pinned := promql.Window{Range: 5 * time.Minute, Anchor: promql.AtTimestamp, Timestamp: firstRequest.Add(time.Hour).UnixMilli()}
	for _, c := range []struct {
		name, expr   string
		right, wrong tree
	}{
		{"the rate of a sum", `sum(rate(c[10m]))`,
			eval(`sum($0)`, rate("c", ten)),
			over("rate", promql.Counter, ten, node(promql.Subquery{Window: ten, Step: 15 * time.Second}, eval(`sum($0)`, instant("c"))))},
		{"adding increases", `increase(c[10m])`,
			chained("increase", "c", ten),
			eval(`$0 + $1`, chained("increase", "c", five), chained("increase", "c", earlier))},
		{"extrapolating each window", `rate(c[10m])`,
			chained("rate", "c", ten),
			eval(`($0 + $1) / 2`, chained("rate", "c", five), chained("rate", "c", earlier))},
		{"a mean of means", `avg by (job) (m)`,
			eval(`$0 / $1`, regroup("sum", by("job"), eval(`sum by (job, instance) ($0)`, instant("m"))), eval(`count by (job) ($0)`, instant("m"))),
			eval(`avg by (job) ($0)`, eval(`avg by (job, instance) ($0)`, instant("m")))},
		{"a mean of ratios", `sum(a) / sum(b)`,
			eval(`sum($0) / sum($1)`, instant("a"), instant("b")),
			eval(`avg($0 / $1)`, instant("a"), instant("b"))},
		{"a count of counts", `count(m)`,
			regroup("sum", by(), eval(`count by (instance) ($0)`, instant("m"))),
			regroup("count", by(), eval(`count by (instance) ($0)`, instant("m")))},
		{"a range closed on the left", `sum_over_time(m[5m])`,
			over("sum_over_time", promql.Sum, five, scan("m", five)),
			over("sum_over_time", promql.Sum, five, scan("m", promql.Window{Range: 5*time.Minute + time.Millisecond}))},
		{"last_over_time for a selector", `m`,
			instant("m"),
			eval(`last_over_time($0[5m])`, scan("m", five))},
		{"a negative offset from a chain", `rate(c[5m] offset -5m)`,
			rate("c", minutes(5, -5)),
			chained("rate", "c", minutes(5, -5))},
		{"@ from a chain", `rate(c[5m]` + strings.TrimPrefix(pinned.String(), "[5m]") + `)`,
			rate("c", pinned),
			chained("rate", "c", pinned)},
		{"timestamp of a substitute", `timestamp(m)`,
			node(promql.Verbatim{Expr: `timestamp(m)`}, source),
			eval(`timestamp($0)`, instant("m"))},
		{"absent of a substitute", `absent(up{job="api"})`,
			node(promql.Verbatim{Expr: `absent(up{job="api"})`}, source),
			eval(`absent($0)`, instant(`up{job="api"}`))},
		{"states of two metrics", `sum(rate(a[5m])) + sum(rate(b[5m]))`,
			eval(`sum($0) + sum($1)`, rate("a", five), rate("b", five)),
			eval(`sum($0)`, rate(`{__name__=~"a|b"}`, five))},
		{"a staged sum of histograms and floats", `sum by (job) (native{zone=~"a|b"})`,
			eval(`sum by (job) ($0)`, instant(`native{zone=~"a|b"}`)),
			regroup("sum", by("job"), eval(`sum by (job, zone) ($0)`, instant(`native{zone=~"a|b"}`)))},
		{"a state over histograms", `rate(native[5m])`,
			eval(`rate($0[5m])`, scan("native", five)),
			chained("rate", "native", five)},
		{"without on a projection", `sum without (code) (m{job="a"})`,
			eval(`sum without (code) ($0)`, instant(`m{job="a"}`)),
			eval(`sum without (code) ($0)`, node(promql.Project{Labels: by("code", "job")}, instant(`m{job="a"}`)))},
		{"an extra label before a join", `sum by (job) (a) / sum by (job) (b)`,
			eval(`$0 / sum by (job) ($1)`, regroup("sum", by("job"), eval(`sum by (instance, job) ($0)`, instant("a"))), instant("b")),
			eval(`$0 / sum by (job) ($1)`, eval(`sum by (instance, job) ($0)`, instant("a")), instant("b"))},
		{"an unanchored regex", `m{code=~"5.."}`,
			node(promql.Filter{Matchers: matchers(`{code=~"5.."}`), Labels: allLabels}, instant("m")),
			node(promql.Filter{Matchers: matchers(`{code=~".*5...*"}`), Labels: allLabels}, instant("m"))},
		{"an absent label left out", `m{scope!="cluster"}`,
			instant(`m{scope!="cluster"}`),
			instant(`m{scope!="cluster", scope!=""}`)},
		{"one of a label's two matchers", `m{mode!="idle", mode!="steal"}`,
			instant(`m{mode!~"idle|steal"}`),
			instant(`m{mode!="idle"}`)},
		{"the other of a label's two matchers", `m{mode!="idle", mode!="steal"}`,
			instant(`m{mode!~"idle|steal"}`),
			instant(`m{mode!="steal"}`)},
		{"the previous evaluation", `sum(rate(c[5m]))`,
			eval(`sum($0)`, chained("rate", "c", five)),
			eval(`sum($0)`, chained("rate", "c", minutes(5, 1)))},
		{"retained steps of another width", `max_over_time(sum(m)[10m:1m])`,
			eval(`max_over_time($0[10m])`, recalled(time.Minute, ten, eval(`sum($0)`, instant("m")))),
			eval(`max_over_time($0[10m])`, recalled(2*time.Minute, ten, eval(`sum($0)`, instant("m"))))},
		{"an older retained step", `sum(m)`,
			recalled(time.Minute, promql.Window{}, eval(`sum($0)`, instant("m"))),
			recalled(time.Minute, promql.Window{}, eval(`sum($0)`, scan("m", minutes(0, 1))))},
		{"the last sample of a shorter window", `last_over_time(m[10m])`,
			over("last_over_time", promql.Last, ten, scan("m", ten)),
			over("last_over_time", promql.Last, five, scan("m", five))},
		{"pasting without parentheses", `(a + b) * 2`,
			eval(`($0 + $1) * 2`, instant("a"), instant("b")),
			eval(`$0 + $1 * 2`, instant("a"), instant("b"))},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, "agrees", outcome(t, c.expr, memo.Accuracy{}, c.right, day, 0))
			require.Contains(t, outcome(t, c.expr, memo.Accuracy{}, c.wrong, day, 0), "wrong: ")
		})
	}
}

func TestAPlanThatKeepsTooLittleIsCaught(t *testing.T) {
	for _, plan := range []tree{rate("c", minutes(10, 0)), chained("rate", "c", minutes(10, 0))} {
		require.Equal(t, "agrees", outcome(t, `rate(c[10m])`, memo.Accuracy{}, plan, 10*time.Minute, 0))
		require.Contains(t, outcome(t, `rate(c[10m])`, memo.Accuracy{}, plan, 9*time.Minute, 0), "keeps its input for 9m")
	}
}

func TestASketchPassesOnlyIfItIsLargeEnough(t *testing.T) {
	w := minutes(240, 0)
	quantile := func(family promql.Family, size promql.Size) tree {
		return node(promql.Finalize{Parameter: 0.9, Window: w}, node(promql.Summarize{Family: family, Size: size}, scan("size", w)))
	}
	items := func(family promql.Family, size promql.Size) tree {
		return node(promql.Finalize{Parameter: 3, Size: size},
			node(promql.Collect{Family: family, Size: size, Keys: []string{"instance"}}, instant("size")))
	}
	relabelled := func(in tree) tree { return eval(`label_join($0, "host", "", "instance")`, in) }
	for _, c := range []struct {
		expr         string
		metric       memo.ErrorMetric
		series       int
		large, small tree
	}{
		{`quantile_over_time(0.9, size[4h])`, memo.RankError, 4,
			quantile(promql.KLL, promql.Size{K: 200}), quantile(promql.KLL, promql.Size{K: 8})},
		{`quantile_over_time(0.9, size[4h])`, memo.RelativeError, 4,
			quantile(promql.DDSketch, promql.Size{Alpha: 0.02}), quantile(promql.DDSketch, promql.Size{Alpha: 0.04})},
		{`count(count by (instance) (size))`, memo.RelativeError, 300,
			items(promql.HyperLogLog, promql.Size{Registers: 1 << 15}), items(promql.HyperLogLog, promql.Size{Registers: 16})},
		{`topk(3, sum by (instance) (size))`, memo.AbsoluteError, 300,
			items(promql.CountMin, promql.Size{Width: 136, Depth: 5, Heap: 3}), items(promql.CountMin, promql.Size{Width: 4, Depth: 1, Heap: 3})},
		{`sort_desc((label_join(topk(3, sum by (instance) (size)), "host", "", "instance")))`, memo.AbsoluteError, 300,
			relabelled(items(promql.CountMin, promql.Size{Width: 136, Depth: 5, Heap: 3})),
			relabelled(items(promql.CountMin, promql.Size{Width: 4, Depth: 1, Heap: 3}))},
	} {
		target := memo.Accuracy{Metric: c.metric, Epsilon: 0.02, Delta: 0.01}
		require.Equal(t, "agrees", outcome(t, c.expr, target, c.large, day, c.series), c.expr)
		require.Contains(t, outcome(t, c.expr, target, c.small, day, c.series), "wrong: ", c.expr)
		require.Contains(t, outcome(t, c.expr, memo.Accuracy{}, c.small, day, c.series), "wrong: ", c.expr)
	}
}

func TestATieMayBreakEitherWayButIsNeverCalledChecked(t *testing.T) {
	reversed := eval(`topk(1, sort_by_label_desc(clamp($0, 1, 1), "instance"))`, instant("m"))
	require.Equal(t, "agrees", outcome(t, `topk(1, clamp(m, 1, 1))`, memo.Accuracy{}, reversed, day, 0))
	require.Equal(t, "unchecked", outcome(t, `abs(topk(1, clamp(m, 1, 1)))`, memo.Accuracy{}, reversed, day, 0))
	require.Contains(t, outcome(t, `topk(1, m)`, memo.Accuracy{}, eval(`bottomk(1, $0)`, instant("m")), day, 0), "wrong: ")
}

func TestAnEmptyOrFailingQueryIsNotChecked(t *testing.T) {
	require.Equal(t, "unchecked", outcome(t, `m unless m`, memo.Accuracy{}, instant("other"), day, 0))
	require.Equal(t, "unchecked", outcome(t, `m * NaN`, memo.Accuracy{}, eval(`$0 * NaN`, instant("m")), day, 0))
	const fails = `label_replace(m, "instance", "", "", "")`
	require.Equal(t, "unchecked", outcome(t, fails, memo.Accuracy{}, node(promql.Verbatim{Expr: fails}, source), day, 20))
	require.Contains(t, outcome(t, fails, memo.Accuracy{}, instant("m"), day, 20), "Prometheus fails")
}
