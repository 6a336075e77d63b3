package workloadfile

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/promql"
)

func read(t *testing.T, texts ...string) (*Settings, error) {
	t.Helper()
	var s Settings
	for _, text := range texts {
		file, err := document.Parse("w.yaml", []byte(text))
		require.NoError(t, err)
		if _, err := s.Read(file.Roots()[0]); err != nil {
			return nil, err
		}
	}
	return &s, nil
}

func metricsOf(t *testing.T, texts ...string) map[string]promql.Metric {
	t.Helper()
	s, err := read(t, texts...)
	require.NoError(t, err)
	return s.Workload.Metrics
}

func sample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(text)
}

func TestStatisticsOfVersion2AreReadInFull(t *testing.T) {
	metrics := metricsOf(t, sample(t, "statistics-v2.yaml"))
	narrow := &metrics["checkout_seconds"].Selections[1]
	assert.Equal(t, `{job=~"a.*",region="eu"}`, narrow.Matchers.String())
	assert.Equal(t, labels.MatchRegexp, narrow.Matchers[0].Type)
	narrow.Matchers = nil
	assert.Equal(t, map[string]promql.Metric{
		"checkout_seconds": {
			Series: 120, Partial: true, SampleInterval: 15 * time.Second, SparsestInterval: 2 * time.Minute, NativeHistograms: true, Buckets: 40,
			Selections: []promql.Selection{
				{Series: 120, Samples: 120, Groups: []promql.GroupCount{
					{Grouping: promql.Grouping{Labels: []string{"job", "region"}}, Series: 12},
					{Grouping: promql.Grouping{Labels: []string{"job"}, Without: true}, Series: 60},
				}},
				{Window: time.Hour},
			},
		},
		"checkout:p99": {History: 6 * time.Hour, Writers: promql.OwnRulesOnly},
		"basket_bytes": {Absent: true, Writers: promql.OtherWriters},
	}, metrics)
}

func TestTheCommentsOfVersion1StatisticsMarkAbsentAndPartialMetrics(t *testing.T) {
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		assert.Equal(t, map[string]promql.Metric{
			"orders_total":  {Series: 1200, SampleInterval: 30 * time.Second, Labels: map[string]int{"job": 3}, Partial: true},
			"refunds_total": {Absent: true},
		}, metricsOf(t, strings.ReplaceAll(sample(t, "statistics-v1.yaml"), "\n", lineEnd)))
	}
	assert.Empty(t, metricsOf(t, "version: 2\n# Not found: \"m\"\n"))
}

func TestACountOfSeriesPrevailsOverAbsent(t *testing.T) {
	absent, counted := "version: 2\nmetrics: {m: {absent: true}}", "version: 1\nmetrics: {m: {series: 5}}"
	assert.Equal(t, promql.Metric{Series: 5}, metricsOf(t, absent, counted)["m"])
	assert.Equal(t, promql.Metric{Series: 5}, metricsOf(t, counted, absent)["m"])
}

func TestSelectorsOfSeveralFilesAddUpAndMustAgree(t *testing.T) {
	file := func(selector string) string { return "version: 2\nmetrics: {m: {selectors: [" + selector + "]}}" }
	a, b := file(`{match: '{a=~"x.*",b="y"}', series: 1}`), file(`{match: '{b="y"}', series: 2}`)
	assert.Len(t, metricsOf(t, a, b, a)["m"].Selections, 2)
	_, err := read(t, a, file(`{match: '{b="y", a=~"x.*"}', series: 3}`))
	assert.ErrorContains(t, err, "has another value at w.yaml:2")
}

func TestABadSelectorGetsItsLineAndCause(t *testing.T) {
	for selector, want := range map[string]string{
		`{match: '{a="b"}'}`:                         "needs its number of series",
		`{series: 1, window: 1h}`:                    "only one of window and samples",
		`{series: 1, samples: 5}`:                    "only one of window and samples",
		`{series: 1, match: '{__name__=~"a"}'}`:      "must not be set twice",
		`{series: 1, match: 'up'}`:                   "must be matchers in braces",
		`{series: 1, match: {a: b}}`:                 "must be matchers in braces",
		`{series: 1, match: '{a="b"} offset 1h'}`:    "must be matchers in braces",
		`{series: 1, match: '{a="b"} + {c="d"}'}`:    "must be matchers in braces",
		`{series: 1, match: '{a=~"("}'}`:             "error parsing regexp",
		`{series: 1, groups: [{series: 1}]}`:         "needs either by or without",
		`{series: 1, groups: [{by: [a]}]}`:           "needs its number of series",
		`{series: 1, groups: [{by: a, series: -1}]}`: "must be a list",
	} {
		_, err := read(t, "version: 2\nmetrics: {m: {selectors: ["+selector+"]}}")
		assert.ErrorContains(t, err, "w.yaml:2: metrics.m.selectors[0]", selector)
		assert.ErrorContains(t, err, want, selector)
	}
}

func TestAVersionIsANumberHoweverItIsSpelled(t *testing.T) {
	for _, version := range []string{"1", "1.0", `"1"`, "2.0", "2e0"} {
		assert.Equal(t, 5, metricsOf(t, `{"version": `+version+`, "metrics": {"m": {"series": 5}}}`)["m"].Series, version)
	}
	for _, version := range []string{"0", "1.5", "3", "one"} {
		_, err := read(t, "version: "+version)
		assert.ErrorContains(t, err, "must be 1 or 2", version)
	}
}
