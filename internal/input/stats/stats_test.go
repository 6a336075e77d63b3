package stats

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/promql"
)

func queries(exprs ...string) []promql.Query {
	var list []promql.Query
	for i, expr := range exprs {
		list = append(list, promql.Query{Source: fmt.Sprint("r.yaml:", i+1), Expr: expr})
	}
	return list
}

// serve starts a mock, and returns options that never wait for it.
func serve(t *testing.T, handler http.HandlerFunc) Options {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Options{URL: server.URL, Rate: 1e6, backoff: func(_, _ time.Duration, _ int, _ *http.Response) time.Duration { return 0 }}
}

// healthy has three series of floats in every metric, with a sample each 30 s.
func healthy(w http.ResponseWriter, r *http.Request) {
	data := `{"resultType": "vector", "result": [{"metric": {"samples": "10"}, "value": [100, "3"]}]}`
	if strings.HasSuffix(r.FormValue("query"), "]") {
		data = `{"resultType": "matrix", "result": [{"metric": {}, "values": [[10, "1"], [40, "1"], [70, "1"], [100, "1"]]}]}`
	}
	fmt.Fprintf(w, `{"status": "success", "data": %s}`, data)
}

var healthyMetric = promql.Metric{
	Series: 3, SampleInterval: 30 * time.Second, SparsestInterval: 30 * time.Second, Selections: []promql.Selection{{Series: 3, Samples: 3}},
}

func answer(code int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(code)
		fmt.Fprint(w, body)
	}
}

func hang(_ http.ResponseWriter, r *http.Request) {
	_ = r.ParseForm() // a server notices a client leaving only once the body is read
	<-r.Context().Done()
}

// when is healthy but for the queries that hold a word.
func when(word string, handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.FormValue("query"), word) {
			handler(w, r)
		} else {
			healthy(w, r)
		}
	}
}

func TestAMetricOnWhichTheServerFailsIsAskedForOnceAndMarked(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"timed out: no reply within 1s":                    hang,
		"timed out on the server: 503 Service Unavailable": answer(503, `{"status": "error", "errorType": "timeout", "error": "query timed out"}`),
		"timed out on the server: 504 Gateway Timeout":     answer(504, ""),
		`500 Internal Server Error: "no disk"`:             answer(500, "no disk"),
		`refused: "too many samples"`:                      answer(422, `{"status": "error", "errorType": "execution", "error": "too many samples"}`),
	} {
		var asked atomic.Int32
		opts := serve(t, when("heavy", func(w http.ResponseWriter, r *http.Request) {
			asked.Add(1)
			handler(w, r)
		}))
		opts.Timeout = time.Second
		result, err := Collect(t.Context(), queries("heavy + light"), opts)
		require.NoError(t, err)
		assert.Equal(t, &Result{
			Metrics:  map[string]promql.Metric{"light": healthyMetric, "heavy": {Partial: true}},
			Warnings: []string{"asking " + opts.URL + ` about "heavy": ` + want},
		}, result)
		assert.EqualValues(t, 1, asked.Load())
	}
}

func TestAServerThatDoesNotWorkIsAnError(t *testing.T) {
	for _, c := range []struct {
		handler http.HandlerFunc
		want    string
	}{
		{answer(401, ""), "401 Unauthorized: check the token or password"},
		{answer(404, ""), "404 Not Found: the URL must be the one that /api/v1/query follows"},
		{answer(500, "disk\x1b[2J full"), `500 Internal Server Error: "disk\x1b[2J full"`},
		{answer(429, "slow down"), `busy (429 Too Many Requests, 5 times): "slow down"`},
		{answer(204, ""), "204 No Content"},
		{answer(200, ""), errNotTheAPI.Error()},
		{answer(200, "{}"), errNotTheAPI.Error()},
		{answer(200, "<html>Sign in</html>"), errNotTheAPI.Error()},
		{answer(200, `{"status": "success", "data": {"resultType": "matrix", "result": []}}`), errNotTheAPI.Error()},
		{answer(200, `{"status": "success", "data": {"resultType": "vector", "result": [{"value": [1, "NaN"]}]}}`), "gives NaN as a count"},
		{answer(200, strings.Repeat(" ", maxReplyBytes+1)), "the reply is over the limit of 32 MiB"},
		{when("count", answer(400, "no")), "no metric could be measured"},
	} {
		_, err := Collect(t.Context(), queries("m"), serve(t, c.handler))
		assert.ErrorContains(t, err, c.want)
	}
}

