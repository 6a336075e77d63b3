package against

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input"
)

// rule is written "name = expr" for a recording rule, and "Name = expr" for an
// alert. Further keys of the rule may follow a semicolon.
func rule(text string) string {
	name, expr, _ := strings.Cut(text, " = ")
	expr, keys, _ := strings.Cut(expr, ";")
	kind := "record"
	if name != strings.ToLower(name) {
		kind = "alert"
	}
	return fmt.Sprintf("{%s: %q, expr: %q, %s}", kind, name, expr, keys)
}

// group returns a rule file of one group. Several make one file of several documents.
func group(name, interval string, rules ...string) string {
	for i, text := range rules {
		rules[i] = rule(text)
	}
	return fmt.Sprintf("---\ngroups: [{name: %s, interval: %s, rules: [%s]}]\n", name, interval, strings.Join(rules, ", "))
}

func rules(texts ...string) string { return group("g", "30s", texts...) }

func dashboard(expr string) string {
	return fmt.Sprintf(`---
{title: D, schemaVersion: 39, templating: {list: [{name: job, type: query, current: {value: api}}]},
 panels: [{type: timeseries, title: P, targets: [{refId: A, expr: %q}]}]}
`, expr)
}

func load(t *testing.T, text string) *input.Input {
	t.Helper()
	in, err := input.Load(t.Context(), []string{"-"}, strings.NewReader(text))
	require.NoError(t, err, text)
	return in
}

func compare(t *testing.T, before, after string) *Report {
	t.Helper()
	report, err := Compare(t.Context(), load(t, before), load(t, after), Options{Seed: 1})
	require.NoError(t, err)
	return report
}

func textOf(t *testing.T, r *Report) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, r.WriteText(&text))
	return text.String()
}

func requirePasses(t *testing.T, before, after string) *Report {
	t.Helper()
	report := compare(t, before, after)
	require.Empty(t, report.Mismatches, textOf(t, report))
	require.Empty(t, report.NotChecked, textOf(t, report))
	return report
}

// assertEditsFail makes each edit to files that pass.
func assertEditsFail(t *testing.T, before, after string, edits ...[2]string) {
	t.Helper()
	for _, edit := range edits {
		require.Contains(t, after, edit[0])
		assert.NotEmpty(t, compare(t, before, strings.Replace(after, edit[0], edit[1], 1)).Mismatches, "%s became %s", edit[0], edit[1])
	}
}

const (
	added    = "planselect:code:m:rate_ps00abcd"
	staged   = "# planselect: approximate, late by up to 5m\n"
	delayed  = "# planselect: delayed by up to 2m\n"
	burnRate = `sum(rate(m{job="api",code=~"5.."}[%[1]s])) / sum(rate(m{job="api"}[%[1]s]))`
)

func TestFilesThatDifferOnlyInSpellingAreNotRun(t *testing.T) {
	report := requirePasses(t, rules("r = sum(rate(m[60m])) by (job)", "A = r > 1", "b = sum("), rules("r = sum by (job) (rate(m[1h])) # hourly", "A = r>1", "b = sum("))
	assert.Equal(t, 3, report.Unchanged)
}

func TestARewriteWithTheSameResultPassesAndEachMistakeInItFails(t *testing.T) {
	before := rules("r = "+fmt.Sprintf(burnRate, "3d"), `Never = sum(rate(m{job="api"}[3d])) > 1e30 and on () vector(1); for: 5m, labels: {severity: page}`)
	recent := "last_over_time(" + added + "%s[1ms])"
	after := rules(added+` = sum by (code) (rate(m{job="api"}[3d]))`,
		fmt.Sprintf("r = sum("+recent+") / sum("+recent+")", `{code=~"5.."}`, ""),
		fmt.Sprintf("Never = sum("+recent+") > 1e30 and on () vector(1); for: 5m, labels: {severity: page}", ""))
	report := requirePasses(t, before, after)
	assert.Equal(t, 2, report.Same)
	assert.Equal(t, 1, report.Added)
	assertEditsFail(t, before, after,
		[2]string{"[3d]", "[3h]"}, [2]string{"[3d]", "[2d]"},
		[2]string{`{job=\"api\"}`, ""}, [2]string{`{code=~\"5..\"}`, ""}, [2]string{`5..`, `5..|404`}, [2]string{`job=\"api\"`, `job=\"api\",zone!=\"b\"`},
		[2]string{"sum by (code)", "max by (code)"}, [2]string{"> 1e30", "> 2e30"},
		[2]string{"sum(last_over_time(" + added + "[1ms])) > ", "max(last_over_time(" + added + "[1ms])) > "},
		[2]string{"for: 5m", "for: 6m"}, [2]string{"for: 5m", "for: 5m, keep_firing_for: 1m"}, [2]string{"page", "ticket"},
		[2]string{"30s", "1m"}, [2]string{"30s", "30s, limit: 5"}, [2]string{"30s", "30s, query_offset: 1m"},
		[2]string{`record: "r"`, `record: "s"`}, [2]string{`record: "` + added, `record: "other`}, [2]string{"sum by", "sum bye"})
}

