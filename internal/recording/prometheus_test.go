package recording

import (
	"context"
	"fmt"
	"maps"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/common/promslog"
	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/rulefmt"
	"github.com/prometheus/prometheus/model/value"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/rules"
	"github.com/prometheus/prometheus/storage"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/internal/verify/synth"
)

// ruleFiles returns what a server would load: each document, or its spec.
func ruleFiles(t testing.TB, text string) (files []string) {
	t.Helper()
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var whole yaml.Node
		if decoder.Decode(&whole) != nil {
			return files
		}
		var object struct{ Spec yaml.Node }
		if whole.Decode(&object) == nil && !object.Spec.IsZero() {
			whole = object.Spec
		}
		file, err := yaml.Marshal(&whole)
		require.NoError(t, err)
		files = append(files, string(file))
	}
}

// checkRules is Prometheus's rule check. A lenient one accepts other servers' keys.
func checkRules(t testing.TB, text string, lenient bool) (groups []rulefmt.RuleGroup, errs []error) {
	t.Helper()
	for _, file := range ruleFiles(t, text) {
		parsed, faults := rulefmt.Parse([]byte(file), lenient, model.UTF8Validation, memstore.NewParser(), promslog.NewNopLogger())
		if errs = append(errs, faults...); parsed != nil {
			groups = append(groups, parsed.Groups...)
		}
	}
	return groups, errs
}

// parsedGroups gives the rule manager groups that need not all be valid.
type parsedGroups []rulefmt.RuleGroup

func (p parsedGroups) Load(string, bool, model.ValidationScheme) (*rulefmt.RuleGroups, []error) {
	return &rulefmt.RuleGroups{Groups: p}, nil
}

func (parsedGroups) Parse(query string) (parser.Expr, error) {
	return memstore.NewParser().ParseExpr(query)
}

// foreignSum is a function of the test's server alone, which takes it for sum.
const foreignSum = "xsum("

// loadable returns a file's groups, less the rules that are not PromQL.
func loadable(t testing.TB, text string) parsedGroups {
	t.Helper()
	groups, _ := checkRules(t, strings.ReplaceAll(text, foreignSum, "sum("), true)
	for i := range groups {
		groups[i].Rules = slices.DeleteFunc(groups[i].Rules, func(r rulefmt.Rule) bool {
			_, err := parsedGroups.Parse(nil, r.Expr)
			return err != nil
		})
	}
	return groups
}

type appendable struct{ *memstore.Store }

func (a appendable) AppenderV2(ctx context.Context) storage.AppenderV2 {
	return appender{a.Appender(ctx)}
}

type appender struct{ storage.Appender }

func (a appender) Append(ref storage.SeriesRef, set labels.Labels, _, t int64, v float64, _ *histogram.Histogram, h *histogram.FloatHistogram, _ storage.AppendV2Options) (storage.SeriesRef, error) {
	if h != nil {
		return a.AppendHistogram(ref, set, t, nil, h)
	}
	return a.Appender.Append(ref, set, t, v)
}

// outcome holds every sample that rules wrote and every active alert, by labels
// and time, and which rules failed when.
type outcome map[string]float64

// ruler runs rules with Prometheus's rules package. The zero value has no mishaps.
type ruler struct {
	// restart, if set, is the time before which it forgets all but the storage.
	restart time.Time
	// abort, if set, is the time at which it gives up on every query of a range.
	abort time.Time
	// label, if set, is put on all that it records.
	label string

	// samples counts those that the engine has read.
	samples int64
}

var readsRange = regexp.MustCompile(`\[\d+m\]`)

func (u *ruler) query(store storage.Queryable) rules.QueryFunc {
	return func(ctx context.Context, expr string, at time.Time) (promql.Vector, error) {
		if at.Equal(u.abort) && readsRange.MatchString(expr) {
			return nil, promql.ErrQueryTimeout("the test")
		}
		return rules.EngineQueryFunc(countingEngine{engine, &u.samples}, store)(ctx, expr, at)
	}
}

type countingEngine struct {
	promql.QueryEngine
	samples *int64
}

func (e countingEngine) NewInstantQuery(ctx context.Context, q storage.Queryable, o promql.QueryOpts, expr string, at time.Time) (promql.Query, error) {
	query, err := e.QueryEngine.NewInstantQuery(ctx, q, o, expr, at)
	return countingQuery{query, e.samples}, err
}

type countingQuery struct {
	promql.Query
	samples *int64
}

func (q countingQuery) Exec(ctx context.Context) *promql.Result {
	result := q.Query.Exec(ctx)
	*q.samples += q.Stats().Samples.TotalSamples
	return result
}

