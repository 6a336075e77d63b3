package memo

import (
	"math"
	"time"
)

// QueryID numbers the queries of a memo from 0.
type QueryID int32

// Query asks for a group's result, again and again.
type Query struct {
	// Name defaults to the query's ID, as in "#0".
	Name string
	// Source says where the query was written, as in "rules.yaml:12".
	Source   string
	Root     GroupID
	Require  Requirement
	Schedule Schedule
	// Weight, if set, multiplies the schedule's rate. It is a frequency that says
	// nothing of when, so the query is in a schedule group of its own.
	Weight float64
	// Accuracy is the target. The zero value asks for an exact result.
	Accuracy Accuracy
	// MaxLatency, if set, bounds the summed latency of the query-time runs and
	// edges that the query depends on. A bound of zero is [ZeroLatency].
	MaxLatency time.Duration
}

// ZeroLatency is the MaxLatency of a query that may not wait at all, since 0
// means that there is no bound.
const ZeroLatency time.Duration = math.MinInt64

// LatencyBound returns the query's bound on latency, if it has one.
func (q *Query) LatencyBound() (bound time.Duration, ok bool) {
	return max(q.MaxLatency, 0), q.MaxLatency != 0
}

// Schedule says when a query runs: at Phase plus each multiple of Interval.
// The zero value runs once. Queries of equal schedule form a schedule group.
type Schedule struct {
	Interval time.Duration
	Phase    time.Duration
	// Steps is the number of points in one request, Step apart. Both are zero
	// for an instant query.
	Steps int
	Step  time.Duration
}

// Rate returns executions per second. A request that runs once counts as one
// request a second.
func (s Schedule) Rate() float64 {
	steps := float64(max(s.Steps, 1))
	if s.Interval == 0 {
		return steps
	}
	return steps / s.Interval.Seconds()
}

// Span returns the time from a request's first point to its last.
func (s Schedule) Span() time.Duration { return time.Duration(max(s.Steps-1, 0)) * s.Step }

// Aligned reports whether every point falls on a multiple of width.
func (s Schedule) Aligned(width time.Duration) bool {
	return width == 0 || s.Interval%width == 0 && s.Phase%width == 0 && s.Step%width == 0
}

// canonical gives schedules with the same points the same value.
func (s Schedule) canonical() Schedule {
	if s.Steps == 0 || s.Steps == 1 {
		s.Steps, s.Step = 0, 0
	}
	if s.Interval > 0 && s.Phase > 0 {
		s.Phase %= s.Interval
	}
	return s
}