func TestAMatcherDroppedFromOneSideOfAJoinIsNoticed(t *testing.T) {
	file := rules(`r = sum by (instance) (rate(a{id!="0"}[5m])) / sum by (instance) (rate(b{id!="0"}[5m]))`)
	assertEditsFail(t, file, file, [2]string{`a{id!=\"0\"}`, "a"}, [2]string{`b{id!=\"0\"}`, "b"})
}

func TestAValueDroppedFromAListIsNoticed(t *testing.T) {
	before := rules(`A = sum(rate(m{code=~"500|502|503|504"}[5m])) > 1`, `B = up{job!~"alpha|beta|gamma|delta|omega|zeta"} == 0`)
	assertEditsFail(t, before, before, [2]string{"|504", ""}, [2]string{"|502", ""}, [2]string{"|zeta", ""}, [2]string{"alpha|", ""})
}

func TestAHighQuantileDependsOnItsRankAndItsWindow(t *testing.T) {
	before := rules("A = histogram_quantile(0.99, sum by (le) (rate(wait_bucket[5m]))) > 1")
	assertEditsFail(t, before, before, [2]string{"0.99", "0.999"}, [2]string{"[5m]", "[1h]"})

	labelled := rules("A = " + delayed + "histogram_quantile(0.99, sum by (le) (rate(wait_bucket[5m]))) > 1")
	requirePasses(t, before, labelled)
	assertEditsFail(t, before, labelled, [2]string{"0.99", "0.9"})
}

func TestAWindowOverARecordedSeriesIsChecked(t *testing.T) {
	file := rules("r = sum(rate(m[5m]))", "s = avg_over_time(r[30d])")
	assertEditsFail(t, file, file, [2]string{"[30d]", "[3d]"}, [2]string{"[30d]", "[20d]"})
}

func TestAReaderThatNoLongerFollowsItsProducerIsDelayed(t *testing.T) {
	producer, reader := "r = sum(rate(m[5m]))", "s = r * 2"
	before := rules(producer, reader)
	for _, after := range []string{rules(reader, producer), rules(producer) + group("other", "30s", reader)} {
		require.Len(t, compare(t, before, after).Mismatches, 1, after)
		labelled := strings.Replace(after, "r * 2", strings.ReplaceAll(delayed, "\n", `\n`)+"r * 2", 1)
		assert.Len(t, requirePasses(t, before, labelled).Effects, 1)
	}
}

func TestANewSeriesThatAPatternMatchesChangesItsReader(t *testing.T) {
	reader := `c = count({__name__=~"m|m:.+"})`
	report := compare(t, rules(reader), rules("m:sum = sum(m)", reader))
	require.Len(t, report.Mismatches, 1)
	assert.Equal(t, "c", report.Mismatches[0].Name)
}

func TestRulesOfOneNameArePairedByTheirLabelsInAnyOrder(t *testing.T) {
	a, b := "r = sum(a); labels: {of: a}", "r = sum(b); labels: {of: b}"
	assert.Equal(t, 2, requirePasses(t, rules(a, b), rules(b, a)).Unchanged)
	assert.Contains(t, textOf(t, compare(t, rules(a, b), rules(b))), "it is missing from the new files")
	assert.Contains(t, textOf(t, compare(t, rules(a), rules(a, "New = up"))), "the old files have no such alert")
}

func TestAStagedWindowIsMeasuredAndEachMistakeInItFails(t *testing.T) {
	alert := group("alerts", "30s", "Burn = r > 0.01; for: 2m")
	before := rules("r = "+fmt.Sprintf(burnRate, "6h")) + alert
	after := rules(added+` = sum by (code) (rate(m{job="api"}[5m]))`,
		"r = "+staged+`sum(sum_over_time(`+added+`{code=~"5.."}[6h])) / sum(sum_over_time(`+added+`[360m]))`) + alert
	report := requirePasses(t, before, after)
	require.Len(t, report.Effects, 2)
	assert.InDelta(t, 0.04, report.Effects[0].LargestError, 0.02, "2.5 minutes of an hour's incident")
	require.NotNil(t, report.Effects[1].FiresLateSeconds)
	assert.InDelta(t, 150, *report.Effects[1].FiresLateSeconds, 60, "half the short window")
	assertEditsFail(t, before, after,
		[2]string{"[6h]", "[1h]"}, [2]string{"[360m]", "[5h]"}, [2]string{"[5m]", "[30m]"},
		[2]string{`{job=\"api\"}`, ""}, [2]string{`{code=~\"5..\"}`, ""}, [2]string{"planselect: approximate", "ours: approximate"},
		[2]string{`record: "` + added, `record: "other`}, [2]string{"> 0.01", "> 0.0101"})
}

