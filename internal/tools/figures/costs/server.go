//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"

	"github.com/klauspost/compress/snappy"
	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/prompb"

	"github.com/planselect/planselect/internal/tools/measure/promserver"
)

// server is a real Prometheus on loopback, with three hours of samples.
type server struct {
	*promserver.Server
	ctx  context.Context
	data string
	now  time.Time
}

func startServer(ctx context.Context) *server {
	s := &server{ctx: ctx, data: must(os.MkdirTemp("", "costs")), now: time.Now().Truncate(time.Hour)}
	// Only remote write takes native histograms with past times.
	s.Server = must(promserver.Start(ctx, s.data, "--web.enable-remote-write-receiver", "--enable-feature=native-histograms"))
	// A chunk holds half an hour, and the queries start in the middle of one.
	s.now = s.now.Add(-15 * time.Minute)
	rng := rand.New(rand.NewPCG(1, 1))
	counters, hits := make([]float64, serverSeries), make([]int64, serverHistograms)
	for at := s.now.Add(-170 * time.Minute); !at.After(s.now); at = at.Add(scrape) {
		sample := func(name string, i int, v float64) prompb.TimeSeries {
			return prompb.TimeSeries{Labels: serverLabels(name, i), Samples: []prompb.Sample{{Timestamp: at.UnixMilli(), Value: v}}}
		}
		batch := []prompb.TimeSeries{sample("one", 0, 1)}
		for i := range counters {
			counters[i] += float64(rng.IntN(1000))
			batch = append(batch, sample("m", i, counters[i]))
		}
		for i := range hits {
			hits[i] += rng.Int64N(100)
			h := prompb.FromIntHistogram(at.UnixMilli(), evenHistogram(hits[i]))
			batch = append(batch, prompb.TimeSeries{Labels: serverLabels("h", i), Histograms: []prompb.Histogram{h}})
		}
		request := must((&prompb.WriteRequest{Timeseries: batch}).Marshal())
		s.post("write", "application/x-protobuf", snappy.Encode(nil, request))
	}
	return s
}

// serverLabels returns eight labels. Ten series at a time make a classic histogram.
func serverLabels(name string, i int) []prompb.Label {
	bound := strconv.Itoa(i % 10)
	if i%10 == 9 {
		bound = "+Inf"
	}
	return prompb.FromLabels(labels.FromStrings(
		"__name__", name, "cluster", "production", "namespace", "default", "service", "frontend", "region", "west",
		"job", strconv.Itoa(i/10%4), "instance", "host-"+strconv.Itoa(i/10), "le", bound), nil)
}

// evenHistogram returns a native histogram with so many hits in each bucket.
func evenHistogram(hits int64) *histogram.Histogram {
	deltas := make([]int64, serverBuckets)
	deltas[0] = hits
	return &histogram.Histogram{
		Schema: 2, Count: uint64(hits) * serverBuckets, Sum: float64(hits),
		PositiveSpans: []histogram.Span{{Length: serverBuckets}}, PositiveBuckets: deltas,
	}
}

func (s *server) stop() {
	s.Stop()
	check(os.RemoveAll(s.data))
}

// post returns the reply of an endpoint. It stops the server before it gives up.
func (s *server) post(endpoint, contentType string, body []byte) []byte {
	reply, err := s.exchange(endpoint, contentType, body)
	if err != nil {
		s.stop()
	}
	return must(reply, err)
}

func (s *server) exchange(endpoint, contentType string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(s.ctx, http.MethodPost, s.URL+"/api/v1/"+endpoint, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s: %s: %s", endpoint, response.Status, reply)
	}
	return reply, err
}

// time returns the nanoseconds that the server says a query took.
func (s *server) time(p probe) float64 {
	unix := func(t time.Time) []string { return []string{strconv.FormatInt(t.Unix(), 10)} }
	endpoint, form := "query", url.Values{"query": {p.expr}, "stats": {"all"}, "time": unix(s.now)}
	if p.steps > 0 {
		endpoint = "query_range"
		form["start"], form["end"], form["step"] = unix(s.now.Add(-time.Duration(p.steps)*scrape)), unix(s.now), []string{scrape.String()}
	}
	var reply struct {
		Data struct {
			Stats struct {
				Timings struct{ ExecTotalTime float64 }
			}
		}
	}
	check(json.Unmarshal(s.post(endpoint, "application/x-www-form-urlencoded", []byte(form.Encode())), &reply))
	return reply.Data.Stats.Timings.ExecTotalTime * float64(time.Second)
}
