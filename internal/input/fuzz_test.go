package input

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/planselect/planselect/internal/input/document"
)

// The readers of memos and e-graphs have their targets in their own packages.

func FuzzWorkload(f *testing.F) {
	fuzzLoad(f, sample(f, "workload-v1.yaml"), `{"version": 1, "queries": [{"expr": "up"}]}`,
		"version: 1\ndefaults: &d {series: 5}\n---\nversion: 1\nmetrics: {m: {<<: *d}}\nqueries: [{expr: m}]")
}

func FuzzRulesAndObjects(f *testing.F) {
	seeds := []string{sample(f, "rules.yaml")}
	for _, shape := range shapes {
		seeds = append(seeds, shape.text)
	}
	fuzzLoad(f, seeds...)
}

func FuzzDashboard(f *testing.F) {
	fuzzLoad(f, sample(f, "dashboard.json"),
		`{"title": "t", "time": {"from": "now-1d/d"}, "rows": [{"panels": [{"timeFrom": "1h", "interval": ">$i", "targets": [{"expr": "a{b='${c:regex}'}[[[i]]] offset $o"}]}]}],
		"templating": {"list": [{"name": "i", "auto_count": 9, "auto_min": "1s", "current": {"value": "$__auto"}}]}}`,
		`{"__inputs": [{"name": "DS", "pluginId": "prometheus"}], "__elements": {"u": {"model": {"datasource": "${DS}", "targets": [{"expr": "a"}]}}}, "panels": [{"libraryPanel": {"uid": "u"}}]}`,
		`{"layout": {}, "elements": {"p": {"spec": {"data": {"spec": {"queries": [{"spec": {"query": {"spec": {"expr": "a[$__range]"}}}}]}}}}}}`)
}

func fuzzLoad(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(checkLoad)
}

// checkLoad checks that any text gives an error that names it, or what [Input] promises.
func checkLoad(t *testing.T, text string) {
	in, err := loadText(t, text)
	if err != nil {
		require.Regexp(t, `stdin|^-: no queries`, err.Error())
		return
	}
	require.NotEqual(t, in.Workload == nil, in.Memo == nil)
	if in.Workload == nil {
		return
	}
	require.NotEmpty(t, in.Workload.Queries)
	names := map[string]bool{"": true}
	for _, q := range in.Workload.Queries {
		require.False(t, names[q.Name], "the name %q is empty or repeated", q.Name)
		names[q.Name] = true
		require.True(t, strings.HasPrefix(q.Source, "stdin:"), q.Source)
		s := q.Schedule
		require.Equal(t, s.Step == 0, s.Span == 0)
		for _, d := range []time.Duration{s.Interval, s.Phase, s.Step, s.Span} {
			require.True(t, d >= 0 && d <= document.MaxDuration && d%time.Millisecond == 0, "%+v", s)
		}
	}
}

func TestAnyValueOfAnyFileMayBeMissingOrOfAnotherType(t *testing.T) {
	texts := []string{sample(t, "workload-v1.yaml"), sample(t, "dashboard.json")}
	for _, shape := range shapes {
		texts = append(texts, shape.text)
	}
	others := []*yaml.Node{
		{Kind: yaml.ScalarNode, Value: "null"}, {Kind: yaml.ScalarNode, Value: "other"}, {Kind: yaml.SequenceNode}, {Kind: yaml.MappingNode},
	}
	for _, text := range texts {
		file, err := document.Parse("seed", []byte(text))
		require.NoError(t, err)
		for _, doc := range file.Documents {
			var vary func(parent *yaml.Node)
			vary = func(parent *yaml.Node) {
				// A key that is replaced is as good as missing.
				for i, child := range parent.Content {
					for _, parent.Content[i] = range others {
						varied, err := yaml.Marshal(doc)
						require.NoError(t, err)
						checkLoad(t, string(varied))
					}
					parent.Content[i] = child
					vary(child)
				}
			}
			vary(doc)
		}
	}
}
