package memo

import (
	"math"
	"strconv"
)

// ErrorMetric is a way to measure the error of an approximate result.
type ErrorMetric uint8

// The error metrics. Rank and absolute errors add up; relative errors compound.
const (
	Exact ErrorMetric = iota
	RankError
	RelativeError
	AbsoluteError
)

// String returns "exact", "rank", "relative" or "absolute".
func (m ErrorMetric) String() string {
	return enumName(m, "exact", "rank", "relative", "absolute")
}

// Accuracy says that the error under Metric is at most Epsilon, except with
// probability Delta. It is a query's target or a candidate's guarantee. The
// zero value is exact.
type Accuracy struct {
	Metric  ErrorMetric
	Epsilon float64
	Delta   float64
}

// MaxApproximations is the most approximate runs that one query can depend on.
const MaxApproximations = 1 << 20

// divisionSlack lets a guarantee that came from Divide fit despite rounding.
const divisionSlack = 1 + 1e-12

// Divide returns an n-th of the target: what each of n approximate runs may
// spend so that their errors together stay within it.
func (a Accuracy) Divide(n int) Accuracy {
	each := Accuracy{Metric: a.Metric, Epsilon: a.Epsilon / float64(n), Delta: a.Delta / float64(n)}
	if a.Metric == RelativeError {
		// 1 − (1+ε)^(−1/n), which also holds for a run that is a divisor.
		each.Epsilon = -math.Expm1(-math.Log1p(a.Epsilon) / float64(n))
	}
	return each
}

// Capacity returns the largest n, up to [MaxApproximations], for which one of the
// guarantees fits an n-th of the target. It is 0 if none fits the whole.
func (a Accuracy) Capacity(guarantees []Accuracy) int {
	best := 0.0
	for _, g := range guarantees {
		if a.Metric == Exact || g.Metric != a.Metric {
			continue
		}
		budget, spent := a.Epsilon, g.Epsilon
		if a.Metric == RelativeError {
			budget, spent = math.Log1p(a.Epsilon), -math.Log1p(-min(g.Epsilon, 1))
		}
		best = max(best, min(timesWithin(spent, budget), timesWithin(g.Delta, a.Delta)))
	}
	return int(best)
}

func timesWithin(spent, budget float64) float64 {
	if spent <= 0 {
		return MaxApproximations
	}
	return min(budget/spent*divisionSlack, MaxApproximations)
}

func enumName[T ~uint8](v T, names ...string) string {
	if int(v) < len(names) {
		return names[v]
	}
	return "unknown(" + strconv.Itoa(int(v)) + ")"
}
