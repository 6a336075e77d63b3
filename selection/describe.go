package selection

import (
	"fmt"
	"math"
	"time"

	"github.com/planselect/planselect/memo"
)

// roundedUp keeps three significant digits, and so still works as a bound.
func roundedUp(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return (d + unit - 1).Truncate(unit)
}

// wholeBytes rounds up, but not for what rounding errors have added to a sum.
func wholeBytes(bytes float64) float64 {
	const roundingError = 1e-13
	return math.Ceil(bytes * (1 - roundingError))
}

// describe puts a demand into words. withOthers says which plans its nearest value is about.
func describe(m *memo.Memo, d Demand, withOthers string) string {
	var candidate string
	if d.Candidate >= 0 {
		c := m.Candidate(d.Candidate)
		candidate = fmt.Sprintf("%q of group %q", c.Op, m.Group(c.Group).Name)
	}
	switch d.Kind {
	case Readers:
		return "the constraint on the readers of " + candidate
	case Pinned:
		return "the pin on " + candidate
	case HeldBytes:
		if d.Nearest > 0 {
			return fmt.Sprintf("the smallest plan%s holds %.0f bytes, over max_held_bytes %.0f", withOthers, wholeBytes(d.Nearest), m.MaxHeldBytes())
		}
		return fmt.Sprintf("max_held_bytes is %.0f", m.MaxHeldBytes())
	}
	q := m.Query(d.Query)
	maxLatency, _ := q.LatencyBound()
	var text string
	switch {
	case d.Kind == Required:
		text = "must use " + candidate
	case d.Kind == MaxLatency && d.Nearest > 0:
		fastest := roundedUp(time.Duration(math.Round(d.Nearest * float64(time.Second))))
		text = fmt.Sprintf("the fastest plan%s takes %v, over max_latency %v", withOthers, fastest, maxLatency)
	case d.Kind == MaxLatency:
		text = fmt.Sprintf("max_latency is %v", maxLatency)
	case d.Kind == Accuracy && d.Nearest > 0:
		text = fmt.Sprintf("the most accurate plan%s needs epsilon %v, over the target %v", withOthers, d.Nearest, q.Accuracy.Epsilon)
	case d.Kind == Accuracy:
		text = fmt.Sprintf("no plan%s is within epsilon %v at delta %v", withOthers, q.Accuracy.Epsilon, q.Accuracy.Delta)
	case q.Accuracy.Metric == memo.Exact:
		text = "must be answered, with no error"
	default:
		text = fmt.Sprintf("must be answered, either exactly or by an estimate with %v error", q.Accuracy.Metric)
	}
	return fmt.Sprintf("query %q: %s", q.Name, text)
}
