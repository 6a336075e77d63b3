package stats

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/promql"
)

func TestOnlyTheLabelsThatACostDependsOnAreAskedFor(t *testing.T) {
	for expr, want := range map[string]map[string]string{
		`rate(a[5m])`:                                              {"a": ""},
		`sum by (job) (a{code="500"}) / b`:                         {"a": "code job", "b": ""},
		`max by (x) (sum by (y) (a))`:                              {"a": "y"},
		`max by (x) (topk by (y) (3, a))`:                          {"a": "x y"},
		`sum without (pod) (a)`:                                    {"a": "pod *"},
		`a * on (node) b`:                                          {"a": "node", "b": "node"},
		`histogram_quantile(0.9, {__name__="a"})`:                  {"a": "le"},
		`sum by (x, y) (label_replace(a, "x", "$1", "z", "(.*)"))`: {"a": "y"},
	} {
		got := map[string]string{}
		needed, err := needsOf(t.Context(), queries(expr))
		require.NoError(t, err)
		for name, n := range needed.metrics {
			got[name] = strings.Join(slices.Sorted(maps.Keys(n.labels)), " ")
			if n.allLabels {
				got[name] += " *"
			}
		}
		assert.Equal(t, want, got, expr)
	}
}

func asked(t *testing.T, list []promql.Query) []string {
	t.Helper()
	needed, err := needsOf(t.Context(), list)
	require.NoError(t, err)
	questions, complete := questionsAbout(needed.metrics["m"].uses)
	assert.True(t, complete)
	var lines []string
	for _, q := range questions {
		lines = append(lines, fmt.Sprint(q.matchers, " ", q.window, " ", q.groupings))
	}
	return lines
}

func TestWhatARuleMightRecordIsAskedAbout(t *testing.T) {
	assert.Equal(t, []string{
		`{code="500",job="a"} 0s []`, `{job="a",zone="eu"} 0s []`, `{job="a"} 0s []`,
		`{code="500",job="a"} 5m0s [by (pod)]`,
		`{job="a",zone="eu"} 5m0s [by (le, route) by (route)]`,
		`{job="a"} 5m0s [by (code, le, pod, route, zone) by (code, pod) by (le, route, zone)]`,
		`{code="500",job="a"} 1h0m0s [by (pod)]`,
	}, asked(t, queries(
		`sum by (pod) (rate(m{job="a",code="500"}[1h]))`,
		`histogram_quantile(0.9, sum by (route, le) (rate(m{zone="eu",job="a"}[5m])))`,
	)))
}

func TestAPanelIsAskedAboutOverItsSpanAndWithoutItsVariables(t *testing.T) {
	panel := queries(`sum by (route) (rate(m{job="a",code!="200"}[5m]))`)
	panel[0].Kind, panel[0].Schedule = promql.PanelQuery, promql.Schedule{Step: time.Minute, Span: 6 * time.Hour}
	assert.Equal(t, []string{
		`{code!="200",job="a"} 0s []`, `{code!="200"} 0s []`,
		`{code!="200",job="a"} 5m0s [by (route)]`, `{code!="200"} 5m0s [by (job, route)]`,
		`{code!="200",job="a"} 6h5m0s [by (route)]`,
	}, asked(t, panel))
}

func TestTheQuestionsAboutOneMetricAreBounded(t *testing.T) {
	var uses []use
	for i := range 10 * maxSelections {
		uses = append(uses, use{window: time.Duration(i) * time.Hour, reach: time.Duration(i) * time.Hour})
	}
	questions, complete := questionsAbout(uses)
	assert.False(t, complete)
	assert.Len(t, questions, maxSelections)
}
