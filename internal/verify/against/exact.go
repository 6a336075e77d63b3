package against

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/internal/verify/synth"
)

const (
	// exactSteps is how many evaluations are compared in one world.
	exactSteps = 96
	// exactWorlds is how many seeds a pair is run on.
	exactWorlds = 3
)

// judgeExact requires the same series and values at every evaluation.
func (c *comparison) judgeExact(ctx context.Context, p pair) (verdict, error) {
	w, err := c.newWorld(p, timeline{watched: exactSteps * p.old.every, thin: true})
	if err != nil {
		return verdict{}, err
	}
	whole := operand{old: p.old.tree, new: p.new.tree}
	parts := []operand{whole}
	if operands := operandsOf(whole); len(operands) > 1 {
		parts = append(parts, operands...)
	}
	metric := func(name string) synth.Metric {
		m := c.metric(name)
		return synth.Metric{SampleInterval: m.SampleInterval, NonNegative: m.NonNegative, NativeHistograms: m.NativeHistograms}
	}
	var seen evidence
	for i := range uint64(exactWorlds) {
		if err := w.populate(ctx, synth.Options{Seed: c.Seed*exactWorlds + i, Series: c.Series, Metric: metric}); err != nil {
			return verdict{}, err
		}
		for _, part := range parts {
			both, err := w.watch(ctx, p, part)
			if err != nil {
				return verdict{}, err
			}
			if difference := cmp.Or(both.newFailure(), both.difference(part.joined)); difference != "" {
				return verdict{mismatch: describe(part, whole, difference)}, nil
			}
			seen.add(part, both)
		}
	}
	return verdict{unchecked: seen.lack()}, nil
}

// describe says which operand a difference is in.
func describe(part, whole operand, difference string) string {
	if part == whole {
		return difference
	}
	return fmt.Sprintf("%s, in the operand that was %v", difference, human.Clip(part.old.String(), 100))
}

// newFailure describes the first step at which only the new expression fails.
func (o outcomes) newFailure() string {
	for step, err := range o.new.failures {
		if err != nil && o.old.failures[step] == nil {
			return "the new expression fails: " + err.Error()
		}
	}
	return ""
}

// difference describes the first point at which the sides differ. With onlyCommon
// it passes over the series that only one side has.
func (o outcomes) difference(onlyCommon bool) string {
	names := o.names()
	for step := range o.steps {
		if o.old.failures[step] != nil {
			continue
		}
		for _, name := range names {
			was, now := o.old.at(name, step), o.new.at(name, step)
			switch {
			case was.present && now.present && !rounding.isBetween(now.value, was.value, was.value):
				return fmt.Sprintf("%s is %.10g, and was %.10g", name, now.value, was.value)
			case onlyCommon:
			case was.present && !now.present:
				return fmt.Sprintf("%s is gone, and was %.6g", name, was.value)
			case now.present && !was.present:
				return fmt.Sprintf("%s is %.6g, and was not there", name, now.value)
			}
		}
	}
	return ""
}

// tolerance is how far a value may be from another: by the greater of both amounts.
type tolerance struct{ relative, absolute float64 }

// rounding is what another order of additions may change, or leave of a difference that is 0.
var rounding = tolerance{relative: 1e-9, absolute: 1e-12}

// isBetween reports whether v is from low to high. NaN is between two NaNs.
func (t tolerance) isBetween(v, low, high float64) bool {
	if cmp.Compare(v, low) == 0 || cmp.Compare(v, high) == 0 {
		return true
	}
	margin := func(bound float64) float64 { return max(t.relative*min(math.Abs(bound), math.MaxFloat64), t.absolute) }
	return v >= low-margin(low) && v <= high+margin(high)
}

// evidence is what the runs of a pair that never differed have shown.
type evidence struct {
	// numbers is set once the whole, or an operand that was rewritten, gave a number.
	numbers bool
	failure error
}

func (e *evidence) add(part operand, both outcomes) {
	e.failure = cmp.Or(e.failure, cmp.Or(both.old.failures...))
	if part.isConstant() && !part.differs() {
		return
	}
	for _, points := range both.old.series {
		for _, p := range points {
			e.numbers = e.numbers || p.present && !math.IsNaN(p.value)
		}
	}
}

// lack says why nothing was shown, or is empty.
func (e *evidence) lack() string {
	switch {
	case e.numbers:
		return ""
	case e.failure != nil:
		return "Prometheus fails on the generated series: " + e.failure.Error()
	default:
		return "the result was always empty or NaN"
	}
}
