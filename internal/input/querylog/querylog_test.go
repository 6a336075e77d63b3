package querylog

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	engine "github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/util/logging"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/promql"
)

var epoch = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// request returns a line for a query at the given second, with a step of 15s.
func request(expr string, second float64, span time.Duration) string {
	end := epoch.Add(time.Duration(second * float64(time.Second)))
	return fmt.Sprintf(`{"params":{"query":%q,"start":%q,"end":%[3]q,"step":15},"time":%[3]q}`+"\n",
		expr, end.Add(-span).Format(time.RFC3339Nano), end.Format(time.RFC3339Nano))
}

func requests(expr string, seconds ...float64) string {
	var lines strings.Builder
	for _, second := range seconds {
		lines.WriteString(request(expr, second, 0))
	}
	return lines.String()
}

func read(t *testing.T, text string) *Log {
	log, err := Read("q.log", strings.NewReader(text))
	require.NoError(t, err)
	return log
}

func readFile(t *testing.T, path string) *Log {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	log := read(t, string(text))
	require.Zero(t, log.Unreadable)
	return log
}

func schedules(log *Log) map[string]promql.Schedule {
	byExpr := map[string]promql.Schedule{}
	for _, q := range log.Queries() {
		byExpr[q.Expr+q.Group.Name] = q.Schedule
	}
	return byExpr
}

// The sample is a server's log of a rule at 2s, of two queries that a client sent
// about once a second, and of one with a step of 0.5s.
func TestTheLogOfPrometheus2IsRead(t *testing.T) {
	got := schedules(readFile(t, "testdata/prometheus-2.42.log"))
	require.Len(t, got, 4)
	assert.Equal(t, promql.Schedule{Interval: 2 * time.Second}, got["sum by (job) (up)shop"])
	ranged := got["sum(rate(m[5m]))"]
	assert.Equal(t, []time.Duration{15 * time.Second, time.Hour}, []time.Duration{ranged.Step, ranged.Span})
	assert.InDelta(t, 1.3, ranged.Interval.Seconds(), 0.3)
	assert.Zero(t, got["up == 0"].Span)
	assert.Equal(t, 500*time.Millisecond, got["up"].Step)
}

func TestTheLogOfPrometheus3IsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "q.log")
	logger, err := logging.NewJSONFileLogger(path)
	require.NoError(t, err)
	server := engine.NewEngine(engine.EngineOpts{MaxSamples: 1000, Timeout: time.Minute})
	server.SetQueryLogger(logger)
	nothing := storage.QueryableFunc(func(int64, int64) (storage.Querier, error) { return storage.NoopQuerier(), nil })
	query, err := server.NewRangeQuery(t.Context(), nothing, nil, "up", epoch, epoch.Add(time.Hour), time.Minute)
	require.NoError(t, err)
	require.NoError(t, query.Exec(t.Context()).Err)
	require.NoError(t, logger.Close())

	assert.Equal(t, map[string]promql.Schedule{"up": {Step: time.Minute, Span: time.Hour}}, schedules(readFile(t, path)))
}

func TestAnIntervalIsTheMeanTimeBetweenRequestsOverTheWholeLog(t *testing.T) {
	log := read(t, requests("timer", 0, 29.9, 60.1, 89.8, 120)+requests("late", 25, 55, 85, 115)+requests("burst", 50, 51, 52, 53)+requests("once", 7))
	assert.Equal(t, map[string]promql.Schedule{
		"timer": {Interval: 30 * time.Second}, "late": {Interval: 30 * time.Second},
		"burst": {Interval: 30 * time.Second}, "once": {Interval: 2 * time.Minute},
	}, schedules(log))
}

func TestLogsOfOneTimeAddUpAndThoseOfOtherTimesDoNot(t *testing.T) {
	steady := func(start float64) *Log {
		var seconds []float64
		for i := range 100 {
			seconds = append(seconds, start+60*float64(i))
		}
		return read(t, requests("up", seconds...))
	}
	for start, want := range map[float64]time.Duration{0: 30 * time.Second, 6000: time.Minute, 1e6: time.Minute} {
		assert.Equal(t, want, schedules(Join([]*Log{steady(0), steady(start)}))["up"].Interval, "from %v", start)
	}
}

func TestRangesOfAboutOneLengthAreOneQuery(t *testing.T) {
	queries := read(t, request("up", 0, time.Hour-15*time.Second)+request("up", 30, time.Hour+15*time.Second)+request("up", 30, 3*time.Hour)).Queries()
	require.Len(t, queries, 2)
	assert.Equal(t, []time.Duration{time.Hour, 3 * time.Hour}, []time.Duration{queries[0].Schedule.Span, queries[1].Schedule.Span})
}

func TestAFloodOfDistinctQueriesIsCountedAndLeavesTheFrequentOnes(t *testing.T) {
	const lines, padding = 3000, 20_000
	var text strings.Builder
	for i := range lines {
		text.WriteString(request(fmt.Sprint(strings.Repeat("x", padding), i), float64(i), 0))
		if i%10 == 0 {
			text.WriteString(request("frequent", float64(i), 0))
		}
	}
	log := read(t, text.String())
	queries := log.Queries()
	assert.Equal(t, "frequent", queries[0].Expr)
	assert.Equal(t, 10*time.Second, queries[0].Schedule.Interval)
	assert.LessOrEqual(t, log.Bytes(), maxQueryBytes)
	assert.Equal(t, lines, log.Rare.Lines+len(queries)-1)
}
