// Package uniform is a made-up server for any rule files: each scraped metric has
// about the same number of series, with a sample every 15s for a month.
// Prometheus's engine answers the queries.
package uniform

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

// queriesOf returns the rules or the panels of an input that parse.
func queriesOf(in *input.Input, kind promql.QueryKind) (rules []rule) {
	for _, q := range in.Workload.Queries {
		if q.Kind != kind {
			continue
		}
		if t, err := term.Parse(q.Expr); err == nil {
			rules = append(rules, rule{t, q.Record, q.Labels, cmp.Or(q.Schedule.Interval, promql.DefaultInterval)})
		}
	}
	return rules
}

func rulesOf(in *input.Input) []rule { return queriesOf(in, promql.RuleQuery) }

// metric is what the rules expect of a scraped metric.
type metric struct {
	selectors [][]*labels.Matcher
	// examples holds a series for each selector, each once.
	examples []labels.Labels
	// grouped labels have ten values, and merged ones differ in every series.
	grouped, merged []string
}

// Server answers any selector of a scraped metric. Its series share one list of
// samples, so a month of them costs no memory.
type Server struct {
	series  int
	metrics map[string]*metric
	// histories holds that list for each interval.
	histories map[time.Duration][]engine.FPoint
}

// New returns a server that has that many series for each metric of the input's rules and panels.
func New(ctx context.Context, in *input.Input, series int) (*Server, error) {
	rules := rulesOf(in)
	s := &Server{series: series, metrics: map[string]*metric{}, histories: map[time.Duration][]engine.FPoint{}}
	for _, r := range slices.Concat(rules, queriesOf(in, promql.PanelQuery)) {
		if err := s.learn(ctx, r.Term, nil); err != nil {
			return nil, err
		}
	}
	for _, r := range rules {
		delete(s.metrics, r.record)
	}
	for _, m := range s.metrics {
		slices.SortFunc(m.examples, labels.Compare)
		m.examples = slices.CompactFunc(m.examples, labels.Equal)
	}
	return s, nil
}

func (s *Server) learn(ctx context.Context, t *term.Term, under *parser.AggregateExpr) error {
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

// series returns those that match of about count series, which are spread evenly
// over the examples. A wide selection thus holds the series of every narrow one.
func (m *metric) series(matchers []*labels.Matcher, count int, samples []engine.FPoint) (all []engine.Series) {
	matched, unique := normal.Selector(slices.Concat(m.selectors...)).Labels(), "series"
	if i := slices.IndexFunc(m.merged, func(label string) bool { return !matched.Has(label) }); i >= 0 {
		unique = m.merged[i]
	}
	for n, example := range m.examples {
		each := max(count/len(m.examples), promql.DefaultGroups)
		for i := range each {
			set, group := labels.NewBuilder(example), strconv.Itoa(i%promql.DefaultGroups)
			for _, label := range m.grouped {
				if !matched.Has(label) {
					set.Set(label, group)
				}
			}
			if name := set.Set("shard", group).Set(unique, strconv.Itoa(n*each+i)).Labels(); memstore.Matches(name, matchers) {
				all = append(all, engine.Series{Metric: name, Floats: samples})
			}
		}
	}
	return all
}

// history returns the samples of a counter, as far back as reach.
func (s *Server) history(interval, reach time.Duration) []engine.FPoint {
	if s.histories[interval] == nil {
		for at := now.Add(-retention / interval * interval); !at.After(now); at = at.Add(interval) {
			s.histories[interval] = append(s.histories[interval], engine.FPoint{T: at.UnixMilli(), F: float64(len(s.histories[interval]))})
		}
	}
	return memstore.Between(s.histories[interval], now.Add(-reach).UnixMilli(), now.UnixMilli())
}

// Tally is the server's account of one evaluation of every rule.
type Tally struct {
	// Samples is what all rules read per second, and Series what they record.
	Samples          float64
	Series, Failures int
}

// Run evaluates the rules of an input as if each had always been running.
func (s *Server) Run(ctx context.Context, in *input.Input) Tally {
	rules := rulesOf(in)
	recorded := s.settle(ctx, rules)
	t := s.pass(ctx, rules, recorded, retention)
	t.Series = len(recorded.Select())
	return t
}

// settle returns the recorded series. Short passes find them, whatever the order of the groups.
func (s *Server) settle(ctx context.Context, rules []rule) *memstore.Store {
	recorded := &memstore.Store{}
	for known := -1; known < len(recorded.Select()); {
		known = len(recorded.Select())
		s.pass(ctx, rules, recorded, 15*time.Minute)
	}
	return recorded
}

// data returns the recorded series, and the scraped ones as far back as reach.
func (s *Server) data(recorded *memstore.Store, reach time.Duration) memstore.SelectFunc {
	return func(matchers ...*labels.Matcher) []engine.Series {
		for _, matcher := range matchers {
			if m := s.metrics[matcher.Value]; m != nil && matcher.Name == model.MetricNameLabel {
				return m.series(matchers, s.series, s.history(promql.DefaultSampleInterval, reach))
			}
		}
		return recorded.Select(matchers...)
	}
}

func (s *Server) pass(ctx context.Context, rules []rule, recorded *memstore.Store, reach time.Duration) (t Tally) {
	data := s.data(recorded, reach)
	prometheus := memstore.NewEngine()
	for _, r := range rules {
		query, err := prometheus.NewInstantQuery(ctx, data, nil, r.String(), now)
		if err != nil {
			t.Failures++
			continue
		}
		result := query.Exec(ctx)
		t.Samples += float64(query.Stats().Samples.SamplesRead) / r.every.Seconds()
		if result.Err != nil {
			t.Failures++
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
