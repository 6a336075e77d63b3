package input

import (
	"encoding/base64"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/promql"
)

const board = `{"title": "D", "panels": [{"title": "P", "targets": [{"expr": "up"}]}]}`

func packed(text string) string { return base64.StdEncoding.EncodeToString([]byte(gzipped(text))) }

// shapes holds each way to store a rule or a panel, with all that it must give.
var shapes = []struct{ name, text, want string }{
	{"several documents", rule("A") + "---\n---\n" + rule("B"), "stdin:1: A = up|stdin:4: B = up"},
	{"rules in JSON", `{"groups": [{"name": "g", "rules": [` + "\n" + `{"record": "r", "expr": "f(\"\ud83d\ude00\")"}]}]}`, `stdin:2: r = f("😀")`},
	{"anchors and merge keys", "groups:\n- rules:\n  - &a {alert: A, expr: &e up}\n  - {<<: *a, alert: B}\n  - {alert: C, expr: *e}",
		"stdin:3: A = up|stdin:3: B = up|stdin:3: C = up"},
	{"Mimir", "namespace: shop\ngroups: [{name: g, source_tenants: [a], rules: [{record: r, expr: 1}, {record: s, expr: 0.10}]}]",
		"stdin:2: r = 1|stdin:2: s = 0.10"},
	{"Thanos", "groups: [{name: g, partial_response_strategy: warn, rules: [{alert: A, expr: up, keep_firing_for: 1m}]}]", "stdin:1: A = up"},
	{"vmalert", "groups:\n- {type: prometheus, concurrency: 2, rules: [{alert: A, expr: up, debug: true}]}\n- {type: graphite, rules: [{alert: B, expr: a.b}]}",
		`stdin:2: A = up|skipped stdin:3: the group's type is "graphite", not PromQL ("B")`},
	{"empty groups", "groups:\n- name: a\n- {name: b, rules: []}\n-\n- {name: c, rules: [null, {alert: A, expr: up}]}", "stdin:5: A = up"},
	{"a ruler's listing", "shop:\n- {name: g, rules: [{alert: A, expr: up}]}", "stdin:2: A = up"},
	{"a group alone", "name: g\nrules: [{alert: A, expr: up}]", "stdin:2: A = up"},
	{"a chart's bare rules", "prometheusRule:\n  enabled: true\n  rules:\n  - {record: r, expr: up}\n  - {alert: A, expr: r}", "stdin:4: r = up|stdin:5: A = r"},
	{"a list of rules alone", "- {record: r, expr: up}", "stdin:1: r = up"},
	{"Loki", rule("A") + "---\napiVersion: loki.grafana.com/v1\nkind: AlertingRule\nspec:\n  " + rule("B"),
		`stdin:1: A = up|skipped stdin:6: a rule for Loki, in LogQL ("B")`},
	{"an Azure template", azure, `stdin:2: r = up|skipped stdin:3: the rule is not enabled ("A")|` +
		`skipped stdin:4: the expression is a formula of the Azure template: export the deployed group instead ("B")`},
	{"Perses", rule("A") + "---\nkind: Dashboard\nspec: {panels: {}, layouts: []}",
		"stdin:1: A = up|skipped stdin:3: a Perses dashboard, which is not read: list its queries in a workload file, or plan the server's query log"},
	{"Sloth", rule("A") + "---\nversion: prometheus/v1\nservice: s\nslos: []",
		`stdin:1: A = up|skipped stdin:3: an SLO for Sloth: plan the rules that "sloth generate" writes from it`},
	{"Pyrra", rule("A") + "---\napiVersion: pyrra.dev/v1alpha1\nkind: ServiceLevelObjective",
		`stdin:1: A = up|skipped stdin:3: an SLO for Pyrra: plan the rules that "pyrra generate" writes from it`},
	{"prometheus.yml", rule("A") + "---\nglobal: {evaluation_interval: 10m, rule_query_offset: 1m}\nrule_files: [a.yaml]", "stdin:1: A = up"},
	{"faulty rules", "groups:\n- rules:\n  - {alert: A, expr: up}\n  - {alert: B}\n  - {expr: up}\n  - {alert: C, record: c, expr: up}\n  - {alert: D, expr: {job=\"a\"}}",
		`stdin:3: A = up|skipped stdin:4: the rule has no expr ("B")|skipped stdin:5: the rule has neither record nor alert|` +
			`skipped stdin:6: the rule has both record and alert ("c")|skipped stdin:7: expr is not a string: quote an expression that starts with { or [ ("D")`},
	{"Grafana's alerts", "apiVersion: 1\ngroups:\n- rules:\n  - " + grafanaRule + "\n  - {title: U, isPaused: true, data: [{model: {expr: b}}]}",
		`stdin:4: T = up|skipped stdin:5: the rule is paused ("U")`},
	{"Grafana's alerts in an object", "apiVersion: grafana.integreatly.org/v1beta1\nkind: GrafanaAlertRuleGroup\nspec: {interval: 5m, rules: [" + grafanaRule + "]}", "stdin:3: T = up"},
	{"Grafana's alerts from its ruler", "shop: [{name: g, rules: [{expr: '', grafana_alert: " + grafanaRule + "}]}]", "stdin:1: T = up"},
	{"Grafana's alerts from its API", "[" + grafanaRule + "]", "stdin:1: T = up"},
	{"a stray expr", rule("A") + "---\nslo: {expr: up}", "stdin:1: A = up|skipped stdin:3: an expr outside any rule group, panel or workload with a version"},
	{"PrometheusRule", "apiVersion: monitoring.coreos.com/v1\nkind: PrometheusRule\nspec:\n  " + rule("A"), "stdin:4: A = up"},
	{"VMRule", "apiVersion: operator.victoriametrics.com/v1beta1\nkind: VMRule\nspec:\n  " + rule("A"), "stdin:4: A = up"},
	{"a list of objects", "apiVersion: v1\nkind: List\nitems:\n- kind: Service\n- kind: PrometheusRule\n  spec:\n    " + rule("A") +
		"- kind: ConfigMap\n  data: {d.json: '" + board + "'}", "stdin:7: A = up|stdin:9: D/P = up"},
	{"a ConfigMap", "kind: ConfigMap\ndata:\n  run.sh: 'echo: [' \n  alerts: |\n    # first\n    " + rule("A") + "  d.json: |-\n    " + board +
		"\n  bad.json: '{\"expr\": '\nbinaryData: {e.json.gz: " + packed(board) + ", logo.png: AAAA}",
		"stdin:6: A = up|stdin:8: D/P = up|stdin:10: D/P#2 = up|skipped stdin:9: the whole file is left out: not valid JSON: unexpected EOF|" +
			`note stdin:10: passed over: the binaryData "logo.png"`},
	{"GrafanaDashboard", "kind: GrafanaDashboard\nspec:\n  json: >\n    " + board, "stdin:3: D/P = up"},
	{"a packed GrafanaDashboard", "kind: GrafanaDashboard\nspec:\n  gzipJson: |\n    " + packed(board), "stdin:3: D/P = up"},
	{"a chart's values", "rules:\n  shop:\n    " + rule("A") + "dashboards:\n  shop:\n    json: |\n      " + board +
		"\nextraObjects:\n- {apiVersion: v1, kind: ConfigMap, data: {r.yaml: '" + strings.TrimSpace(rule("B")) + "'}}",
		"stdin:3: A = up|stdin:9: B = up|stdin:7: D/P = up"},
	{"kubectl's copy of an object", "apiVersion: v1\nkind: Secret\nmetadata: {annotations: {last-applied: '" + board + "'}}\nstringData: {d.json: '" + board + "'}",
		"stdin:4: D/P = up"},
	{"a file two levels down", rule("A") + "---\nouter: " + strconv.Quote("inner: "+strconv.Quote(rule("B"))),
		"stdin:1: A = up|skipped stdin:3: the whole file is left out: a file within a file within a file"},
	{"a dashboard from the API", `{"meta": {}, "dashboard": ` + board + `}`, "stdin:1: D/P = up"},
	{"a dashboard as a resource", `{"apiVersion": "dashboard.grafana.app/v1", "kind": "Dashboard", "spec": ` + board + `}`, "stdin:1: D/P = up"},
	{"a list of dashboards", "[" + board + ",\n" + board + "]", "stdin:1: D/P = up|stdin:2: D/P#2 = up"},
	{"a dashboard for another database", board + "\n" + `{"panels": [{"targets": [{"rawSql": "select 1"}]}]}`,
		"stdin:1: D/P = up|note stdin:2: passed over: a dashboard for other data sources than Prometheus"},
	{"a reply of /api/v1/rules", reply, "stdin:2: r = up|stdin:3: A = up == 0"},
}