func TestAServerThatStopsAnsweringEndsTheRun(t *testing.T) {
	var asked atomic.Int32
	opts := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == 1 {
			healthy(w, r)
		} else {
			w.WriteHeader(http.StatusGatewayTimeout)
		}
	})
	_, err := Collect(t.Context(), queries("a + b + c + d"), opts)
	assert.ErrorIs(t, err, errTimeout)
	assert.EqualValues(t, 3, asked.Load())
}

func TestABusyServerIsAskedAgainAfterTheTimeItNames(t *testing.T) {
	var asked atomic.Int32
	opts := serve(t, when("count({", func(w http.ResponseWriter, r *http.Request) {
		switch asked.Add(1) {
		case 1:
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(http.StatusTooManyRequests)
		case 3:
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			healthy(w, r)
		}
	}))
	var waits []time.Duration
	opts.backoff = func(least, most time.Duration, attempt int, resp *http.Response) time.Duration {
		waits = append(waits, retryablehttp.DefaultBackoff(least, most, attempt, resp))
		return 0
	}
	result, err := Collect(t.Context(), queries("m"), opts)
	require.NoError(t, err)
	assert.Equal(t, healthyMetric, result.Metrics["m"])
	assert.Equal(t, []time.Duration{500 * time.Millisecond, 7 * time.Second, 2 * time.Second}, waits)
}

func TestALongWaitIsLeftToTheUser(t *testing.T) {
	for _, after := range []string{"3600", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		_, err := Collect(t.Context(), queries("m"), serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", after)
			w.WriteHeader(http.StatusTooManyRequests)
		}))
		assert.ErrorContains(t, err, "(429 Too Many Requests) and asks to wait")
	}
}

func TestRequestsKeepToTheRate(t *testing.T) {
	opts := serve(t, healthy)
	opts.Rate = 100
	start := time.Now()
	_, err := Collect(t.Context(), queries("a + b"), opts)
	require.NoError(t, err)
	// There are more than six gaps. A slow machine only makes them longer.
	assert.GreaterOrEqual(t, time.Since(start), 59*time.Millisecond)
}

func TestCancellingEndsARequestOrAWait(t *testing.T) {
	for _, handler := range []http.HandlerFunc{hang, answer(429, "")} {
		ctx, cancel := context.WithCancel(t.Context())
		opts := serve(t, handler)
		opts.backoff = func(_, _ time.Duration, _ int, _ *http.Response) time.Duration { return time.Hour }
		time.AfterFunc(50*time.Millisecond, cancel)
		_, err := Collect(ctx, queries("m"), opts)
		assert.ErrorIs(t, err, context.Canceled)
	}
}

func TestAPartialReplyMarksItsMetricAndNeverMakesItAbsent(t *testing.T) {
	for mark, want := range map[string]promql.Metric{
		`"isPartial": true`:               {Partial: true},
		`"warnings": ["a store is down"]`: {Partial: true},
		`"isPartial": false`:              {Absent: true},
		`"warnings": ["PromQL info: metric might not be a counter"]`: {Absent: true},
	} {
		empty := answer(200, `{"status": "success", `+mark+`, "data": {"resultType": "vector", "result": []}}`)
		result, err := Collect(t.Context(), queries("away + here"), serve(t, when("away", empty)))
		require.NoError(t, err)
		assert.Equal(t, map[string]promql.Metric{"away": want, "here": healthyMetric}, result.Metrics, mark)
	}
}

func TestEachWarningIsGivenOnce(t *testing.T) {
	result, err := Collect(t.Context(), queries("a + b", "sum("),
		serve(t, answer(200, `{"status": "success", "warnings": ["a store is down"], "data": {"resultType": "vector", "result": []}}`)))
	require.NoError(t, err)
	assert.Equal(t, []string{`the server warns: "a store is down"`, "r.yaml:2: no statistics for an expression that does not parse"}, result.Warnings)
}

