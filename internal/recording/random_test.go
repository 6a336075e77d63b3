package recording

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/verify/memstore"
)

// trial is one random rule file with its data, and what befalls its ruler.
type trial struct {
	*author
	data  *memstore.Store
	times []time.Time
	ruler ruler
	// statistics is true of the data, and extra is a group to add to the file.
	statistics, extra string
	// judge lists what is wrong with the new rules' outcome.
	judge func(before, after outcome) []string
	// steady is set if the statistics hold at all times, so that no change may lose.
	steady bool
	// owned is set if the statistics also show that only the rules write their names.
	owned bool
}

// counted describes the series of [counters], in the first version of the format.
const counted = `version: 1
metrics:
  a: {series: 16, sample_interval: 15s, labels: {job: 2, pod: 2, code: 4}}
  b: {series: 16, sample_interval: 15s, labels: {job: 2, pod: 2, code: 4}}
`

// level adds a series with a sample every 15s, all through the test.
func level(store *memstore.Store, value func(n int) float64, set ...string) {
	series := promql.Series{Metric: labels.FromStrings(set...)}
	for n := -100; n < 100; n++ {
		series.Floats = append(series.Floats, promql.FPoint{T: start.Add(time.Duration(n) * 15 * time.Second).UnixMilli(), F: value(n)})
	}
	store.Put(series)
}

func constant(v float64) func(int) float64 { return func(int) float64 { return v } }

var scenarios = map[string]func(*testing.T, *trial){
	"series that come and go": func(*testing.T, *trial) {},
	"no statistics":           func(_ *testing.T, x *trial) { x.statistics, x.owned = "version: 1", false },
	"a restart": func(_ *testing.T, x *trial) {
		x.specials = []string{"sum by (code, job) (irate(a[5m]) > 2.5)", "max by (job, pod) (irate(a[5m]) > 3)"}
		x.ruler.restart = x.times[2]
	},
	"missed evaluations": func(_ *testing.T, x *trial) {
		x.times = slices.DeleteFunc(minutes(14, 1), func(time.Time) bool { return x.IntN(3) > 0 })
	},
	"evaluations that fail on the data": func(_ *testing.T, x *trial) {
		// In some minutes a job has two series on the right.
		x.specials = []string{"sum by (job) (rate(a[5m]) / on (job) group_left () (irate(b[5m]) > 2.8))"}
	},
	"evaluations that the server aborts": func(_ *testing.T, x *trial) {
		x.times, x.ruler.abort = x.times[:3], x.times[2]
		x.judge = inventions
	},
	"labels added by the ruler": func(_ *testing.T, x *trial) { x.ruler.label, x.owned = "replica", false },
	"foreign series of a recorded name": func(_ *testing.T, x *trial) {
		x.owned = false
		for i := range 20 {
			level(x.data, constant(7), "__name__", fmt.Sprintf("own%02d", i), "job", "api", "cluster", "other")
		}
	},
	"rules that do not parse": func(_ *testing.T, x *trial) {
		if x.IntN(2) == 0 {
			x.extra = groupOf("last", "", `all = `+foreignSum+`count by (__name__) ({job="api"}))`)
		}
	},
	"or under label_replace": func(_ *testing.T, x *trial) {
		level(x.data, constant(1), "__name__", "c", "job", "api")
		level(x.data, constant(2), "__name__", "d", "job", "api", "k", "x")
		const both = `(label_replace(last_over_time(c[10m]) or last_over_time(d[10m]), "k", "v", "", ""))`
		x.specials = []string{"sum" + both, "max" + both}
		x.statistics += "  c: {series: 1, sample_interval: 15s}\n  d: {series: 1, sample_interval: 15s}\n"
	},
	"values at a threshold": func(t *testing.T, x *trial) {
		for i := range 24 {
			level(x.data, constant(x.Float64()), "__name__", "g", "job", fmt.Sprint(i%3), "pod", fmt.Sprint(i))
		}
		const total = "sum(last_over_time(g[5m]))"
		value, err := memstore.Instant(t.Context(), engine, x.data, total, start)
		require.NoError(t, err)
		threshold := strconv.FormatFloat(value.(promql.Vector)[0].F, 'g', -1, 64)
		x.extra = groupOf("last", "", "parts = sum by (job) (last_over_time(g[5m]))", "Over = "+total+" > "+threshold, "Under = "+total+" < "+threshold)
		x.statistics += "  g: {series: 24, sample_interval: 15s, labels: {job: 3, pod: 24}}\n"
	},
	"skewed data": func(_ *testing.T, x *trial) {
		// Nearly all series have one code, and each has a pod of its own.
		x.data, x.steady = &memstore.Store{}, true
		for i := range 80 {
			code := []string{"500", "404", "429", "200"}[min(i/2, 3)]
			level(x.data, func(n int) float64 { return float64(200 + n) },
				"__name__", []string{"a", "b"}[i%2], "job", []string{"api", "db"}[i/2%2], "pod", fmt.Sprint(i), "code", code)
		}
		x.statistics = strings.NewReplacer("16", "40", "pod: 2", "pod: 40").Replace(counted)
		if x.IntN(2) == 0 {
			for _, code := range []string{"500", "404", "429", "418", "503"} {
				x.extra += fmt.Sprintf("  - {record: code%s, expr: 'sum(rate(a{code=\"%[1]s\"}[20m]))'}\n", code)
			}
			x.extra = "- name: last\n  rules:\n" + x.extra
		}
	},
}