const grafanaRule = `{title: T, data: [{refId: A, relativeTimeRange: {from: 600}, model: {expr: up}}, {datasourceUid: __expr__, model: {type: math}}]}`

const azure = `{"resources": [{"type": "Microsoft.AlertsManagement/prometheusRuleGroups", "properties": {"interval": "PT1M30S", "rules": [
	{"record": "r", "expression": "up"},
	{"alert": "A", "expression": "up", "enabled": false},
	{"alert": "B", "expression": "[concat('up')]"}]}}]}`

const reply = `{"status": "success", "data": {"groups": [{"name": "g", "file": "r.yaml", "interval": 7.5, "rules": [
	{"type": "recording", "name": "r", "query": "up", "health": "ok"},
	{"type": "alerting", "name": "A", "query": "up == 0", "alerts": []}]}]}}`

func TestEveryShapeOfFileGivesItsQueriesWithTheirLines(t *testing.T) {
	for _, c := range shapes {
		t.Run(c.name, func(t *testing.T) {
			in, err := loadText(t, c.text)
			require.NoError(t, err)
			assert.Equal(t, strings.Split(c.want, "|"), listing(in))
		})
	}
}

func TestARuleRunsOnItsGroupsSchedule(t *testing.T) {
	for keys, want := range map[string]promql.Schedule{
		"name: g":                          {},
		"interval: 0s":                     {},
		`interval: ""`:                     {},
		"interval: 1d12h":                  {Interval: 36 * time.Hour},
		"interval: 1.5s":                   {Interval: 1500 * time.Millisecond},
		"interval: 30s, query_offset: 10s": {Interval: 30 * time.Second, Phase: 20 * time.Second},
		"interval: 30s, query_offset: 1m":  {Interval: 30 * time.Second},
		"evaluation_delay: 15s":            {Phase: 45 * time.Second},
		"interval: 30":                     {Interval: 30 * time.Second},
		"interval: 1h, eval_offset: 7m":    {Interval: time.Hour, Phase: 7 * time.Minute},
		"interval: 1h, eval_offset: -7m":   {Interval: time.Hour, Phase: 53 * time.Minute},
		"eval_delay: 75s":                  {Phase: 45 * time.Second},
	} {
		in, err := loadText(t, "groups: [{"+keys+", rules: [{record: r, expr: up}]}]")
		require.NoError(t, err, keys)
		assert.Equal(t, want, in.Workload.Queries[0].Schedule, keys)
	}
}

