package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const shop = "testdata/shop.json"

// planJSON spells out the fields that scripts rely on, apart from the types that write them.
type planJSON struct {
	Status, Stopped        string
	Cost, Objective, Bound *float64
	BaselineCost           *float64 `json:"baseline_cost"`
	HeldBytes              *float64 `json:"held_bytes"`
	Subtotals              []struct {
		Name         string
		Cost         float64
		BaselineCost float64 `json:"baseline_cost"`
	}
	Queries []struct {
		Name, Source string
		Root         *int
		Latency      *float64
		Cost         float64
		Accuracy     *struct {
			Metric         string
			Epsilon, Delta float64
		}
	}
	Runs []struct {
		ID, Group   int
		Context, Op string
		Properties  struct {
			Timing, Materialization string
			Numbers                 map[string]float64
		}
		Inputs []int
		Cost   float64
	}
	Skipped  []struct{ Source, Reason string }
	Conflict *struct {
		Demands []struct {
			Kind, Query string
			Nearest     float64
		}
	}
	Seconds float64
}

func shopWith(t *testing.T, old, replacement string) string {
	text, err := os.ReadFile(shop)
	require.NoError(t, err)
	require.Contains(t, string(text), old)
	return strings.Replace(string(text), old, replacement, 1)
}

func TestJSONDescribesEachQueryAndRun(t *testing.T) {
	p := decode[planJSON](t, succeed(t, "", "plan", shop, "--format", "json"))
	assert.Equal(t, "optimal", p.Status)
	assert.InEpsilonSlice(t, []float64{4.1084, 4.1084, 4.1084}, []float64{*p.Cost, *p.Objective, *p.Bound}, 1e-9)
	assert.Nil(t, p.BaselineCost)
	assert.NotNil(t, p.Skipped)
	assert.Positive(t, p.Seconds)

	q := p.Queries[2]
	assert.Equal(t, "p99 shop.sql:9 0.021 {rank 0.01 0.01}", fmt.Sprint(q.Name, " ", q.Source, " ", *q.Latency, *q.Accuracy))
	sketch := p.Runs[p.Runs[*q.Root].Inputs[0]]
	assert.Equal(t, "query:2 6 build sketch {query none map[k:400]} 2", fmt.Sprintf("%s %d %s %v %v", sketch.Context, sketch.Group, sketch.Op, sketch.Properties, sketch.Cost))
}

func TestCostsInJSONAddUp(t *testing.T) {
	for _, path := range []string{"fixture:A", "fixture:B", "fixture:C", "fixture:D", "../../examples"} {
		p := decode[planJSON](t, succeed(t, "", "plan", path, "--format", "json"))
		var runs, subtotals, baselines float64
		for i, run := range p.Runs {
			require.Equal(t, i, run.ID)
			runs += run.Cost
		}
		for _, s := range p.Subtotals {
			subtotals, baselines = subtotals+s.Cost, baselines+s.BaselineCost
		}
		assert.InEpsilonSlice(t, []float64{*p.Cost, *p.Cost, *p.BaselineCost}, []float64{runs, subtotals, baselines}, 1e-9, path)
	}
}

func TestEveryCostIsChargedToAQueryOrToRawData(t *testing.T) {
	const scanned = `{"version": 1, "groups": [{"key": "t", "kind": "source"}],
"candidates": [{"group": "t", "op": "scan", "cost": 10}], "queries": [{"root": "t"}]}`
	const buffered = `{version: 1, deployment: {raw_retained: false}, queries: [{expr: "deriv(m[1h])"}]}`
	for name, c := range map[string]struct {
		input     string
		storesRaw bool
	}{
		"a source that is scanned":  {scanned, false},
		"a source that is stored":   {shopWith(t, "", ""), true},
		"a buffer with no baseline": {buffered, true},
		"an exported workload":      {succeed(t, "", "export", "../../examples/shop.yaml", "--format", "memo"), true},
	} {
		p := decode[planJSON](t, succeed(t, c.input, "plan", "-", "--format", "json"))
		var queries, subtotals, raw float64
		for _, q := range p.Queries {
			queries += q.Cost
		}
		for _, s := range p.Subtotals {
			if subtotals += s.Cost; s.Name == "raw data" {
				raw = s.Cost
			}
		}
		assert.Equal(t, c.storesRaw, raw > 0, name)
		assert.InEpsilon(t, *p.Cost, queries+raw, 1e-9, name)
		if p.Subtotals != nil {
			assert.InEpsilon(t, *p.Cost, subtotals, 1e-9, name)
		}
	}
}

