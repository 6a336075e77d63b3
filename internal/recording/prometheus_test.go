package recording

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"os"
	"path/filepath"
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
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/rules"
	"github.com/prometheus/prometheus/storage"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/internal/verify/synth"
)

// eager takes every change that saves anything.
func eager() Options { return Options{MaxNewSeries: math.MaxInt32} }

// plan rewrites one rule file, with any other files beside it.
func plan(t testing.TB, o Options, text string, others ...string) (string, Report) {
	t.Helper()
	dir := t.TempDir()
	for i, content := range append([]string{text}, others...) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), []byte(content), 0o600))
	}
	in, err := input.Load(t.Context(), []string{dir}, nil)
	if empty, ok := errors.AsType[*input.NoQueriesError](err); ok {
		in, err = empty.Input, nil
	}
	require.NoError(t, err)
	result, err := Plan(t.Context(), in, o)
	require.NoError(t, err)
	return string(result.Files[0].Text), result.Report
}

// requireSettled requires that a run on text change nothing.
func requireSettled(t testing.TB, o Options, text string, others ...string) {
	t.Helper()
	again, report := plan(t, o, text, others...)
	require.Equal(t, text, again)
	require.Empty(t, report.Changes)
}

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

// check is Prometheus's rule check. A lenient one accepts other servers' keys.
func check(t testing.TB, text string, lenient bool) (groups []rulefmt.RuleGroup, errs []error) {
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

// loadable returns a file's groups, less the rules that are not PromQL.
func loadable(t testing.TB, text string) parsedGroups {
	t.Helper()
	groups, _ := check(t, text, true)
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

// evaluate runs a file's groups with Prometheus's rules package.
func evaluate(t testing.TB, text string, data *memstore.Store, times []time.Time) outcome {
	t.Helper()
	store, result, written := data.Clone(), outcome{}, map[string]bool{"ALERTS": true, "ALERTS_FOR_STATE": true}
	var groups []*rules.Group
	for _, g := range loadable(t, text) {
		loaded, errs := rules.NewManager(&rules.ManagerOptions{
			QueryFunc: rules.EngineQueryFunc(engine, store), AppendableV2: appendable{store}, Queryable: store,
			NotifyFunc: func(context.Context, string, ...*rules.Alert) {}, ExternalURL: &url.URL{}, GroupLoader: parsedGroups{g},
			DefaultRuleQueryOffset: func() time.Duration { return 0 }, Metrics: groupMetrics,
		}).LoadGroups(time.Minute, labels.EmptyLabels(), "", nil, true, "")
		require.Empty(t, errs)
		groups = slices.AppendSeq(groups, maps.Values(loaded))
	}
	for _, at := range times {
		for _, g := range groups {
			g.Eval(t.Context(), at)
			for _, r := range g.Rules() {
				if isAdded(r.Name()) {
					continue
				}
				written[r.Name()] = true
				if r.LastError() != nil {
					result[fmt.Sprint("failure of ", r.Name(), " at ", at.UnixMilli())]++
				}
			}
			for _, r := range g.AlertingRules() {
				for _, a := range r.ActiveAlerts() {
					result[fmt.Sprint("alert ", a.Labels, rounded(a.Annotations.String()), a.State, a.ActiveAt.Unix(), " at ", at.UnixMilli())] = a.Value
				}
			}
		}
	}
	for name := range written {
		for _, series := range store.Select(labels.MustNewMatcher(labels.MatchEqual, model.MetricNameLabel, name)) {
			for _, p := range series.Floats {
				key := fmt.Sprint(series.Metric, " at ", p.T)
				if value.IsStaleNaN(p.F) {
					key += " stale"
				}
				result[key] = p.F
			}
			for _, p := range series.Histograms {
				result[fmt.Sprint(series.Metric, " histogram at ", p.T)] = p.H.Count
			}
		}
	}
	return result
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
