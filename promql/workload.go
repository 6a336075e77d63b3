package promql

import (
	"cmp"
	"slices"
	"time"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/internal/prom/estimate"
	"github.com/planselect/planselect/memo"
)

// Workload is the queries to plan, with what is known of their data and their
// engine. Every zero value is a default, so queries alone are enough.
type Workload struct {
	Defaults   Defaults
	Deployment Deployment
	Widths     Widths
	// Prices defaults to [costs.DefaultPrices].
	Prices *costs.Prices
	// Metrics holds statistics by metric name.
	Metrics map[string]Metric
	// Disabled lists the sharing rules to switch off.
	Disabled []Rule
	Queries  []Query
}

// What is assumed where a workload says nothing.
const (
	DefaultInterval       = time.Minute
	DefaultSeries         = 1000
	DefaultSampleInterval = 15 * time.Second
	// DefaultGroups is how many groups the labels without a count make together.
	DefaultGroups = estimate.UnknownGroups
)

// Defaults stand in for what a query or a metric leaves out.
type Defaults struct {
	// Interval is also the step of a subquery that states none.
	Interval       time.Duration
	Series         int
	SampleInterval time.Duration
}

// withDefaults returns the workload with a default in place of each zero setting.
func (w Workload) withDefaults() Workload {
	w.Defaults = Defaults{
		Interval:       cmp.Or(w.Defaults.Interval, DefaultInterval),
		Series:         cmp.Or(w.Defaults.Series, DefaultSeries),
		SampleInterval: cmp.Or(w.Defaults.SampleInterval, DefaultSampleInterval),
	}
	if w.Prices == nil {
		w.Prices = new(costs.DefaultPrices())
	}
	if w.Deployment.Sketches == nil {
		w.Deployment.Sketches = Sketches()
	}
	if slices.ContainsFunc(w.Queries, func(q Query) bool { return q.Kind != PlainQuery }) {
		w.Deployment.Prometheus = true
	}
	w.Deployment.ManyLevels = w.Deployment.ManyLevels || w.Deployment.Prometheus
	return w
}

// Deployment says what the engine can do. The zero value maintains states as
// samples arrive, retains raw data, and keeps no query-time result.
type Deployment struct {
	// Prometheus prices the workload as a Prometheus server pays: with its times,
	// and with one retention for all metrics, which no plan shortens. It is implied
	// by any query that is not a [PlainQuery].
	Prometheus bool
	// GroupsShare is set if queries of one schedule can share an evaluation even
	// where their [Query.Group] differs. On Prometheus each group runs at a time of
	// its own.
	GroupsShare bool
	// ManyLevels offers [MultiLevelWindows] to instant queries too, for a cheaper
	// plan and a longer search. It is implied by Prometheus.
	ManyLevels bool
	// NoIngestion is set if nothing can be computed as samples arrive.
	NoIngestion bool
	// NoRaw is set if raw samples are not retained.
	NoRaw bool
	// ResultsRetained is set if query-time results can outlive an evaluation.
	ResultsRetained bool
	// MemoryOnly is set if chains of windows cannot lie on disk.
	MemoryOnly bool
	// Sketches lists the engine's sketch families. Nil means all of
	// [Sketches], and an empty list none.
	Sketches []Family
	// MaxHeldBytes, if positive, caps all that a plan keeps, raw data included.
	MaxHeldBytes float64
	FanOut       FanOutLimits
}

// FanOutLimits shapes and prices the trees that read a metric's blocks.
type FanOutLimits struct {
	// MaxReads is the most blocks of a READ, and MaxMerges the most children of
	// a MERGE. They default to 4 and 20.
	MaxReads  int
	MaxMerges int
	// HopCost is the cost of calling one node of a tree, in the unit of the
	// prices. It defaults to the price of 50,000 operations.
	HopCost float64
	// HopLatency is the time that such a call takes. It defaults to 500µs.
	HopLatency time.Duration
}

// Widths says which window widths are offered.
type Widths uint8

const (
	// UsefulWidths offers only the widths, and the sketch sizes at each width,
	// that an optimum can need.
	UsefulWidths Widths = iota
	// AllDivisors offers every whole number of milliseconds that fits.
	AllDivisors
)

// Query is one recurring PromQL query.
type Query struct {
	// Name defaults to Record, or else to the expression.
	Name string
	// Source says where the query was written, as in "rules.yaml:12".
	Source string
	Kind   QueryKind
	Expr   string
	// Alert is set for an alerting rule.
	Alert bool
	// Record is the metric that a recording rule writes.
	Record string
	// Labels are those that a recording rule sets on every series it writes.
	Labels map[string]string
	// Group names the rule group or the dashboard that the query belongs to. It
	// must tell groups of one name in different files apart, and is part of the
	// keys of the query's candidates.
	Group    string
	Schedule Schedule
	// Accuracy is exact if Epsilon is 0. Otherwise a Metric left zero follows
	// the outermost operator that has a sketch: rank error for a quantile,
	// relative for a distinct count and absolute for topk. A Delta of 0 allows
	// only sketches that never fail.
	Accuracy memo.Accuracy
	// MaxLatency, if set, bounds the time to evaluate one point.
	MaxLatency time.Duration
}

// QueryKind says where a query comes from. See [Deployment.Prometheus].
type QueryKind uint8

// The kinds of query.
const (
	PlainQuery QueryKind = iota
	RuleQuery
	PanelQuery
	// LoggedQuery comes from Prometheus's query log.
	LoggedQuery
)

// String returns "query", "rule", "panel" or "logged".
func (k QueryKind) String() string {
	switch k {
	case RuleQuery:
		return "rule"
	case PanelQuery:
		return "panel"
	case LoggedQuery:
		return "logged"
	default:
		return "query"
	}
}

// Schedule says when a query runs: at Phase plus each multiple of Interval.
// All four are whole milliseconds.
type Schedule struct {
	Interval time.Duration
	Phase    time.Duration
	// A range query asks for a point each Step, going back as far as Span.
	// Without a Span the query is an instant query.
	Step time.Duration
	Span time.Duration
}
