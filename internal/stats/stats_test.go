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
	return Options{URL: server.URL, Rate: 1e6, after: func(time.Duration) <-chan time.Time { return time.After(0) }}
}

// healthy has three series of every metric, with a sample each 30 s.
func healthy(w http.ResponseWriter, r *http.Request) {
	data := `{"resultType": "vector", "result": [{"metric": {"job": "a"}, "value": [100, "3"]}]}`
	if strings.HasSuffix(r.FormValue("query"), "]") {
		data = `{"resultType": "matrix", "result": [{"metric": {}, "values": [[10, "1"], [40, "1"]]}]}`
	}
	fmt.Fprintf(w, `{"status": "success", "data": %s}`, data)
}

var healthyMetric = promql.Metric{Series: 3, SampleInterval: 30 * time.Second, Labels: map[string]int{}}

func reply(code int, body string) http.HandlerFunc {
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

func TestAMetricThatIsTooMuchForTheServerIsAskedForOnceAndLeftOut(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"timed out: no reply within 1s":                    hang,
		"timed out on the server: 503 Service Unavailable": reply(503, `{"status": "error", "errorType": "timeout", "error": "query timed out"}`),
		"timed out on the server: 504 Gateway Timeout":     reply(504, ""),
		`refused: "too many samples"`:                      reply(422, `{"status": "error", "errorType": "execution", "error": "too many samples"}`),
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
			Metrics: map[string]promql.Metric{"light": healthyMetric}, Unanswered: []string{"heavy"},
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
		{reply(401, ""), "401 Unauthorized: check the bearer token"},
		{reply(404, ""), "404 Not Found: the URL must be the one that /api/v1/query follows"},
		{reply(500, "disk\x1b[2J full"), `500 Internal Server Error: "disk\x1b[2J full"`},
		{reply(429, "slow down"), `429 Too Many Requests, 5 times: "slow down"`},
		{reply(204, ""), "204 No Content"},
		{reply(200, ""), errNotTheAPI.Error()},
		{reply(200, "{}"), errNotTheAPI.Error()},
		{reply(200, "<html>Sign in</html>"), errNotTheAPI.Error()},
		{reply(200, `{"status": "success", "data": {"resultType": "matrix", "result": []}}`), errNotTheAPI.Error()},
		{reply(200, `{"status": "success", "data": {"resultType": "vector", "result": [{"value": [1, "NaN"]}]}}`), "gives NaN as a count"},
		{reply(200, strings.Repeat(" ", maxReplyBytes+1)), "the reply is over the limit of 32 MiB"},
		{when("count", reply(400, "no")), "no metric could be measured"},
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
	opts.after = func(d time.Duration) <-chan time.Time {
		waits = append(waits, d)
		return time.After(0)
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
		assert.ErrorContains(t, err, "429 Too Many Requests: the server asks to wait")
	}
}

func TestRequestsKeepToTheRate(t *testing.T) {
	opts := serve(t, healthy)
	opts.Rate = 100
	start := time.Now()
	_, err := Collect(t.Context(), queries("a + b"), opts)
	require.NoError(t, err)
	// Seven requests have six gaps. A slow machine only makes them longer.
	assert.GreaterOrEqual(t, time.Since(start), 59*time.Millisecond)
}

func TestCancellingEndsARequestOrAWait(t *testing.T) {
	for _, handler := range []http.HandlerFunc{hang, reply(429, "")} {
		ctx, cancel := context.WithCancel(t.Context())
		opts := serve(t, handler)
		opts.after = func(time.Duration) <-chan time.Time { return nil }
		time.AfterFunc(50*time.Millisecond, cancel)
		_, err := Collect(ctx, queries("m"), opts)
		assert.ErrorIs(t, err, context.Canceled)
	}
}

func TestEmptyResultsAreListedAndEachWarningIsGivenOnce(t *testing.T) {
	list := queries("a + b + recorded", `{__name__=~"a.+"}`, "sum(")
	list[0].Record = "recorded"
	result, err := Collect(t.Context(), list,
		serve(t, reply(200, `{"status": "success", "warnings": ["a store is down"], "data": {"resultType": "vector", "result": []}}`)))
	require.NoError(t, err)
	assert.Equal(t, &Result{Metrics: map[string]promql.Metric{}, Missing: []string{"a", "b"}, Warnings: []string{
		`the server warns: "a store is down"`,
		"r.yaml:3: no statistics for an expression that does not parse",
		"r.yaml:2: no statistics for a selector that names no single metric",
	}}, result)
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

func TestSecretsAreSentButNeverRepeated(t *testing.T) {
	const token, tenant, password = "SECRET+token/=", `SECRET<"tenant">`, "SECRET-password"
	for _, c := range []struct {
		code int
		body string
	}{
		{500, "%s"},
		{500, strings.Repeat("x", 290) + "%s"},
		{429, "%q"},
		{400, "%s"},
		{200, `{"data": {"resultType": %q}}`},
		{200, `{"status": "error", "error": %q}`},
		{200, `{"status": "success", "warnings": [%q], "data": {"resultType": "vector", "result": []}}`},
	} {
		for _, basic := range []bool{false, true} {
			opts := serve(t, func(w http.ResponseWriter, r *http.Request) {
				_, sent, _ := r.BasicAuth()
				assert.True(t, basic && sent == password || !basic && r.Header.Get("Authorization") == "Bearer "+token)
				assert.Equal(t, tenant, r.Header.Get("X-Scope-OrgID"))
				reply(c.code, fmt.Sprintf(c.body, sent+" "+r.Header.Get("Authorization")+" "+r.Header.Get("X-Scope-OrgID")))(w, r)
			})
			opts.Tenant = tenant
			if basic {
				opts.URL = strings.Replace(opts.URL, "//", "//me:"+password+"@", 1)
			} else {
				opts.BearerToken = token
			}
			result, err := Collect(t.Context(), queries("m"), opts)
			// The second is how the basic credentials start in base64.
			assert.NotRegexp(t, "SECR|bWU6", fmt.Sprint(result, err), c.body)
		}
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

func TestNativeHistogramsAreNoticed(t *testing.T) {
	result, err := Collect(t.Context(), queries("m"), serve(t, when("[15m]", reply(200, `{"status": "success", "data": {"resultType": "matrix",
		"result": [{"metric": {}, "histograms": [[10, {"count": "1", "sum": "2"}], [70, {"count": "2", "sum": "3"}]]}]}}`))))
	require.NoError(t, err)
	assert.Equal(t, promql.Metric{Series: 3, SampleInterval: time.Minute, NativeHistograms: true, Labels: map[string]int{}}, result.Metrics["m"])
}
