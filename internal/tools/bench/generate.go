package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/prom/promexpr"
)

// workload is the part of a workload file that the benchmark writes.
type workload struct {
	Version int               `json:"version"`
	Metrics map[string]metric `json:"metrics,omitempty"`
	Queries []query           `json:"queries"`
}

type metric struct {
	Series         int            `json:"series"`
	SampleInterval model.Duration `json:"sample_interval"`
	NonNegative    bool           `json:"non_negative"`
	Labels         map[string]int `json:"labels"`
}

type query struct {
	Expr     string         `json:"expr"`
	Record   string         `json:"record,omitempty"`
	Interval model.Duration `json:"interval,omitzero"`
	Phase    model.Duration `json:"phase,omitzero"`
	Step     model.Duration `json:"step,omitzero"`
	Span     model.Duration `json:"span,omitzero"`
	Accuracy accuracy       `json:"accuracy,omitzero"`
}

type accuracy struct {
	Epsilon float64 `json:"epsilon"`
}

// A family is a kind of coupled workload. Its forms take a range selector and a grouping.
type family struct {
	name  string
	forms []form
}

type form struct {
	expr        string
	approximate bool
}

var families = []family{
	{"quantiles", []form{
		{"quantile_over_time(0.5, %[1]s)", true},
		{"quantile_over_time(0.9, %[1]s)", true},
		{"quantile_over_time(0.99, %[1]s)", true},
	}},
	{"mixed", []form{
		{"quantile_over_time(0.99, %[1]s)", true},
		{"avg_over_time(%[1]s)", false},
		{"max by (%[2]s) (max_over_time(%[1]s))", false},
		{"sum by (%[2]s) (rate(%[1]s))", false},
		{"topk(5, sum by (%[2]s) (increase(%[1]s)))", false},
		{"sum by (%[2]s) (sum_over_time(%[1]s)) / sum by (%[2]s) (count_over_time(%[1]s))", false},
	}},
}

// save writes a workload to a new file in the scratch folder.
func (b *bench) save(w workload) (path string, err error) {
	file, err := os.CreateTemp(b.scratch, "*.json")
	if err != nil {
		return "", err
	}
	err = json.NewEncoder(file).Encode(w)
	return file.Name(), errors.Join(err, file.Close())
}

// generate returns queries that all read one metric. A tenth read every job,
// which keeps the rest from falling into independent parts.
func (f family) generate(seed uint64, queries int) workload {
	r, jobs := rand.New(rand.NewPCG(seed, uint64(queries))), max(queries/16, 2)
	w := workload{Version: 1, Metrics: map[string]metric{"m": {
		Series: 500 * jobs, SampleInterval: model.Duration(time.Second), NonNegative: true,
		Labels: map[string]int{"job": jobs, "region": 4, "code": 5},
	}}}
	for range queries {
		selector := "m"
		switch share := r.Float64(); {
		case share < 0.5:
			selector = fmt.Sprintf(`m{job="j%d"}`, r.IntN(jobs))
		case share < 0.9:
			selector = fmt.Sprintf(`m{job="j%d",region="r%d"}`, r.IntN(jobs), r.IntN(4))
		}
		form := pick(r, f.forms...)
		q := query{
			Expr: fmt.Sprintf(form.expr, selector+pick(r, "[1m]", "[5m]", "[10m]", "[30m]", "[1h]", "[6h]"),
				pick(r, "job", "region", "code", "job, region", "code, region")),
			Interval: model.Duration(pick(r, 10*time.Second, 15*time.Second, 30*time.Second, time.Minute, 5*time.Minute)),
		}
		if form.approximate {
			q.Accuracy.Epsilon = pick(r, 0.01, 0.02, 0.05)
		}
		w.Queries = append(w.Queries, q)
	}
	return w
}

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

// renamedCopies returns the queries under a path several times, each time on
// metrics of other names.
func renamedCopies(ctx context.Context, path string, copies int) (workload, error) {
	in, err := input.Load(ctx, []string{path}, nil)
	if err != nil {
		return workload{}, err
	}
	w := workload{Version: 1}
	for i := range copies {
		prefix := fmt.Sprint("copy", i, "_")
		for _, q := range in.Workload.Queries {
			s := q.Schedule
			c := query{
				Expr:     withPrefix(q.Expr, prefix),
				Interval: model.Duration(s.Interval), Phase: model.Duration(s.Phase), Step: model.Duration(s.Step), Span: model.Duration(s.Span),
			}
			if q.Record != "" {
				c.Record = prefix + q.Record
			}
			w.Queries = append(w.Queries, c)
		}
	}
	return w, nil
}

// withPrefix leaves an invalid expression as it is, to be skipped in each copy.
func withPrefix(text, prefix string) string {
	expr, err := promexpr.Parse(text)
	if err != nil {
		return text
	}
	for _, matchers := range parser.ExtractSelectors(expr) {
		for i, m := range matchers {
			if m.Name == model.MetricNameLabel && m.Type == labels.MatchEqual {
				matchers[i] = labels.MustNewMatcher(m.Type, m.Name, prefix+m.Value)
			} else if m.Name == model.MetricNameLabel && m.Type == labels.MatchRegexp {
				matchers[i] = labels.MustNewMatcher(m.Type, m.Name, prefix+"(?:"+m.Value+")")
			}
		}
	}
	parser.Inspect(expr, func(node parser.Node, _ []parser.Node) error {
		if selector, ok := node.(*parser.VectorSelector); ok {
			selector.Name = "" // the matchers say it
		}
		return nil
	})
	return expr.String()
}