func TestAQueryWithNoPlanExitsWith3FromEveryCommandThatMeetsIt(t *testing.T) {
	const workload = `{version: 1, deployment: {raw_retained: false}, queries: [{name: pinned, expr: "m @ 100"}]}`
	for _, args := range []string{
		"plan -", "explain - --query pinned", "verify -", "size -", "size - --model tuned", "export - --format lp", "export - --format mps",
	} {
		o := execute(t.Context(), workload, strings.Fields(args)...)
		assert.Equal(t, exitInfeasible, o.code, args)
		assert.Contains(t, o.stderr, `"pinned"`, args)
	}
}

func TestTheTextOfALargeConflictFitsTwoScreensAndNamesTheRequirement(t *testing.T) {
	var workload strings.Builder
	workload.WriteString("version: 1\ndeployment: {max_held_bytes: 30MB}\nqueries:\n")
	for i := range 100 {
		fmt.Fprintf(&workload, "  - expr: m%d\n", i)
	}
	require.Greater(t, len(decode[planJSON](t, execute(t.Context(), workload.String(), "plan", "-", "--format", "json").stdout).Conflict.Demands), 70)
	text := execute(t.Context(), workload.String(), "plan", "-").stdout
	assert.Regexp(t, `These cannot all hold\n.*max_held_bytes`, text)
	assert.LessOrEqual(t, strings.Count(text, "\n"), 70)
}

func TestAConflictExitsWith3AndIsNamedInEveryFormat(t *testing.T) {
	hasty := shopWith(t, `"name": "audit"`, `"name": "audit", "max_latency": "5s"`)
	for format := range planFormats {
		o := execute(t.Context(), hasty, "plan", "-", "--format", format, "--require-optimal")
		assert.Equal(t, exitInfeasible, o.code)
		assert.Contains(t, o.stdout, "infeasible")
		assert.Regexp(t, `"audit".*max_latency`, o.stderr)
	}
	p := decode[planJSON](t, execute(t.Context(), hasty, "plan", "-", "--format", "json").stdout)
	assert.Equal(t, []*float64{nil, nil, nil, nil}, []*float64{p.Cost, p.Objective, p.Bound, p.HeldBytes})
	assert.Nil(t, p.Queries[0].Root)
	assert.NotNil(t, p.Runs)
	assert.Contains(t, fmt.Sprint(p.Conflict.Demands), "{max_latency audit 90}")
	assert.Equal(t, exitInfeasible, execute(t.Context(), hasty, "explain", "-", "--query", "audit").code)
}

// pairs has a query for each two of twelve shared runs, which needs either. The
// optimum pays for eleven runs, and a relaxation for twelve halves.
var pairs = func() string {
	var groups, candidates, queries []string
	for a := range 12 {
		groups = append(groups, fmt.Sprintf(`{"key": "%d"}`, a))
		candidates = append(candidates, fmt.Sprintf(`{"group": "%d", "op": "scan", "cost": 1, "materialization": "shared"}`, a))
		for b := range a {
			pair := fmt.Sprintf("%d or %d", a, b)
			groups = append(groups, fmt.Sprintf(`{"key": %q}`, pair))
			queries = append(queries, fmt.Sprintf(`{"root": %q}`, pair))
			for _, run := range []int{a, b} {
				candidates = append(candidates, fmt.Sprintf(`{"group": %q, "op": "read", "cost": 0, "inputs": [{"group": "%d"}]}`, pair, run))
			}
		}
	}
	return fmt.Sprintf(`{"version": 1, "groups": [%s], "candidates": [%s], "queries": [%s]}`,
		strings.Join(groups, ","), strings.Join(candidates, ","), strings.Join(queries, ","))
}()

