package input

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/promql"
)

func TestAGroupKnowsItsRuler(t *testing.T) {
	object := func(api, kind string) string {
		return "apiVersion: " + api + "\nkind: " + kind + "\nspec:\n  " + rule("A")
	}
	secondGroup := func(keys string) string { return "groups: [{name: a, rules: []}, {name: b, " + keys + "}]" }
	for text, want := range map[string]rulefile.Ruler{
		rule("A"): rulefile.Prometheus,
		"kind: ConfigMap\ndata:\n  a.yaml: |\n    " + rule("A"):                                      rulefile.Prometheus,
		"kind: ConfigMap\nmetadata: {labels: {loki_rule: ''}}\ndata:\n  a.yaml: |\n    " + rule("A"): rulefile.Loki,
		object("monitoring.coreos.com/v1", "PrometheusRule"):                                         rulefile.Prometheus,
		object("azmonitoring.coreos.com/v1", "PrometheusRule"):                                       rulefile.UnknownRuler,
		object("monitoring.googleapis.com/v1", "Rules"):                                              rulefile.UnknownRuler,
		object("operator.victoriametrics.com/v1beta1", "VMRule"):                                     rulefile.VMAlert,
		object("loki.grafana.com/v1", "RecordingRule"):                                               rulefile.Loki,
		"namespace: shop\n" + rule("A"):                                                              rulefile.Mimir,
		"shop: [{name: g, rules: [{alert: A, expr: up}]}]":                                           rulefile.Mimir,
		secondGroup("source_tenants: [a]"):                                                           rulefile.Mimir,
		secondGroup("partial_response_strategy: warn"):                                               rulefile.Thanos,
		secondGroup("concurrency: 2"):                                                                rulefile.VMAlert,
		secondGroup("interval: 30"):                                                                  rulefile.VMAlert,
		secondGroup("interval: 0"):                                                                   rulefile.Prometheus,
		secondGroup("rules: [{alert: A, expr: up, debug: true}]"):                                    rulefile.VMAlert,
		"rules: [{alert: A, expr: up}]":                                                              rulefile.UnknownRuler,
	} {
		in, err := loadText(t, text+"\n---\nversion: 1\nqueries: [{expr: up}]")
		require.NoError(t, err, text)
		assert.Equal(t, want, in.RuleFiles[0].Groups[0].Ruler, text)
	}
}

func TestANameAroundPlainRulesTellsTheirRuler(t *testing.T) {
	configMap := func(name string) string {
		return "kind: ConfigMap\nmetadata: {name: " + name + "}\ndata:\n  a.yaml: |\n    " + rule("A")
	}
	for text, want := range map[string]rulefile.Ruler{
		"vmalert:\n  config:\n    " + rule("A"):                                      rulefile.VMAlert,
		"configs:\n  vmalert_rules:\n    content: |\n      " + rule("A"):             rulefile.VMAlert,
		"thanosRuler:\n  " + rule("A"):                                               rulefile.Thanos,
		"thanosRuler: {enabled: false}\nprometheusRule:\n  " + rule("A"):             rulefile.Prometheus,
		"additionalPrometheusRulesMap:\n  shop:\n    " + rule("A"):                   rulefile.Prometheus,
		"serverFiles:\n  alerting_rules.yml:\n    " + rule("A"):                      rulefile.Prometheus,
		"mimir:\n  rules:\n    " + rule("A"):                                         rulefile.Mimir,
		"server:\n  config:\n    alerts:\n      " + rule("A"):                        rulefile.UnknownRuler,
		"ruler:\n  config: |\n    " + rule("A"):                                      rulefile.UnknownRuler,
		"monitoring:\n  extra: [{name: g, rules: [{alert: A, expr: up}]}]":           rulefile.UnknownRuler,
		"kind: PrometheusRule\nmetadata: {name: thanos-rule}\nspec:\n  " + rule("A"): rulefile.Prometheus,
		configMap("shop-victoria-metrics-alert-rules"):                               rulefile.VMAlert,
		configMap("thanos-ruler-rules"):                                              rulefile.Thanos,
		configMap("thanos-mixin"):                                                    rulefile.Prometheus,
	} {
		in, err := loadText(t, text)
		require.NoError(t, err, text)
		assert.Equal(t, want, in.RuleFiles[0].Groups[0].Ruler, text)
	}
}

