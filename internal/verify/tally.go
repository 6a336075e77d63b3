package verify

import (
	"time"

	"gonum.org/v1/gonum/stat/distuv"
)

// tally counts a query's verdicts, and keeps the first of each kind.
type tally struct {
	points int
	kinds  [verdictKinds]finding
}

type finding struct {
	count  int
	at     time.Time
	detail string
}

func (t *tally) record(at int64, v verdict) {
	t.points++
	f := &t.kinds[v.kind]
	if f.count++; f.count == 1 {
		f.at, f.detail = time.UnixMilli(at).UTC(), v.detail
	}
}

// falseAlarm is the chance of calling a sketch wrong that fails as often as δ allows.
const falseAlarm = 1e-3

// mismatch returns the finding that shows the plan wrong, if there is one.
func (t *tally) mismatch(delta float64) (finding, bool) {
	if t.kinds[differed].count > 0 {
		return t.kinds[differed], true
	}
	misses := t.kinds[missed]
	if misses.count == 0 || delta == 0 {
		return misses, misses.count > 0
	}
	trials := distuv.Binomial{N: float64(misses.count + t.kinds[agreed].count), P: delta}
	return misses, trials.Survival(float64(misses.count-1)) < falseAlarm
}

// whyNotChecked returns why a query with no mismatch shows nothing, or "".
func (q *query) whyNotChecked() string {
	switch t := &q.tally; {
	case q.tooLarge != nil:
		return "too large to run: " + q.tooLarge.Error()
	case t.kinds[tied].count > 0:
		return "results differ, but only where topk or bottomk may pick any of equal series"
	case t.kinds[agreed].count > 0:
		return ""
	case t.kinds[failed].count > 0:
		return "Prometheus fails on the generated series: " + t.kinds[failed].detail
	default:
		return "the result was always empty or NaN"
	}
}
