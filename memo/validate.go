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
	// MaxInputs bounds the inputs and edge overrides of all candidates together.
	MaxInputs = 10_000_000
	// MaxQueries bounds the number of queries.
	MaxQueries = 1_000_000
	// MaxAmount bounds costs, bytes and prices, so that no product overflows.
	MaxAmount = 1e60
	// MaxFactor bounds a query's weight, and how often an input is read.
	MaxFactor = 1e15
	// MaxDuration bounds durations and spans, so that adding two never overflows.
	MaxDuration = 100 * 365 * 24 * time.Hour
)

// The checks run for every candidate, so each keeps its wording out of line.

func checkAmount(name string, value float64) error {
	if value >= 0 && value <= MaxAmount {
		return nil
	}
	return badAmount(name, value)
}

func badAmount(name string, value float64) error {
	return fmt.Errorf("%s is %v, but must be a number from 0 to %v", name, value, MaxAmount)
}

func checkDuration(name string, d time.Duration) error {
	if d >= 0 && d <= MaxDuration {
		return nil
	}
	return badDuration(name, d)
}

func badDuration(name string, d time.Duration) error {
	return fmt.Errorf("%s is %v, but must be from 0 to 100 years", name, d)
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
	if id < 0 || int(id) >= len(b.groups) {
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
		checkAmount("cost", c.Cost),
		checkAmount("set-up cost", c.Setup),
		checkAmount("bytes", c.Bytes),
		c.Storage.check(),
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
		if err := b.checkInput(c, i); err != nil {
			return fmt.Errorf("input %d: %w", i, err)
		}
	}
	return nil
}

func (s *Storage) check() error {
	if *s == (Storage{}) {
		return nil
	}
	return cmp.Or(checkAmount("bytes kept", s.Bytes), checkAmount("bytes kept per second", s.BytesPerSecond),
		checkAmount("storage price", s.Price), checkDuration("refresh", s.Refresh))
}

func (c *Candidate) checkPlacement() error {
	switch p := c.Placement; {
	case p.Timing > IngestionTime || p.Materialization > Kept:
		return fmt.Errorf("no such placement: timing %v, materialization %v", p.Timing, p.Materialization)
	case c.Pinned && c.Readers.AdmitsNone():
		return errors.New("it is both pinned and forbidden")
	case p.Timing == IngestionTime && p.Materialization == Shared:
		return errors.New("only a query-time candidate can be shared")
	case p.Timing == QueryTime && p.Pipeline != "":
		return errors.New("only an ingestion-time candidate is in a pipeline")
	case p.Materialization == Unmaterialized && !c.Readers.IsZero() && !c.Readers.AdmitsNone():
		return errors.New("only a shared or kept candidate can constrain its readers")
	case p.Materialization != Kept && c.Storage != Storage{}:
		return errors.New("only a kept candidate has storage")
	case p.Timing == IngestionTime && c.Storage.Refresh != 0:
		return errors.New("an ingestion-time candidate runs as data arrives, so it has no refresh")
	}
	return nil
}

func (b *Builder) checkInput(c *Candidate, input int) error {
	in := &c.Inputs[input]
	switch {
	case in.Times != 0 && !(in.Times >= 1 && in.Times <= MaxFactor):
		return fmt.Errorf("is read %v times, but that must be a number from 1 to %v", in.Times, MaxFactor)
	case in.Times != 0 && c.Placement.Timing != QueryTime:
		return errors.New("only a query-time candidate can read an input several times")
	case in.PassesTags && c.tagSource() != input:
		return errors.New("only one input can pass its tags on")
	}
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

func (p *EdgePrice) check() error {
	if *p == (EdgePrice{}) {
		return nil
	}
	return cmp.Or(checkDuration("edge latency", p.Latency), checkAmount("edge cost", p.Cost),
		checkAmount("cost per byte", p.CostPerByte), checkAmount("seconds per byte", p.SecondsPerByte))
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
	return checkAmount("epsilon", a.Epsilon)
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
	if len(b.queries) >= MaxQueries {
		return fmt.Errorf("more than %d queries", MaxQueries)
	}
	if !(q.Weight >= 0 && q.Weight <= MaxFactor) {
		return fmt.Errorf("weight is %v, but must be a number from 0 to %v", q.Weight, MaxFactor)
	}
	bound := q.MaxLatency
	if bound == ZeroLatency {
		bound = 0
	}
	return cmp.Or(b.checkGroup(q.Root), checkNumbers(q.Require.AtLeast), q.Schedule.check(),
		q.Accuracy.check(), checkDuration("max latency", bound))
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