func TestRequireOptimalExitsWith4AndStillPrintsThePlan(t *testing.T) {
	args := []string{"plan", "-", "--gap", "0.9"}
	assert.Regexp(t, `^Status +feasible: no plan costs less than .*, a gap of .* \(stopped by --gap\)`, succeed(t, pairs, args...))
	o := execute(t.Context(), pairs, append(args, "--require-optimal")...)
	assert.Equal(t, exitNotProved, o.code)
	assert.Contains(t, o.stdout, "feasible")
}

func TestJSONSaysWhyTheSearchStopped(t *testing.T) {
	for gap, want := range map[string]string{"0": "optimal proved", "0.9": "feasible gap"} {
		p := decode[planJSON](t, succeed(t, pairs, "plan", "-", "--format", "json", "--gap", gap))
		assert.Equal(t, want, p.Status+" "+p.Stopped)
	}
}

func TestATraceGoesToStandardErrorAndChangesNoResult(t *testing.T) {
	for _, args := range [][]string{{"plan", "fixture:B"}, {"explain", shop, "--query", "p99"}} {
		quiet, traced := execute(t.Context(), "", args...), execute(t.Context(), "", append(args, "--trace")...)
		assert.Equal(t, quiet.stdout, traced.stdout)
		assert.NotContains(t, quiet.stderr, "msg=")
		assert.Regexp(t, `(?m)^msg=.* cost=\d.* bound=\d.* elapsed=\d`, traced.stderr)
	}
}

func TestInputThatNeverEndsIsGivenUpWithStatusUnknown(t *testing.T) {
	interrupted, interrupt := context.WithCancelCause(t.Context())
	interrupt(errInterrupted)
	for limit, ctx := range map[string]context.Context{"1ms": t.Context(), "0": interrupted} {
		stdin, writer := io.Pipe()
		var stdout, stderr strings.Builder
		code := run(ctx, []string{"plan", "-", "--format", "json", "--time-limit", limit}, streams{stdin: stdin, stdout: &stdout, stderr: &stderr})
		require.NoError(t, writer.Close())
		assert.Equal(t, exitFailure, code)
		p := decode[planJSON](t, stdout.String())
		assert.Equal(t, "unknown", p.Status)
		assert.Equal(t, map[string]string{"1ms": "time-limit", "0": "cancelled"}[limit], p.Stopped)
		assert.Contains(t, stderr.String(), "stopped while reading")
	}
}

func TestBadUsageExitsWith2AndBadInputWith1(t *testing.T) {
	for args, want := range map[string]int{
		"": exitUsage, "plann": exitUsage, "plan": exitUsage, "plan x --format yaml": exitUsage,
		"plan x --workers=-1": exitUsage, "plan x --time-limit=-1s": exitUsage, "plan x --time-limit soon": exitUsage,
		"plan x --gap 1": exitUsage, "plan x --gap=-0.1": exitUsage, "plan x --gap NaN": exitUsage,
		"export x": exitUsage, "explain x": exitUsage, "explain x --query q --workers=-1": exitUsage,
		"plan missing.yaml": exitFailure, "plan fixture:Z": exitFailure, "plan -": exitFailure,
		"size missing.yaml": exitFailure, "export missing.yaml --format lp": exitFailure,
	} {
		o := execute(t.Context(), "queries: [", strings.Fields(args)...)
		assert.Equal(t, want, o.code, args)
		assert.Empty(t, o.stdout, args)
		assert.NotEmpty(t, o.stderr, args)
	}
}