func TestARuleIsAQueryOfItsGroupWithItsLabels(t *testing.T) {
	in, err := loadText(t, `groups: [{name: g, labels: {a: 1, b: 1}, rules: [{record: r, expr: up, labels: {b: 2}}, {alert: A, expr: r}]},
  {name: h, rules: [{record: s, expr: up}]}]`)
	require.NoError(t, err)
	assert.Equal(t, []promql.Query{
		{Name: "r", Source: "stdin:1", Kind: promql.RuleQuery, Expr: "up", Group: `"g"`, Record: "r", Labels: map[string]string{"a": "1", "b": "2"}},
		{Name: "A", Source: "stdin:1", Kind: promql.RuleQuery, Expr: "r", Group: `"g"`, Alert: true},
		{Name: "s", Source: "stdin:2", Kind: promql.RuleQuery, Expr: "up", Group: `"h"`, Record: "s"},
	}, in.Workload.Queries)
}

func TestBareRulesAndAzureRulesRunTogetherAtTheirInterval(t *testing.T) {
	in, err := loadText(t, "chart: {interval: 30s, rules: [{record: r, expr: up}, {alert: A, expr: r}], more: [{alert: B, expr: r}]}")
	require.NoError(t, err)
	first, second, third := in.Workload.Queries[0], in.Workload.Queries[1], in.Workload.Queries[2]
	assert.Equal(t, first.Group, second.Group)
	assert.NotEqual(t, first.Group, third.Group)
	assert.Equal(t, 30*time.Second, first.Schedule.Interval)

	in, err = loadText(t, azure)
	require.NoError(t, err)
	assert.Equal(t, 90*time.Second, in.Workload.Queries[0].Schedule.Interval)
	assert.Empty(t, in.RuleFiles)
	assert.Len(t, in.Unread, 2)
}

func TestAGroupTakesWhatItLeavesOutFromThePrometheusThatLoadsIt(t *testing.T) {
	const slow, fast = "global: {evaluation_interval: 10m, rule_query_offset: 1m}\n", "global: {evaluation_interval: 10s}\n"
	const here, onServer = "rule_files: [rules/*.yml]", "rule_files: [/etc/prometheus/*.yml]"
	for name, c := range map[string]struct {
		configs tree
		// want holds the intervals of a's and b's groups, and the default.
		want string
	}{
		"none":                   {tree{}, "0s 0s 0s"},
		"one for each":           {tree{"a/prometheus.yml": slow + here, "b/prometheus.yml": fast + here}, "10m0s 10s 0s"},
		"one for a part":         {tree{"a/prometheus.yml": slow + here}, "10m0s 0s 0s"},
		"one with server paths":  {tree{"prometheus.yml": slow + onServer}, "10m0s 10m0s 10m0s"},
		"one with no global":     {tree{"prometheus.yml": onServer}, "1m0s 1m0s 1m0s"},
		"two that disagree":      {tree{"1.yml": slow + onServer, "2.yml": fast + onServer}, "0s 0s 0s"},
		"another program's file": {tree{"promtail.yml": "global: {scrape_interval: 5s}\nscrape_configs: []"}, "0s 0s 0s"},
	} {
		c.configs["a/rules/r.yml"], c.configs["b/rules/r.yml"] = rule("A"), rule("B")
		c.configs.enter(t)
		in := load(t, ".")
		a, b := in.RuleFiles[0].Groups[0], in.RuleFiles[1].Groups[0]
		assert.Equal(t, c.want, strings.Join([]string{a.Interval.String(), b.Interval.String(), in.Workload.Defaults.Interval.String()}, " "), name)
		assert.Equal(t, a.Interval != 0, a.OffsetKnown, name)
	}

	in, err := loadText(t, slow+"---\ngroups: [{rules: [{alert: A, expr: up}]}, {interval: 2m, query_offset: 0s, rules: [{alert: B, expr: up}]}]")
	require.NoError(t, err)
	assert.Equal(t, promql.Schedule{Interval: 10 * time.Minute, Phase: 9 * time.Minute}, in.Workload.Queries[0].Schedule)
	assert.Equal(t, promql.Schedule{Interval: 2 * time.Minute}, in.Workload.Queries[1].Schedule)
}
