package verify

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/model/labels"
	prom "github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
)

// row is one number of a PromQL value. Only those of a range vector have a time.
type row struct {
	labels labels.Labels
	time   int64
	value  float64
}

func (r row) String() string {
	if r.time != 0 {
		return r.labels.String() + " @ " + strconv.FormatInt(r.time, 10)
	}
	return r.labels.String()
}

func compareRows(a, b row) int {
	return cmp.Or(labels.Compare(a.labels, b.labels), cmp.Compare(a.time, b.time))
}

// rows is in order of labels and time.
type rows []row

func rowsOf(v parser.Value) (all rows) {
	switch v := v.(type) {
	case prom.Scalar:
		all = rows{{value: v.V}}
	case prom.String:
		all = rows{{labels: labels.FromStrings("string", v.V)}}
	case prom.Vector:
		for _, s := range v {
			if s.H != nil {
				all = appendHistogram(all, s.Metric, 0, s.H)
			} else {
				all = append(all, row{labels: s.Metric, value: s.F})
			}
		}
	case prom.Matrix:
		for _, s := range v {
			for _, p := range s.Floats {
				all = append(all, row{s.Metric, p.T, p.F})
			}
			for _, p := range s.Histograms {
				all = appendHistogram(all, s.Metric, p.T, p.H)
			}
		}
	}
	slices.SortFunc(all, compareRows)
	return all
}

// appendHistogram adds a row for the count, the sum and each bucket in use.
func appendHistogram(all rows, set labels.Labels, time int64, h *histogram.FloatHistogram) rows {
	add := func(part string, value float64) {
		all = append(all, row{labels.NewBuilder(set).Set("__histogram__", part).Labels(), time, value})
	}
	add("count", h.Count)
	add("sum", h.Sum)
	for buckets := h.AllBucketIterator(); buckets.Next(); {
		if b := buckets.At(); b.Count != 0 {
			add(fmt.Sprintf("%g to %g", b.Lower, b.Upper), b.Count)
		}
	}
	return all
}

func (all rows) hasNumber() bool {
	return slices.ContainsFunc(all, func(r row) bool { return !math.IsNaN(r.value) })
}

// otherSeries describes the first row that only one side has, if there is one.
func otherSeries(want, got rows) string {
	for i := range max(len(want), len(got)) {
		switch {
		case i == len(got) || i < len(want) && compareRows(want[i], got[i]) < 0:
			return fmt.Sprintf("the plan lacks %v, for which Prometheus gives %v", want[i], want[i].value)
		case i == len(want) || compareRows(want[i], got[i]) > 0:
			return fmt.Sprintf("the plan gives %v for %v, which Prometheus lacks", got[i].value, got[i])
		}
	}
	return ""
}

const (
	// exactTolerance is the relative difference that rounding may make.
	exactTolerance = 1e-9
	// zeroTolerance is what rounding may leave of a difference that is zero.
	zeroTolerance = 1e-12
)

// within reports whether got is at most slack from want, but for rounding.
func within(want, got, slack float64) bool {
	if math.IsNaN(want) || math.IsInf(want, 0) {
		return cmp.Compare(want, got) == 0
	}
	return math.Abs(got-want) <= slack+max(exactTolerance*math.Abs(want), zeroTolerance)
}

// otherValue describes the first value with more than a relative error, of two
// results with the same series.
func otherValue(want, got rows, relative float64) string {
	for i, w := range want {
		if !within(w.value, got[i].value, relative*math.Abs(w.value)) {
			return fmt.Sprintf("the plan gives %v for %v, and Prometheus %v", got[i].value, w, w.value)
		}
	}
	return ""
}