func TestAwkwardNamesStayOnTheirLineInTextAndWholeInJSON(t *testing.T) {
	const quoted = `"</script>\n\"延迟\"\u001b[2J"`
	memo := shopWith(t, `"name": "audit"`, `"name": `+quoted)
	name := decode[string](t, quoted)
	for _, args := range [][]string{{"plan", "-"}, {"explain", "-", "--query", name}} {
		o := execute(t.Context(), memo, args...)
		assert.Contains(t, o.stdout, `</script>\n"延迟"\x1b[2J`)
		assert.NotContains(t, o.stdout+o.stderr, "\x1b")
	}
	assert.Equal(t, name, decode[planJSON](t, succeed(t, memo, "plan", "-", "--format", "json")).Queries[3].Name)
}

func TestAwkwardLabelValuesStayTextInEveryOutput(t *testing.T) {
	const workload = `{version: 1, queries: [
  {name: "q", expr: "sum(rate(m{a=\"</script>\\\"延迟\\\"\\n\"}[1d]))"},
  {name: "</script>\n\"名\"\e", expr: "label_replace(m{a=` + "`</script>\\nEnd\\n\\e`" + `}, 'b', '', '', '')"}]}`
	for _, args := range []string{
		"plan -", "plan - --format json", "plan - --format dot", "plan - --format mermaid", "plan - --format html",
		"explain - --query q", "size -", "size - --format json", "export - --format memo", "export - --format text",
	} {
		out := succeed(t, workload, strings.Fields(args)...)
		assert.Contains(t, out, "延迟", args)
		assert.NotContains(t, out, "\x1b", args)
		assert.NotContains(t, out, "\nEnd\n", args)
	}
	plain := succeed(t, "", "plan", shop, "--format", "html")
	page := succeed(t, workload, "plan", "-", "--format", "html")
	assert.Equal(t, strings.Count(plain, "</script"), strings.Count(page, "</script"))
}

func TestTheTextOfAThousandQueriesFitsTwoScreens(t *testing.T) {
	var workload strings.Builder
	workload.WriteString("version: 1\nqueries:\n")
	for i := range 250 {
		for _, expr := range []string{"rate(m%d[1d])", "sum(rate(m%d[1d]))", "deriv(n%d[5m])", "broken(%d"} {
			fmt.Fprintf(&workload, "  - expr: "+expr+"\n", i)
		}
	}
	text := succeed(t, workload.String(), "plan", "-", "--solver", "builtin")
	assert.Contains(t, text, "750 queries planned, 250 skipped")
	assert.Regexp(t, `\nSkipped\n  stdin:\d+ and \d+ more: `, text)
	assert.LessOrEqual(t, strings.Count(text, "\n"), 70)
}

// treeJSON is a node of a fan-out tree.
type treeJSON struct {
	Type     string
	Blocks   []int
	Children []treeJSON
}

func TestJSONHoldsTheChosenTreeAsTheFanoutCommandBuildsIt(t *testing.T) {
	const workload = `{version: 1, deployment: {ingestion: false}, metrics: {m: {blocks: 85}}, queries: [{expr: "deriv(m[1h])"}]}`
	text := succeed(t, workload, "plan", "-", "--format", "json")
	trees := decode[struct {
		Fanouts []struct {
			Strategy string
			MaxReads json.Number `json:"max_reads"`
			Runs     []int
			Root     treeJSON
		}
	}](t, text).Fanouts
	require.Len(t, trees, 1)
	assert.Regexp(t, `^scan m\[1h\]`, decode[planJSON](t, text).Runs[trees[0].Runs[0]].Op)
	alone := succeed(t, "", "fanout", "--blocks", "85", "--strategy", trees[0].Strategy, "--max-reads", trees[0].MaxReads.String(), "--format", "json")
	assert.Equal(t, decode[struct{ Root treeJSON }](t, alone).Root, trees[0].Root)
}
