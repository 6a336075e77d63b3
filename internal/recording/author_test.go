package recording

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/value"
	"github.com/prometheus/prometheus/promql"

	"github.com/planselect/planselect/internal/verify/memstore"
)

// author writes rules from so few words that they have much in common.
type author struct {
	*rand.Rand
	written []string
	// specials are the expressions of a scenario, which it uses often.
	specials []string
}

func (a *author) pick(choices ...string) string { return choices[a.IntN(len(choices))] }

func (a *author) selector() string {
	return a.pick("a", "a", "a", "a", "b", "r1", "r2", "ALERTS") +
		a.pick("", "", "", `{code="500"}`, `{code=~"500|404"}`, `{code=""}`, `{job!="db",code!="200"}`, `{tier="x"}`)
}

func (a *author) leaf() string {
	switch a.IntN(8) {
	case 0:
		return a.selector() + a.pick("", " > 100", " * 2")
	case 1:
		return a.pick(`{__name__=~"a|b"} > 1`, "last_over_time(a[5m])", "rate(a[5m] offset 2m)", "max_over_time(b[10m])")
	}
	return "rate(" + a.selector() + "[5m])"
}

func (a *author) aggregate(of string) string {
	return a.pick("sum", "sum", "sum", "max", "count", "avg", "group", "min") +
		a.pick("", " by (job)", " by (job)", " by (code, job)", " by (code)", " without (pod)", " without (pod, code)", " by (__name__)") + " (" + of + ")"
}

func (a *author) expr(depth int) string {
	if len(a.written) > 0 && a.IntN(3) == 0 {
		return a.written[a.IntN(len(a.written))]
	}
	if len(a.specials) > 0 && a.IntN(3) == 0 {
		return a.pick(a.specials...)
	}
	var text string
	switch kind := a.IntN(10); {
	case kind == 0:
		text = a.leaf()
	case depth == 0 || kind < 4:
		text = a.aggregate(a.leaf())
	case kind < 7:
		operator := a.pick("/", "+", "-", ">", "==", "> bool", "or", "and", "unless", "or on (job)", "/ on (job) group_left ()", "> on (job) group_right ()")
		text = "(" + a.expr(depth-1) + ")" + operator + "(" + a.expr(depth-1) + ")"
	case kind == 7:
		text = a.aggregate(a.expr(depth - 1))
	default:
		text = fmt.Sprintf(a.pick(
			"timestamp(%s)", "absent(%s)", "max_over_time((%s)[6m:2m])", "topk(1, %s)", "abs(%s)", "-(%s)", "(%s) > 0.5", "sort(%s)",
			`label_replace(%s, "was", "$1", "__name__", "(.*)")`, `label_replace(%s, "job", "all", "", "")`, "vector(scalar(%s))",
		), a.expr(depth-1))
	}
	a.written = append(a.written, text)
	return text
}

func (a *author) file() string {
	var text strings.Builder
	text.WriteString("groups:\n")
	for g := range 1 + a.IntN(2) {
		fmt.Fprintf(&text, "- name: g%d\n  interval: 1m\n  %srules:\n", g, a.pick("", "", "", "", "", "", "query_offset: 30s\n  ", "limit: 4\n  ", "labels: {job: web}\n  "))
		for i := range 3 + a.IntN(6) {
			if a.IntN(3) == 0 {
				fmt.Fprintf(&text, "  - alert: A%d%d\n    annotations: {text: '%s'}\n", g, i, a.pick("{{ $labels }}", "{{ $labels.job }}"))
			} else {
				fmt.Fprintf(&text, "  - record: %s\n    labels: {%s}\n",
					a.pick("r1", "r2", fmt.Sprintf("own%d%d", g, i), fmt.Sprintf("own%d%d", g, i)), a.pick("", "", "", "tier: x", "tier: y", "job: web"))
			}
			fmt.Fprintf(&text, "    expr: %q\n", a.expr(2))
		}
	}
	return text.String()
}

// counters returns the metrics a and b, whose series reset, start late and end.
func counters(random *rand.Rand) *memstore.Store {
	store := &memstore.Store{}
	for i := range 32 {
		series := promql.Series{Metric: labels.FromStrings(
			"__name__", []string{"a", "b"}[i%2], "job", []string{"api", "db"}[i/2%2], "pod", fmt.Sprint(i/4%2),
			"code", []string{"200", "404", "500", ""}[i/8]).WithoutEmpty()}
		first, last, total := random.IntN(100)-160, random.IntN(100), 0.0
		if i%5 == 0 {
			first = last / 2
		}
		for n := first; n <= last; n++ {
			if total += 50 * random.Float64(); random.IntN(40) == 0 {
				total = 0
			}
			series.Floats = append(series.Floats, promql.FPoint{T: start.Add(time.Duration(n) * 15 * time.Second).UnixMilli(), F: total})
		}
		series.Floats[len(series.Floats)-1].F = math.Float64frombits(value.StaleNaN)
		store.Put(series)
	}
	return store
}
