package dashboard

import (
	"time"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/promql"
)

// What a view can assume. The subject of each is a query's name.
const (
	// AssumedViewInterval is the time between two views, where nothing states it.
	AssumedViewInterval promql.Statistic = "view_interval"
	// AssumedRefresh is a dashboard's refresh, which holds if one viewer keeps it open.
	AssumedRefresh promql.Statistic = "refresh"
	// AssumedPoints is the width of a panel in pixels.
	AssumedPoints promql.Statistic = "points"
	// AssumedTimeRange is the range of a dashboard that saves none.
	AssumedTimeRange promql.Statistic = "time_range"
	// AssumedVariable is a value that was made up, as in "$job = var_job".
	AssumedVariable promql.Statistic = "variable"
	// AssumedRepeats is a variable, as in "$job", by which a panel repeats. The
	// file does not hold its values, so the panel counts once.
	AssumedRepeats promql.Statistic = "repeats"
)

// Request is a query that a view sends, or a target that sends none.
type Request struct {
	// Name is "dashboard/panel", with "/refId" if the panel has several targets.
	// The requests of one target have the same.
	Name string
	// Query is the request's unique name in the workload, once it is part of one.
	Query string
	At    document.Position
	// Written is the target's expr, if it has one.
	Written document.Value
	// Skip, if set, says why the target cannot be planned.
	Skip string
	// OtherLanguage reports that the target is known not to be PromQL.
	OtherLanguage bool

	// Expr is the expression with its variables filled in, at the places in Fills.
	Expr  string
	Fills []Fill
	// Planned is Expr with the panel's time shift and the saved ad hoc filters.
	Planned string
	// Filtered reports that a viewer can add filters or groupings on any label.
	Filtered bool
	// Step and Span are zero for an instant query.
	Step, Span time.Duration
	// Reach is how long before now the panel's time range starts. For a range of
	// fixed dates it is the longest duration.
	Reach time.Duration
	// Record is the metric that a rule of Grafana's stores the result as.
	Record string
	// Assumed has no subjects yet.
	Assumed []promql.Assumption

	scope  *scope
	timing timing
}

// Fill is a variable's place in an expression.
type Fill struct {
	// Start and End are the offsets of its value.
	Start, End int
	// Written is the reference, such as $job or ${window}.
	Written  string
	InString bool
	// Fixed reports that no viewer can change the value.
	Fixed bool
}

// Fill fills in the variables of another expression as they are for this request.
func (r *Request) Fill(written string) string {
	f := filler{scope: r.scope, timing: &r.timing, room: maxFillBytes}
	return f.fill(written)
}
