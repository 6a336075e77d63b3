package promql

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/memo"
)

// Limits on a workload. An expression past maxReach or maxPoints is skipped.
const (
	maxQueries = 100_000
	maxBlocks  = 100_000
	// maxParts bounds the selectors, numbers and operators of all queries, and
	// maxCandidates those of the memo before it gets shared variants. Together they
	// keep building within a few gigabytes.
	maxParts      = 1_000_000
	maxCandidates = 2_000_000
	// maxTotalBlocks bounds the blocks that trees are built over, which take
	// about 400 bytes each. Metrics with as many equal blocks count once.
	maxTotalBlocks = 1_000_000
	maxSeries      = 1e12
	maxPrice       = 1e12
	// maxReach bounds each duration, and how far back an expression reads.
	maxReach = 20 * 365 * 24 * time.Hour
	// maxPoints bounds the evaluations of nested subqueries in one evaluation.
	maxPoints = 1e12
)

func (w *Workload) validate() error {
	if len(w.Queries) > maxQueries {
		return fmt.Errorf("the workload has %d queries, over the limit of %d", len(w.Queries), maxQueries)
	}
	if w.Widths > AllDivisors {
		return fmt.Errorf("no such choice of widths: %d", w.Widths)
	}
	if err := cmp.Or(
		within("defaults", w.Defaults.validate()),
		within("deployment", w.Deployment.validate()),
		within("prices", w.validatePrices()),
		checkNames("sharing rule", w.Disabled, Rules()),
	); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(w.Metrics)) {
		if err := w.Metrics[name].validate(); err != nil {
			return fmt.Errorf("metric %q: %w", name, err)
		}
	}
	for _, q := range w.Queries {
		if err := q.validate(); err != nil {
			return within(q.describe(), err)
		}
	}
	return nil
}

func (w *Workload) validatePrices() error {
	if w.Prices == nil {
		return nil
	}
	return cmp.Or(
		checkNumber("an operation", w.Prices.CPUOp, maxPrice),
		checkNumber("a scanned byte", w.Prices.ScannedByte, maxPrice),
		checkNumber("memory", w.Prices.MemoryByteSecond, maxPrice),
		checkNumber("disk", w.Prices.DiskByteSecond, maxPrice))
}

func (d Defaults) validate() error {
	return cmp.Or(checkMilliseconds("the interval", d.Interval), checkStatistics(d.Series, d.SampleInterval))
}

func (d Deployment) validate() error {
	if d.FanOut.MaxReads < 0 || d.FanOut.MaxMerges < 0 || d.FanOut.MaxMerges == 1 {
		return errors.New("a fan-out tree needs at least 1 block to a read and 2 children to a merge")
	}
	return cmp.Or(
		checkNames("sketch family", d.Sketches, Sketches()),
		checkNumber("the limit on held bytes", d.MaxHeldBytes, memo.MaxAmount),
		checkNumber("the cost of a hop", d.FanOut.HopCost, maxPrice),
		checkDuration("the latency of a hop", d.FanOut.HopLatency))
}

func (q Query) validate() error {
	s, a := q.Schedule, q.Accuracy
	switch {
	case s.Span > 0 && s.Step == 0:
		return errors.New("a span needs a step")
	case a.Metric > memo.AbsoluteError:
		return fmt.Errorf("no such error metric: %v", a.Metric)
	}
	return cmp.Or(
		checkMilliseconds("the interval", s.Interval), checkMilliseconds("the phase", s.Phase),
		checkMilliseconds("the step", s.Step), checkMilliseconds("the span", s.Span),
		checkNumber("epsilon", a.Epsilon, 1), checkNumber("delta", a.Delta, 1),
		checkDuration("the max latency", q.MaxLatency))
}

func (q Query) name() string { return cmp.Or(q.Name, q.Record, normal.Abbreviate(q.Expr)) }

func (q Query) describe() string {
	if q.Source == "" {
		return fmt.Sprintf("query %q", q.name())
	}
	return fmt.Sprintf("%s: query %q", q.Source, q.name())
}

func checkStatistics(series int, sampleInterval time.Duration) error {
	return cmp.Or(checkNumber("the number of series", float64(series), maxSeries), checkMilliseconds("the sample interval", sampleInterval))
}

func checkNumber(name string, v, limit float64) error {
	if !(v >= 0 && v <= limit) {
		return fmt.Errorf("%s is %v, but must be from 0 to %v", name, v, limit)
	}
	return nil
}

func checkDuration(name string, d time.Duration) error {
	if d < 0 || d > maxReach {
		return fmt.Errorf("%s is %v, but must be from 0 to %s", name, d, normal.Duration(maxReach))
	}
	return nil
}

func checkMilliseconds(name string, d time.Duration) error {
	if d%time.Millisecond != 0 {
		return fmt.Errorf("%s is %v, but must be whole milliseconds", name, d)
	}
	return checkDuration(name, d)
}

func checkNames[T ~string](kind string, names, known []T) error {
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("no %s %q: there are %q", kind, name, known)
		}
	}
	return nil
}

func within(part string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", part, err)
}
