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
	// Missing lists, in order, the metrics that have no series, but for those
	// that the workload itself records.
	Missing []string
	// Unanswered lists those of which a query timed out or was refused. They are
	// in Metrics as far as they were measured.
	Unanswered []string
	// Warnings holds each warning once.
	Warnings []string
}

// Collect measures the metrics that the queries read. A metric that is too much
// for the server gives a warning, and any other failure an error.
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
	if err := s.probe(ctx); err != nil {
		return nil, err
	}

	needed := needsOf(queries)
	s.warnOf(needed.unparsed, "an expression that does not parse")
	s.warnOf(needed.unnamed, "a selector that names no single metric")
	recorded := map[string]bool{}
	for _, q := range queries {
		recorded[q.Record] = true
	}
	for i, name := range slices.Sorted(maps.Keys(needed.metrics)) {
		if err := s.add(ctx, name, needed.metrics[name], recorded[name]); err != nil {
			return nil, err
		}
		if opts.Progress != nil {
			opts.Progress(i+1, len(needed.metrics))
		}
	}
	if len(s.Metrics) == 0 && s.failure != nil {
		return nil, fmt.Errorf("no metric could be measured: %w", s.failure)
	}
	return &s.Result, nil
}

type survey struct {
	Result
	client  *client
	api     v1.API
	warned  map[string]bool
	failure error // of the latest metric that went unanswered
}

// probe asks what any server that works can answer.
func (s *survey) probe(ctx context.Context) error {
	if _, _, err := s.count(ctx, "vector(1)"); err != nil {
		return fmt.Errorf("asking %s: %w", s.client.server, err)
	}
	return nil
}

func (s *survey) add(ctx context.Context, name string, needed *need, recorded bool) error {
	metric, err := s.measure(ctx, name, needed)
	if metric.Series > 0 {
		s.Metrics[name] = metric
	}
	if err == nil {
		if metric.Series == 0 && !recorded {
			s.Missing = append(s.Missing, name)
		}
		return nil
	}
	s.failure = fmt.Errorf("asking %s about %q: %w", s.client.server, name, err)
	if !errors.Is(err, errRefused) && !errors.Is(err, errTimeout) {
		return s.failure
	}
	s.Unanswered = append(s.Unanswered, name)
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

func (s *survey) warnOf(sources []string, what string) {
	for _, source := range sources {
		s.warn("%s: no statistics for %s", source, what)
	}
}

var (
	errRefused = errors.New("refused")
	// errNotTheAPI leaves the cause out, which can hold any piece of the reply.
	errNotTheAPI = errors.New("the reply is empty, or not one of the Prometheus API")
)

// check notes the warnings of a reply, and makes its error fit to print.
func (s *survey) check(warnings v1.Warnings, err error) error {
	for _, w := range warnings {
		s.warn("the server warns: %s", s.client.quote(w))
	}
	switch fault, fromServer := errors.AsType[*v1.Error](err); {
	case !fromServer:
		return err
	case fault.Type == v1.ErrBadResponse:
		return errNotTheAPI
	default:
		return fmt.Errorf("%w: %s", errRefused, s.client.quote(fault.Msg+" "+fault.Detail))
	}
}