func TestALatencyObjectiveIsSetOffAndMayBeStaged(t *testing.T) {
	alert := group("alerts", "1m", "Slow = r > 0.03")
	before := group("g", "1m", `r = 1 - sum(rate(t_bucket{job="api",le="1"}[2h])) / sum(rate(t_count{job="api"}[2h]))`) + alert
	after := group("g", "1m", `fast = sum(rate(t_bucket{job="api",le="1"}[5m]))`, `all = sum(rate(t_count{job="api"}[5m]))`,
		"r = "+staged+"1 - sum_over_time(fast[2h]) / sum_over_time(all[2h])") + alert
	report := requirePasses(t, before, after)
	require.Len(t, report.Effects, 2)
	assert.NotNil(t, report.Effects[1].FiresLateSeconds)
	assertEditsFail(t, before, after, [2]string{`,le=\"1\"`, ""}, [2]string{"all[2h]", "all[3h]"})
}

func TestAStagedWindowMustSuitTheSparsestSeries(t *testing.T) {
	before := rules("r = sum(rate(m[2h]))")
	after := rules(added+" = sum(rate(m[5m]))", "r = "+staged+"avg_over_time("+added+"[2h])")
	requirePasses(t, before, after)
	statistics := "---\nversion: 2\nmetrics: {m: {sample_interval: 15s, sparsest_interval: 10m}}"
	assert.Len(t, compare(t, before+statistics, after).Mismatches, 1)
}

func TestASlowerGroupMayBeAsLateAsItsLabelSays(t *testing.T) {
	expr := fmt.Sprintf(burnRate, "2h")
	alert := group("alerts", "30s", "Burn = r > 0.1")
	before, after := rules("r = "+expr)+alert, group("slow", "2m", "r = "+delayed+expr)+alert
	report := requirePasses(t, before, after)
	require.Len(t, report.Effects, 2)
	require.NotNil(t, report.Effects[1].FiresLateSeconds)
	assert.LessOrEqual(t, *report.Effects[1].FiresLateSeconds, 120.0)
	assertEditsFail(t, before, after, [2]string{"interval: 2m", "interval: 4m"}, [2]string{"[2h]", "[3h]"})
	// Past the lookback, readers find nothing for part of the time.
	assert.NotEmpty(t, compare(t, before, strings.ReplaceAll(after, "2m", "10m")).Mismatches)
}

func TestAPanelIsComparedWithTheRulesBehindIt(t *testing.T) {
	recorded := rules("job:m:rate5m = sum by (job, route) (rate(m[5m]))")
	before := recorded + dashboard(`sum by (route) (rate(m{job="$job"}[5m]))`)
	after := recorded + dashboard(delayed+`sum by (route) (job:m:rate5m{job="$job"})`)
	assert.Len(t, requirePasses(t, before, after).Effects, 1)
	assertEditsFail(t, before, after, [2]string{`{job=\"$job\"}`, ""}, [2]string{"[5m]", "[15m]"}, [2]string{"title: P", "title: Q"}, [2]string{"planselect:", ""})
	assert.Equal(t, 2, requirePasses(t, before, recorded).Unchanged, "files without dashboards leave the old ones standing")
}

func TestWhatShowsNothingIsListedWithTheReason(t *testing.T) {
	for _, c := range []struct{ before, after, reason string }{
		{"sum(m unless m)", "sum((m) unless m)", "the result was always empty or NaN"},
		{"sum(", "sum(m)", "the old expression cannot be run"},
		{"max_over_time(m[30d:1s])", "max_over_time((m)[30d:1s])", "too large to run: a subquery has 2592000 steps"},
	} {
		report := compare(t, rules("r = "+c.before), rules("r = "+c.after))
		require.Len(t, report.NotChecked, 1, c.before)
		assert.Contains(t, report.NotChecked[0].Reason, c.reason)
		assert.Empty(t, report.Mismatches)
	}
}

func TestRulesInACycleEnd(t *testing.T) {
	report := requirePasses(t, rules("a = b or sum(m)", "b = a + 1"), rules("a = b or (sum(m))", "b = (a + 1)"))
	assert.Equal(t, 2, report.Same)
	_, err := json.Marshal(report)
	assert.NoError(t, err)
}

func TestCancellingEndsAComparison(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Compare(ctx, load(t, rules("r = m")), load(t, rules("r = (m)")), Options{Progress: func(int, int) { cancel() }})
	assert.ErrorIs(t, err, context.Canceled)
}
