package main

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	engine "github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/recording/term"
	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/internal/verify/synth"
	"github.com/planselect/planselect/promql"
)

const retention = 31 * 24 * time.Hour

var now = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

type rule struct {
	*term.Term
	record string
	static map[string]string
	every  time.Duration
}

func rulesOf(in *input.Input) (rules []rule) {
	for _, f := range in.RuleFiles {
		for _, g := range f.Groups {
			for _, r := range g.Rules {
				if t, err := term.Parse(r.Expr.Text()); err == nil {
					static := map[string]string{}
					fields, _ := r.Get("labels").Fields() // Plan lists a rule with a repeated key
					for _, field := range fields {
						static[field.Key.Text()] = field.Value.Text()
					}
					rules = append(rules, rule{t, r.Record, static, cmp.Or(g.Interval, promql.DefaultInterval)})
				}
			}
		}
	}
	return rules
}

// metric is what the rules expect of a scraped metric.
type metric struct {
	selectors [][]*labels.Matcher
	// examples holds a series for each selector, those that most selectors match
	// first. A wide selection is then all kept by a narrow one's filter.
	examples []labels.Labels
	// grouped labels have ten values, and merged ones differ in every series.
	grouped, merged []string
}

// server answers any selector of a scraped metric with the default number of
// series. They share one list of samples, so a month of them costs no memory.
type server struct {
	metrics map[string]*metric
	// histories holds that list for each interval.
	histories map[time.Duration][]engine.FPoint
}

func newServer(ctx context.Context, rules []rule) (*server, error) {
	s := &server{metrics: map[string]*metric{}, histories: map[time.Duration][]engine.FPoint{}}
	for _, r := range rules {
		if err := s.learn(ctx, r.Term, nil); err != nil {
			return nil, err
		}
	}
	for _, r := range rules {
		delete(s.metrics, r.record)
	}
	for _, m := range s.metrics {
		misses := func(set labels.Labels) int {
			return len(slices.DeleteFunc(slices.Clone(m.selectors), func(s []*labels.Matcher) bool { return memstore.Matches(set, s) }))
		}
		slices.SortStableFunc(m.examples, func(a, b labels.Labels) int { return misses(a) - misses(b) })
	}
	return s, nil
}

func (s *server) learn(ctx context.Context, t *term.Term, under *parser.AggregateExpr) error {
	if a, ok := t.Expr.(*parser.AggregateExpr); ok {
		under = a
	}
	for _, arg := range t.Args {
		if err := s.learn(ctx, arg, under); err != nil {
			return err
		}
	}
	if t.Metric() == "" {
		return nil
	}
	m, matchers := cmp.Or(s.metrics[t.Metric()], &metric{}), t.Normal.Selector
	s.metrics[t.Metric()], m.selectors = m, append(m.selectors, matchers)
	if under != nil && under.Without {
		m.merged = append(m.merged, under.Grouping...)
	} else if under != nil {
		m.grouped = append(m.grouped, under.Grouping...)
	}
	generated, err := synth.Generate(ctx, []synth.Query{{Expr: &parser.VectorSelector{Name: t.Metric(), LabelMatchers: matchers}, Times: []time.Time{now}}}, synth.Options{Series: 1})
	if err != nil {
		return err
	}
	if found := generated.Select(matchers...); len(found) > 0 {
		m.examples = append(m.examples, found[0].Metric.MatchLabels(true, matchers.Labels().Labels...))
	}
	return nil
}

func (m *metric) series(matchers []*labels.Matcher, samples []engine.FPoint) (all []engine.Series) {
	at := slices.IndexFunc(m.examples, func(set labels.Labels) bool { return memstore.Matches(set, matchers) })
	if at < 0 {
		return nil
	}
	matched, unique := normal.Selector(slices.Concat(m.selectors...)).Labels(), "series"
	if i := slices.IndexFunc(m.merged, func(label string) bool { return !matched.Has(label) }); i >= 0 {
		unique = m.merged[i]
	}
	for i := range promql.DefaultSeries {
		set, group := labels.NewBuilder(m.examples[at]), strconv.Itoa(i%promql.DefaultGroups)
		for _, label := range m.grouped {
			if !matched.Has(label) {
				set.Set(label, group)
			}
		}
		all = append(all, engine.Series{Metric: set.Set("shard", group).Set(unique, strconv.Itoa(i)).Labels(), Floats: samples})
	}
	return all
}

// history returns the samples of a counter, as far back as reach.
func (s *server) history(interval, reach time.Duration) []engine.FPoint {
	if s.histories[interval] == nil {
		for at := now.Add(-retention / interval * interval); !at.After(now); at = at.Add(interval) {
			s.histories[interval] = append(s.histories[interval], engine.FPoint{T: at.UnixMilli(), F: float64(len(s.histories[interval]))})
		}
	}
	return memstore.Between(s.histories[interval], now.Add(-reach).UnixMilli(), now.UnixMilli())
}

type tally struct {
	// samples is what all rules read per second, and series what they record.
	samples          float64
	series, failures int
}

// run evaluates every rule on a server where each has always been running.
func (s *server) run(ctx context.Context, rules []rule) tally {
	recorded := &memstore.Store{}
	// Short passes find the recorded series, whatever the order of the groups.
	for known := -1; known < len(recorded.Select()); {
		known = len(recorded.Select())
		s.pass(ctx, rules, recorded, 15*time.Minute)
	}
	t := s.pass(ctx, rules, recorded, retention)
	t.series = len(recorded.Select())
	return t
}

func (s *server) pass(ctx context.Context, rules []rule, recorded *memstore.Store, reach time.Duration) (t tally) {
	data := memstore.SelectFunc(func(matchers ...*labels.Matcher) []engine.Series {
		for _, matcher := range matchers {
			if m := s.metrics[matcher.Value]; m != nil && matcher.Name == model.MetricNameLabel {
				return m.series(matchers, s.history(promql.DefaultSampleInterval, reach))
			}
		}
		return recorded.Select(matchers...)
	})
	prometheus := memstore.NewEngine()
	for _, r := range rules {
		query, err := prometheus.NewInstantQuery(ctx, data, nil, r.String(), now)
		if err != nil {
			t.failures++
			continue
		}
		result := query.Exec(ctx)
		t.samples += float64(query.Stats().Samples.SamplesRead) / r.every.Seconds()
		if result.Err != nil {
			t.failures++
		}
		if rows, ok := result.Value.(engine.Vector); ok && r.record != "" {
			for _, row := range rows {
				set := labels.NewBuilder(row.Metric).Set(model.MetricNameLabel, r.record)
				for name, value := range r.static {
					set.Set(name, value)
				}
				recorded.Put(engine.Series{Metric: set.Labels(), Floats: s.history(r.every, retention)})
			}
		}
		query.Close()
	}
	return t
}