// inventions lists the samples and alerts that only the new rules have. A rule
// whose query was aborted has no result to keep, but must not pass off an old one.
func inventions(before, after outcome) (found []string) {
	for key := range after {
		if _, ok := before[key]; !ok && !strings.HasSuffix(key, " stale") && !strings.Contains(key, "alertname") {
			found = append(found, key+": new")
		}
	}
	return found
}

// rewrite runs the program that PLANSELECT_PROGRAM names, which shows that the
// scenarios find the faults of an older release. Without it, it runs this code.
func (x *trial) rewrite(t *testing.T, text string) string {
	program, statistics := os.Getenv("PLANSELECT_PROGRAM"), x.statistics
	if program == "" {
		if x.owned {
			statistics += "---\nversion: 2\nmetrics:\n  parts: {other_writers: false}\n"
			for i := range 20 {
				statistics += fmt.Sprintf("  own%02d: {other_writers: false}\n", i)
			}
		}
		out, _ := plan(t, eager(), text, statistics)
		if out != text {
			requireSettled(t, eager(), out, statistics)
		}
		return out
	}
	dir := t.TempDir()
	run := exec.CommandContext(t.Context(), program, "rules", save(t, text, statistics), "--out", dir, "--series-price=0", "--min-saving=0")
	require.NoError(t, run.Run())
	out, err := os.ReadFile(filepath.Join(dir, "0.yaml"))
	require.NoError(t, err)
	return string(out)
}

func TestRandomRulesKeepTheirResultsAndSettle(t *testing.T) {
	const seeds = 40
	for stream, name := range slices.Sorted(maps.Keys(scenarios)) {
		t.Run(name, func(t *testing.T) {
			changed := 0
			var faults []string
			for seed := range uint64(seeds) {
				x := &trial{author: &author{Rand: rand.New(rand.NewPCG(seed, uint64(stream)))}, times: minutes(5, 2), statistics: counted, judge: differences, owned: true}
				x.data = counters(x.Rand)
				scenarios[name](t, x)
				text := x.file() + x.extra
				out := x.rewrite(t, text)
				if out == text {
					continue
				}
				changed++
				if found := x.compare(t, text, out); len(found) > 0 {
					faults = append(faults, fmt.Sprintf("seed %d: %s\n%s\n%s", seed, found, text, out))
				}
			}
			if len(faults) > 0 {
				t.Errorf("%d of %d rewritten files are wrong, such as %s", len(faults), changed, faults[0])
			}
			require.Positive(t, changed)
			t.Logf("%d files were rewritten", changed)
		})
	}
}

func (x *trial) compare(t *testing.T, text, out string) []string {
	old, changed := x.ruler, x.ruler
	faults := x.judge(old.evaluate(t, text, x.data, x.times), changed.evaluate(t, out, x.data, x.times))
	if x.steady && changed.samples > old.samples {
		faults = append(faults, fmt.Sprintf("%d samples became %d", old.samples, changed.samples))
	}
	return faults
}

func TestRandomRulesSettleWithinTheLimitsUnderEveryOption(t *testing.T) {
	changed := 0
	for seed := range uint64(90) {
		a := &author{Rand: rand.New(rand.NewPCG(seed, 2))}
		o := Options{
			AcrossGroups: seed%2 == 0, StageFrom: time.Duration(seed%3) * time.Hour / 2, SlowFrom: time.Duration(seed%5/3) * time.Hour,
			MaxNewSeries: a.IntN(60), MaxGroupRules: 10, MinSaving: float64(a.IntN(50)),
		}
		text := strings.ReplaceAll(a.file(), "[5m])", a.pick("[5m])", "[6h])"))
		out, report := plan(t, o, text, measured)
		require.LessOrEqual(t, report.NewSeries, float64(o.MaxNewSeries), "seed %d", seed)
		require.LessOrEqual(t, report.SamplesAfter, report.SamplesBefore, "seed %d", seed)
		saved := 0.0
		for _, c := range report.Changes {
			saved += c.Saved
		}
		require.InDelta(t, report.SamplesBefore-report.SamplesAfter, saved, 0.01*report.SamplesBefore, "seed %d", seed)
		for _, added := range report.NewRules {
			require.Positive(t, added.Readers, "seed %d", seed)
		}
		for _, g := range loadable(t, out) {
			require.LessOrEqual(t, len(g.Rules), o.MaxGroupRules, "seed %d", seed)
		}
		changed += len(report.Changes)
		requireSettled(t, o, out, measured)
	}
	require.Greater(t, changed, 50)
}
