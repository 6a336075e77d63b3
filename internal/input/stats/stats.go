package stats

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/prometheus/common/model"

	"github.com/planselect/planselect/promql"
)

// Defaults of [Options].
const (
	DefaultRate    = 20
	DefaultTimeout = 30 * time.Second
)

// Options says which server to ask, and how. Only URL is required.
type Options struct {
	URL string
	// BearerToken, Password and Tenant appear in no error, warning or result.
	// The password is that of the URL's user, unless the URL holds one too.
	BearerToken, Password, Tenant string
	// TenantHeader replaces the headers that Mimir, Cortex and Thanos read.
	TenantHeader string
	// AllowPlainHTTP lets a token or a password go unencrypted to another machine.
	AllowPlainHTTP bool
	// Rate is the most requests a second.
	Rate float64
	// Timeout bounds each request.
	Timeout time.Duration
	// Progress, if set, is called before each metric.
	Progress func(metric string, done, total int)

	// Tests replace the waits and the network.
	backoff retryablehttp.Backoff
	dial    func(ctx context.Context, network, address string) (net.Conn, error)
}

// Result is what a server knows of a workload's metrics.
type Result struct {
	Metrics map[string]promql.Metric
	// Unmeasured lists the selectors, with their windows, that were too much for
	// the server. The other figures of their metrics hold.
	Unmeasured []string
	// Warnings holds each warning once.
	Warnings []string
}

// Names returns, in order, the metrics that pass a test.
func (r *Result) Names(test func(promql.Metric) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.Metrics)), func(name string) bool { return !test(r.Metrics[name]) })
}

// Collect measures the metrics that the queries read or record. A metric on
// which the server fails is marked as partial. It is an error if the server
// stops answering, or fails on every metric.
func Collect(ctx context.Context, queries []promql.Query, opts Options) (*Result, error) {
	c, err := newClient(opts)
	if err != nil {
		return nil, err
	}
	defer c.transport.CloseIdleConnections()
	s := &survey{client: c, warned: map[string]bool{}, Result: Result{Metrics: map[string]promql.Metric{}}}
	if err := s.probe(ctx); err != nil {
		return nil, err
	}

	needed, err := needsOf(ctx, queries)
	if err != nil {
		return nil, err
	}
	for _, source := range needed.unparsed {
		s.warn("%s: no statistics for an expression that does not parse", source)
	}
	s.historyWanted = needed.longestReach + historyMargin
	for i, name := range slices.Sorted(maps.Keys(needed.metrics)) {
		if opts.Progress != nil {
			opts.Progress(name, i, len(needed.metrics))
		}
		if err := s.add(ctx, name, needed.metrics[name]); err != nil {
			return nil, err
		}
	}
	if s.failure != nil && !s.measuredAny {
		return nil, fmt.Errorf("no metric could be measured: %w", s.failure)
	}
	return &s.Result, nil
}

// survey is one run against one server.
type survey struct {
	Result
	client *client
	warned map[string]bool
	// now is the server's time at its latest probe.
	now model.Time
	// historyWanted is how far back the history of a recorded name is followed.
	historyWanted time.Duration
	// loaded counts the server's recording rules by name, once it has been asked.
	loaded map[string]int
	// partial is set if a reply about the current metric was.
	partial     bool
	measuredAny bool
	// failure is that of the latest metric on which the server failed.
	failure error
}

// probe asks what any server that works can answer.
func (s *survey) probe(ctx context.Context) error {
	one, err := s.vector(ctx, "vector(1)")
	if err != nil {
		return fmt.Errorf("asking %s: %w", s.client.server(), err)
	}
	if len(one) > 0 {
		s.now = one[0].Timestamp
	}
	return nil
}

func (s *survey) add(ctx context.Context, name string, needed *need) error {
	s.partial = false
	m := &measurement{survey: s, need: needed, name: name}
	err := m.measure(ctx)
	s.measuredAny = s.measuredAny || err == nil || m.Series > 0
	if s.partial || err != nil {
		// Neither can be told from part of the data.
		m.Absent, m.Writers = false, promql.UnknownWriters
		m.Partial = true
	}
	s.Metrics[name] = m.Metric
	if err == nil {
		return nil
	}
	s.failure = fmt.Errorf("asking %s about %q: %w", s.client.server(), name, err)
	if ctx.Err() != nil || errors.Is(err, errBusy) {
		return s.failure
	}
	s.warn("%v", s.failure)
	// The fault may be the server's and not the metric's.
	return s.probe(ctx)
}

func (s *survey) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !s.warned[text] {
		s.warned[text] = true
		s.Warnings = append(s.Warnings, text)
	}
}