func TestAWindowThatIsTooMuchForTheServerSparesItTheLongerOnes(t *testing.T) {
	var asked atomic.Int32
	opts := serve(t, when("d]", func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		answer(422, "too many samples")(w, r)
	}))
	result, err := Collect(t.Context(), queries("rate(m[1h]) + rate(m[1d]) + rate(m[30d])"), opts)
	require.NoError(t, err)
	assert.EqualValues(t, 1, asked.Load())
	assert.Equal(t, []string{"m[1d]", "m[30d]"}, result.Unmeasured)
	assert.False(t, result.Metrics["m"].Partial)
	assert.Equal(t, []string{"{} 0s: 3 series, 3 samples", "{} 5m: 3 series, 30 samples", "{} 1h: 3 series, 30 samples"}, describe(result.Metrics["m"]))
}

func TestARuleThatOnlyTheServerHasIsAnotherWriter(t *testing.T) {
	list := queries("vector(1)", "vector(2)")
	list[0].Record, list[1].Record = "once", "twice"
	result, err := Collect(t.Context(), list, serve(t, func(w http.ResponseWriter, r *http.Request) {
		data := `{"resultType": "vector", "result": []}`
		if r.URL.Path == "/api/v1/rules" {
			data = `{"groups": [{"rules": [{"name": "once", "type": "recording"}, {"name": "once", "type": "alerting"},
				{"name": "twice", "type": "recording"}, {"name": "twice", "type": "recording"}]}]}`
		}
		fmt.Fprintf(w, `{"status": "success", "data": %s}`, data)
	}))
	require.NoError(t, err)
	assert.Equal(t, map[string]promql.Metric{"once": {Writers: promql.OwnRulesOnly}, "twice": {Writers: promql.OtherWriters}}, result.Metrics)
}

func TestAServerThatTakesOnlyGETIsReadUnderItsPrefix(t *testing.T) {
	opts := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/prometheus/api/v1/query", r.URL.Path)
		if r.Method == http.MethodGet {
			healthy(w, r)
		} else {
			w.WriteHeader(http.StatusMethodNotAllowed)
		}
	})
	opts.URL += "/prometheus/"
	result, err := Collect(t.Context(), queries("m"), opts)
	require.NoError(t, err)
	assert.Equal(t, healthyMetric, result.Metrics["m"])
}

func TestARedirectIsNeverFollowed(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the other address was contacted") })
	for _, code := range []int{301, 302, 303, 307, 308} {
		_, err := Collect(t.Context(), queries("m"), serve(t, http.RedirectHandler(other.URL+"/api/v1/query", code).ServeHTTP))
		assert.ErrorContains(t, err, "a redirect is never followed")
	}
}

func TestTheSampleIntervalIgnoresJitterAndGaps(t *testing.T) {
	for want, times := range map[time.Duration][]model.Time{
		0:                      {5},
		15 * time.Second:       {0, 15_020, 29_990, 300_000, 315_110},
		7 * time.Second:        {0, 7_010, 14_020},
		250 * time.Millisecond: {0, 252, 503},
	} {
		assert.Equal(t, want, usualGap(times))
	}
}

func TestNativeHistogramsAreNoticedWithTheirBuckets(t *testing.T) {
	// Only the query for the fullest histogram leads to these samples.
	result, err := Collect(t.Context(), queries("m"), serve(t, when("}[5m]", answer(200, `{"status": "success", "data": {"resultType": "matrix",
		"result": [{"metric": {}, "histograms": [[70, {"count": "2", "sum": "3", "buckets": [[0, "1", "2", "1"], [0, "2", "4", "1"]]}]]}]}}`))))
	require.NoError(t, err)
	assert.True(t, result.Metrics["m"].NativeHistograms)
	assert.Equal(t, 2, result.Metrics["m"].Buckets)
}

func TestAServerWithoutHistogramFunctionsIsMeasuredInFull(t *testing.T) {
	result, err := Collect(t.Context(), queries("m"), serve(t, when("histogram_count", answer(400, "unknown function"))))
	require.NoError(t, err)
	assert.Equal(t, &Result{Metrics: map[string]promql.Metric{"m": healthyMetric}}, result)
}
