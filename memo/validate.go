package memo

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// Limits on a memo.
const (
	// MaxCandidates bounds the number of candidates, and of groups.
	MaxCandidates = 5_000_000
	// MaxQueries bounds the number of queries.
	MaxQueries = 1_000_000
	// MaxAmount bounds costs, bytes and prices, so that no product overflows.
	MaxAmount = 1e60
	// MaxDuration bounds durations and spans, so that adding two never overflows.
	MaxDuration = 100 * 365 * 24 * time.Hour
)

type amount struct {
	name  string
	value float64
}

func checkAmounts(amounts ...amount) error {
	for _, a := range amounts {
		if !(a.value >= 0 && a.value <= MaxAmount) {
			return fmt.Errorf("%s is %v, but must be a number from 0 to %v", a.name, a.value, MaxAmount)
		}
	}
	return nil
}

func checkDuration(name string, d time.Duration) error {
	if d < 0 || d > MaxDuration {
		return fmt.Errorf("%s is %v, but must be from 0 to 100 years", name, d)
	}
	return nil
}

// checkNumbers expects the numbers in order of name.
func checkNumbers(numbers []Number) error {
	for i, n := range numbers {
		if math.IsNaN(n.Value) || math.IsInf(n.Value, 0) {
			return fmt.Errorf("property %q is %v, but must be finite", n.Name, n.Value)
		}
		if i > 0 && numbers[i-1].Name == n.Name {
			return fmt.Errorf("property %q is stated twice", n.Name)
		}
	}
	return nil
}

func (b *Builder) checkGroup(id GroupID) error {
	if id < 0 || int(id) >= len(b.memo.groups) {
		return fmt.Errorf("unknown group %d", id)
	}
	return nil
}

func (b *Builder) checkCandidate(c *Candidate) error {
	if err := cmp.Or(
		b.checkGroup(c.Group),
		checkNumbers(c.Properties.Numbers),
		c.checkPlacement(),
		checkDuration("alignment", c.Alignment),
		checkDuration("latency", c.Latency),
		checkAmounts(amount{"cost", c.Cost}, amount{"bytes", c.Bytes},
			amount{"bytes kept per second", c.Storage.BytesPerSecond}, amount{"storage price", c.Storage.Price}),
	); err != nil {
		return err
	}
	for _, g := range c.Guarantees {
		if g.Metric == Exact {
			return errors.New("a guarantee needs an error metric")
		}
		if err := g.check(); err != nil {
			return err
		}
	}
	for i := range c.Inputs {
		if err := b.checkInput(&c.Inputs[i]); err != nil {
			return fmt.Errorf("input %d: %w", i, err)
		}
	}
	return nil
}

func (c *Candidate) checkPlacement() error {
	switch p := c.Placement; {
	case p.Timing > IngestionTime || p.Materialization > Kept:
		return fmt.Errorf("no such placement: timing %v, materialization %v", p.Timing, p.Materialization)
	case p.Timing == IngestionTime && p.Materialization == Shared:
		return errors.New("only a query-time candidate can be shared")
	case p.Timing == QueryTime && p.Pipeline != "":
		return errors.New("only an ingestion-time candidate is in a pipeline")
	case p.Materialization == Unmaterialized && !c.Readers.IsZero():
		return errors.New("only a shared or kept candidate can constrain its readers")
	case p.Materialization != Kept && c.Storage != Storage{}:
		return errors.New("only a kept candidate has storage")
	}
	return nil
}

func (b *Builder) checkInput(in *Input) error {
	if i := slices.IndexFunc(in.Passes, func(m ErrorMetric) bool { return m > AbsoluteError }); i >= 0 {
		return fmt.Errorf("no such error metric: %v", in.Passes[i])
	}
	for _, o := range in.Overrides {
		if err := cmp.Or(checkNumbers(o.When.AtLeast), o.Price.check()); err != nil {
			return err
		}
	}
	return cmp.Or(b.checkGroup(in.Group), checkNumbers(in.Require.AtLeast), checkDuration("keep", in.Keep), in.Edge.check())
}

func (p EdgePrice) check() error {
	return cmp.Or(checkDuration("edge latency", p.Latency), checkAmounts(amount{"edge cost", p.Cost},
		amount{"cost per byte", p.CostPerByte}, amount{"seconds per byte", p.SecondsPerByte}))
}

func (a Accuracy) check() error {
	switch {
	case a.Metric > AbsoluteError:
		return fmt.Errorf("no such error metric: %v", a.Metric)
	case a.Metric == Exact && a != Accuracy{}:
		return errors.New("epsilon and delta need an error metric")
	case !(a.Delta >= 0 && a.Delta <= 1):
		return fmt.Errorf("delta is %v, but must be from 0 to 1", a.Delta)
	}
	return checkAmounts(amount{"epsilon", a.Epsilon})
}

func (r Readers) check(queries int) error {
	if r.AtLeast < 0 {
		return fmt.Errorf("needs at least %d readers, which is negative", r.AtLeast)
	}
	named := slices.Clip(r.Only)
	for _, pair := range r.NotBoth {
		if pair[0] == pair[1] {
			return fmt.Errorf("a reader constraint pairs query %d with itself", pair[0])
		}
		named = append(named, pair[0], pair[1])
	}
	for _, q := range named {
		if q < 0 || int(q) >= queries {
			return fmt.Errorf("a reader constraint names unknown query %d", q)
		}
	}
	return nil
}

func (b *Builder) checkQuery(q *Query) error {
	if len(b.memo.queries) >= MaxQueries {
		return fmt.Errorf("more than %d queries", MaxQueries)
	}
	return cmp.Or(b.checkGroup(q.Root), checkNumbers(q.Require.AtLeast), q.Schedule.check(),
		q.Accuracy.check(), checkDuration("max latency", q.MaxLatency))
}

func (s Schedule) check() error {
	switch {
	case s.Steps < 0:
		return fmt.Errorf("the number of steps is %d, which is negative", s.Steps)
	case s.Steps > 1 && s.Step <= 0:
		return fmt.Errorf("%d steps need a positive step", s.Steps)
	case s.Steps > 1 && time.Duration(s.Steps-1) > MaxDuration/s.Step:
		return fmt.Errorf("%d steps of %v span more than 100 years", s.Steps, s.Step)
	}
	return cmp.Or(checkDuration("interval", s.Interval), checkDuration("phase", s.Phase))
}
