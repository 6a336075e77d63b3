package querylog

import (
	"slices"
	"time"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/promql"
)

// Query is a distinct query of a log.
type Query struct {
	Expr string
	// At is its first request.
	At    document.Position
	Group RuleGroup
	// Schedule has the mean span, and no interval if the log covers no time.
	Schedule promql.Schedule
}

// Queries returns the log's queries, the most frequent first.
func (log *Log) Queries() []Query {
	covered := log.covered()
	var queries []Query
	for _, k := range log.ranked() {
		c := log.counts[k]
		schedule := promql.Schedule{Interval: roundOff(c.interval(covered))}
		mean := time.Duration(c.spanSeconds / float64(c.requests) * float64(time.Second))
		// A range shorter than its step has one point.
		if k.step > 0 && mean >= k.step {
			schedule.Step, schedule.Span = k.step, min(mean.Round(k.step), document.MaxDuration)
		}
		queries = append(queries, Query{Expr: k.expr, At: c.first, Group: k.group, Schedule: schedule})
	}
	return queries
}

// covered returns the time that lies within any file's period.
func (log *Log) covered() time.Duration {
	periods := slices.SortedFunc(slices.Values(log.periods), func(a, b period) int { return a.start.Compare(b.start) })
	var seconds float64
	var end time.Time
	for _, p := range periods {
		if p.start.Before(end) {
			p.start = end
		}
		if p.end.After(end) {
			seconds, end = seconds+p.length().Seconds(), p.end
		}
	}
	return time.Duration(min(seconds, document.MaxDuration.Seconds()) * float64(time.Second))
}

// interval returns the mean time between two requests. A query that runs all
// through the log has one gap fewer than requests: two that lie 30s apart, in a
// log of 30s, run every 30s. Any other is spread over the time that is covered.
func (c *count) interval(covered time.Duration) time.Duration {
	n := time.Duration(c.requests)
	if n > 1 {
		gap := min(c.length(), covered) / (n - 1)
		if covered-c.length() < 2*gap {
			return gap
		}
	}
	return covered / n
}

// roundOff returns the roundest duration within 2% of d. A measured 29.98s is a
// timer of 30s, and windows can be shared only between intervals that divide.
func roundOff(d time.Duration) time.Duration {
	units := []time.Duration{24 * time.Hour, time.Hour, time.Minute, 5 * time.Second, time.Second, 100 * time.Millisecond, 10 * time.Millisecond}
	for _, unit := range units {
		if rounded := d.Round(unit); (rounded - d).Abs() <= d/50 {
			return rounded
		}
	}
	return max(d.Round(time.Millisecond), time.Millisecond)
}
