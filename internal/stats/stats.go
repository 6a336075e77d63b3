// Package stats asks a Prometheus for the statistics that a workload's costs
// depend on, and writes them as a workload file.
//
// It only reads, sends one request at a time, and contacts no address but the
// one it is given.
package stats

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"

	"github.com/planselect/planselect/promql"
)

// Defaults of [Options].
const (
	DefaultRate         = 20
	DefaultTimeout      = 30 * time.Second
	DefaultTenantHeader = "X-Scope-OrgID"
)

// Options says which server to ask, and how. Only URL is required.
type Options struct {
	URL string
	// BearerToken and Tenant appear in no error, warning or result.
	BearerToken, Tenant string
	TenantHeader        string
	// Rate is the most requests a second.
	Rate float64
	// Timeout bounds each request.
	Timeout time.Duration
	// Progress, if set, is called after each metric.
	Progress func(done, total int)

	after func(time.Duration) <-chan time.Time // replaces time.After in tests
}

// Result is what a server knows of a workload's metrics.
type Result struct {
	Metrics map[string]promql.Metric
	// Missing lists, in order, the metrics that have no series or that the server
	// refused to count, but for those that the workload itself records.
	Missing []string
	// Warnings holds each warning once.
	Warnings []string
}

// Collect measures the metrics that the queries read. A question that the
// server refuses, as past its limits, gives a warning; any other failure is an error.
func Collect(ctx context.Context, queries []promql.Query, opts Options) (*Result, error) {
	if opts.after == nil {
		opts.after = time.After
	}
	c, err := newClient(opts)
	if err != nil {
		return nil, err
	}
	defer c.transport.CloseIdleConnections()
	s := &survey{client: c, api: v1.NewAPI(c), warned: map[string]bool{}, Result: Result{Metrics: map[string]promql.Metric{}}}

	needed := needsOf(queries)
	s.warnOf(needed.unparsed, "an expression that does not parse")
	s.warnOf(needed.unnamed, "a selector that names no single metric")
	recorded := map[string]bool{}
	for _, q := range queries {
		recorded[q.Record] = true
	}
	for i, name := range slices.Sorted(maps.Keys(needed.metrics)) {
		metric, err := s.measure(ctx, name, needed.metrics[name])
		switch {
		case err != nil:
			return nil, fmt.Errorf("asking %s about %q: %w", c.server, name, err)
		case metric.Series > 0:
			s.Metrics[name] = metric
		case !recorded[name]:
			s.Missing = append(s.Missing, name)
		}
		if opts.Progress != nil {
			opts.Progress(i+1, len(needed.metrics))
		}
	}
	if s.refusal != "" && !s.answered {
		return nil, fmt.Errorf("%s refused every query: %s", c.server, s.refusal)
	}
	return &s.Result, nil
}

type survey struct {
	Result
	client   *client
	api      v1.API
	warned   map[string]bool
	answered bool
	refusal  string // the latest
}

func (s *survey) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !s.warned[text] {
		s.warned[text] = true
		s.Warnings = append(s.Warnings, text)
	}
}

func (s *survey) warnOf(sources []string, what string) {
	for _, source := range sources {
		s.warn("%s: no statistics for %s", source, what)
	}
}

// check notes what came with a reply about a metric. It returns nil for a refusal.
func (s *survey) check(metric string, warnings v1.Warnings, err error) error {
	for _, w := range warnings {
		s.warn("the server warns: %s", s.client.quote(w))
	}
	fault, fromServer := errors.AsType[*v1.Error](err)
	switch {
	case !fromServer:
		s.answered = s.answered || err == nil
		return err
	case fault.Type == v1.ErrBadResponse:
		return fmt.Errorf("the reply is not one of the Prometheus API: %s", s.client.quote(fault.Msg))
	}
	s.refusal = s.client.quote(fault.Msg + " " + fault.Detail)
	s.warn("the server refused a query about %q: %s", metric, s.refusal)
	return nil
}