func (u *ruler) load(t testing.TB, text string, store *memstore.Store) (groups []*rules.Group) {
	t.Helper()
	for _, g := range loadable(t, text) {
		for i, r := range g.Rules {
			if u.label != "" && r.Record != "" {
				g.Rules[i].Labels = map[string]string{u.label: "added"}
				maps.Copy(g.Rules[i].Labels, r.Labels)
			}
		}
		loaded, errs := rules.NewManager(&rules.ManagerOptions{
			QueryFunc: u.query(store), AppendableV2: appendable{store}, Queryable: store,
			NotifyFunc: func(context.Context, string, ...*rules.Alert) {}, ExternalURL: &url.URL{}, GroupLoader: parsedGroups{g},
			DefaultRuleQueryOffset: func() time.Duration { return 0 }, Metrics: groupMetrics,
		}).LoadGroups(time.Minute, labels.EmptyLabels(), "", nil, true, "")
		require.Empty(t, errs)
		groups = slices.AppendSeq(groups, maps.Values(loaded))
	}
	return groups
}

func evaluate(t testing.TB, text string, data *memstore.Store, times []time.Time) outcome {
	t.Helper()
	return new(ruler).evaluate(t, text, data, times)
}

// evaluate runs a file's groups at each time. A companion keeps to its interval.
func (u *ruler) evaluate(t testing.TB, text string, data *memstore.Store, times []time.Time) outcome {
	t.Helper()
	store, result, written := data.Clone(), outcome{}, map[string]bool{"ALERTS": true, "ALERTS_FOR_STATE": true}
	groups := u.load(t, text, store)
	for _, at := range times {
		if at.Equal(u.restart) {
			groups = u.load(t, text, store)
		}
		for _, g := range groups {
			if strings.HasPrefix(g.Name(), companionPrefix) && at.Sub(start)%g.Interval() != 0 {
				continue
			}
			g.Eval(t.Context(), at)
			result.addStates(g, at, written)
		}
	}
	result.addSamples(store, written)
	return result
}

// addStates notes a group's failures and alerts, and the names that it writes.
func (o outcome) addStates(g *rules.Group, at time.Time, written map[string]bool) {
	for _, r := range g.Rules() {
		if effect.IsAdded(r.Name()) {
			continue
		}
		written[r.Name()] = true
		if r.LastError() != nil {
			o[fmt.Sprint("failure of ", r.Name(), " at ", at.UnixMilli())]++
		}
	}
	for _, r := range g.AlertingRules() {
		for _, a := range r.ActiveAlerts() {
			o[fmt.Sprint("alert ", a.Labels, rounded(a.Annotations.String()), a.State, a.ActiveAt.Unix(), " at ", at.UnixMilli())] = a.Value
		}
	}
}

func (o outcome) addSamples(store *memstore.Store, written map[string]bool) {
	for name := range written {
		for _, series := range store.Select(labels.MustNewMatcher(labels.MatchEqual, model.MetricNameLabel, name)) {
			for _, p := range series.Floats {
				key := fmt.Sprint(series.Metric, " at ", p.T)
				if value.IsStaleNaN(p.F) {
					key += " stale"
				}
				o[key] = p.F
			}
			for _, p := range series.Histograms {
				o[fmt.Sprint(series.Metric, " histogram at ", p.T)] = p.H.Count
			}
		}
	}
}

var (
	engine       = memstore.NewEngine()
	groupMetrics = rules.NewGroupMetrics(nil)
	longFraction = regexp.MustCompile(`\d+\.\d{10,}`)
)

// rounded shortens the values that a template prints in full.
func rounded(text string) string {
	return longFraction.ReplaceAllStringFunc(text, func(number string) string {
		v, _ := strconv.ParseFloat(number, 64)
		return strconv.FormatFloat(v, 'g', 9, 64)
	})
}

// differences lists where two outcomes differ by more than 1e-9.
func differences(before, after outcome) (found []string) {
	for key, want := range before {
		got, ok := after[key]
		if same := got == want || math.IsNaN(got) && math.IsNaN(want) || math.Abs(got-want) <= 1e-9*math.Abs(want); !ok || !same {
			found = append(found, fmt.Sprintf("%s: %v became %v (present: %v)", key, want, got, ok))
		}
	}
	for key := range after {
		if _, ok := before[key]; !ok {
			found = append(found, key+": new")
		}
	}
	slices.Sort(found)
	return found[:min(len(found), 5)]
}

var start = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func minutes(n, step int) (times []time.Time) {
	for i := range n {
		times = append(times, start.Add(time.Duration(i*step)*time.Minute))
	}
	return times
}

// seriesFor generates series on which a file's rules give results.
func seriesFor(t testing.TB, text string, seed uint64, times []time.Time) *memstore.Store {
	t.Helper()
	var queries []synth.Query
	for _, g := range loadable(t, text) {
		for _, r := range g.Rules {
			expr, err := parsedGroups.Parse(nil, r.Expr)
			require.NoError(t, err)
			queries = append(queries, synth.Query{Expr: expr, Times: times, Record: r.Record})
		}
	}
	data, err := synth.Generate(t.Context(), queries, synth.Options{Seed: seed, Series: 4})
	require.NoError(t, err)
	return data
}