func TestAReplyGivesItsIntervalInSecondsAndSaysWhatIsRecorded(t *testing.T) {
	in, err := loadText(t, reply)
	require.NoError(t, err)
	recording, alerting := in.Workload.Queries[0], in.Workload.Queries[1]
	assert.Equal(t, 7500*time.Millisecond, recording.Schedule.Interval)
	assert.Equal(t, "r", recording.Record)
	assert.Empty(t, alerting.Record)
}

func TestEachRuleKnowsItsFileAndItsQuery(t *testing.T) {
	tree{"d/team/a.yaml": rule("A") + "---\n" + rule("A")}.enter(t)
	files := load(t, "d").RuleFiles
	require.Len(t, files, 1)
	assert.Equal(t, "team/a.yaml", files[0].Relative)
	assert.Equal(t, "A#2", files[0].Groups[1].Rules[0].Query)
}

func TestAMalformedFileGetsItsLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"groups:\n- name: a\n\trules: []":      "stdin:3: not valid YAML: found a tab character",
		"groups:\n\t- name: a":                 "stdin:2: not valid YAML: found character that cannot start any token (indent with spaces, not tabs)",
		"groups:\n- name:\u00a0a\n  rules: []": "stdin:3: not valid YAML: mapping values are not allowed in this context (there is a no-break space)",
		"groups:\n- name: a\n rules: []":       "stdin:3: not valid YAML: did not find expected key",
		"groups:\n- name: a\n  rules: [a, b":   "stdin:3: not valid YAML: did not find expected ',' or ']'",
		"groups:\n- name: a\n  rules:\n  - alert: A\n    expr: up\n   for: 1m\n- name: b\n": "stdin:6: not valid YAML: did not find expected key",
		"groups:\n- *lost":                                     "stdin:2: not valid YAML: unknown anchor 'lost'",
		"groups:\n- name: a\x00":                               "stdin:2: not valid YAML: control characters",
		"groups:\n- name: Z\xfcrich":                           "stdin:2: the text has another encoding than UTF-8",
		"groups: {name: a}":                                    "stdin:1: groups is a mapping, but must be a list",
		"groups:\n- a":                                         `stdin:2: a group is "a", but must be a mapping`,
		"groups:\n- rules: up":                                 `stdin:2: rules is "up", but must be a list`,
		"groups:\n- rules: [up]":                               `stdin:2: a rule is "up", but must be a mapping`,
		"groups:\n- rule: [{expr: up}]":                        `stdin:2: found "rule" in a group, whose rules must be a list under "rules"`,
		"groups:\n- {interval: often, rules: []}":              `stdin:2: interval is "often", but must be a duration with its unit`,
		"groups:\n- {interval: -1m, rules: []}":                `stdin:2: interval is "-1m", but must be a duration`,
		"groups:\n- rules:\n  - expr: a\n    expr: b":          `stdin:4: the key "expr" is already on line 3`,
		rule("A") + rule("B"):                                  `stdin:2: the key "groups" is already on line 1`,
		"kind: Service\nspec: {}\nkind: PrometheusRule":        `stdin:3: the key "kind" is already on line 1`,
		strings.Replace(reply, "7.5", `"1m"`, 1):               `stdin:1: interval is "1m", but must be a number of seconds`,
		`{"panels": {"a": 1}}`:                                 "stdin:1: panels is a mapping, but must be a list",
		`{"panels": [{"targets": ["up"]}]}`:                    `stdin:1: an entry of targets is "up", but must be a mapping`,
		"version: 1\ngroups: []\ncandidates: []":               "stdin:1: a memo or an e-graph must be valid JSON",
		memoText[:len(memoText)-3]:                             "stdin:1: not valid JSON: unexpected EOF",
		strings.Replace(egraphText, "root_eclasses", "top", 1): "root_eclasses",
	} {
		_, err := loadText(t, text)
		assert.ErrorContains(t, err, want)
	}
}
