package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type headlineJSON struct {
	Cost         float64
	BaselineCost float64 `json:"baseline_cost"`
	Headline     *struct {
		Today      float64
		AfterRules float64 `json:"after_rules"`
		OnEngine   float64 `json:"on_engine"`
		Plan       string
	}
}

func headlineOf(t *testing.T, stdin string, paths ...string) headlineJSON {
	return decode[headlineJSON](t, succeed(t, stdin, append([]string{"plan", "--format", "json"}, paths...)...))
}

func TestTheCostAfterRulesIsThatOfTheFilesThatRulesWrites(t *testing.T) {
	t.Chdir(t.TempDir())
	var rules strings.Builder
	rules.WriteString("groups:\n- name: api\n  interval: 1m\n  rules:\n")
	for i := range 4 {
		fmt.Fprintf(&rules, "  - {alert: Busy%d, expr: 'sum by (job) (rate(requests_total[1h])) > %d'}\n", i, i+1)
	}
	const statistics = `{version: 1, metrics: {requests_total: {series: 5000, sample_interval: 15s, labels: {job: 5}}}}`
	require.NoError(t, os.WriteFile("api.yaml", []byte(rules.String()), 0o600))

	before := headlineOf(t, statistics, "api.yaml", "-")
	require.NotNil(t, before.Headline)
	assert.Equal(t, []any{before.BaselineCost, before.Cost, "on_engine"}, []any{before.Headline.Today, before.Headline.OnEngine, before.Headline.Plan})
	assert.Less(t, before.Headline.AfterRules, before.Headline.Today/2)

	succeed(t, statistics, "rules", "api.yaml", "-", "--out", "new")
	assert.InEpsilon(t, headlineOf(t, statistics, "new/api.yaml", "-").Headline.Today, before.Headline.AfterRules, 1e-9)

	text := succeed(t, statistics, "plan", "api.yaml", "-")
	assert.Regexp(t, `today\n.*% less +on stock Prometheus, after planselect rules\n.*% less +on an engine that keeps windows \(this plan\)\n`, text)
	assert.Contains(t, text, "Stock Prometheus cannot run this plan")
}

func TestAPlanThatChangesNothingIsTodaysAndNeedsNoEngine(t *testing.T) {
	const rules = `{groups: [{name: g, rules: [{alert: Down, expr: up == 0}]}]}`
	h := headlineOf(t, rules, "-").Headline
	require.NotNil(t, h)
	assert.Equal(t, "today", h.Plan)
	assert.InEpsilonSlice(t, []float64{h.Today, h.Today}, []float64{h.AfterRules, h.OnEngine}, 1e-9)
	text := succeed(t, rules, "plan", "-")
	assert.Contains(t, text, "today (this plan)")
	assert.NotContains(t, text, "cannot run")
}

func TestOnlyRulesAndDashboardsHaveAHeadline(t *testing.T) {
	assert.Nil(t, headlineOf(t, "", shop).Headline)
	assert.Nil(t, headlineOf(t, "", "fixture:B").Headline)
	const dashboard = `{"title": "API", "panels": [{"type": "timeseries", "targets": [{"expr": "sum(rate(m[1h]))"}]}]}`
	h := headlineOf(t, dashboard, "-").Headline
	require.NotNil(t, h)
	assert.Equal(t, h.Today, h.AfterRules, "rules changes no dashboard by default")
}
