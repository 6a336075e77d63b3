package against

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/verify/synth"
)

const (
	// delayedSlack and approximateSlack are how far, relatively, a value may lie
	// outside the old values of its label's delay. A delayed value can be of a moment
	// between two old evaluations, and an estimate is extrapolated otherwise.
	delayedSlack, approximateSlack = 0.01, 0.05
	// A value near zero, as a difference can be, gets the slack of this share of its series' peak.
	peakShare = 0.2
	// maxVictims is how many selectors an incident hits, one after the other.
	maxVictims = 3
	// manyEvaluations are so slow to make that only the first selector is hit.
	manyEvaluations = 50_000
	// calmTargets is few, since every sample of a long history is made.
	calmTargets = 2
)

// judgeTrailing runs a pair through some incidents. A rewritten item must stay near
// the values that the old one had within its label's delay. An item that only reads
// such a rule is right if that rule is, so it is just measured.
func (c *comparison) judgeTrailing(ctx context.Context, p pair) (verdict, error) {
	length := max(time.Hour, 12*p.old.every, 2*p.allowed.Late) + p.old.settings.hold
	w, err := c.newWorld(p, timeline{watched: 2*length + p.old.settings.hold})
	if err != nil {
		return verdict{}, err
	}
	var v verdict
	var seen evidence
	from := start.Add(p.old.settings.hold + length/4)
	incidents := w.incidents(from, from.Add(length))
	switch {
	case !p.isRewritten() && p.old.kind != alertingRule:
		incidents = incidents[:1]
	case w.evaluations > manyEvaluations:
		incidents = incidents[:min(len(incidents), 2)]
	}
	for _, incident := range incidents {
		opts := synth.Options{Seed: c.Seed, Series: calmTargets, Metric: c.calmSampling(w), Incident: &incident}
		if err := w.populate(ctx, opts); err != nil {
			return v, err
		}
		if v.mismatch, err = w.follow(ctx, p, incident, &v.departure, &seen); err != nil || v.mismatch != "" {
			return v, err
		}
	}
	v.unchecked = seen.lack()
	return v, nil
}

// follow compares a pair through one incident, and returns any mismatch.
func (w *world) follow(ctx context.Context, p pair, incident synth.Incident, d *departure, seen *evidence) (string, error) {
	whole := operand{old: p.old.tree, new: p.new.tree}
	parts := operandsOf(whole)
	for _, part := range parts {
		both, err := w.watch(ctx, p, part)
		if err != nil {
			return "", err
		}
		difference := both.newFailure()
		switch {
		case part.isConstant():
			difference = cmp.Or(difference, both.difference(false))
		case p.isRewritten():
			difference = cmp.Or(difference, both.straying(p.allowed, incident.From))
		}
		if difference != "" {
			return describe(part, whole, difference), nil
		}
		seen.add(part, both)
		d.measure(both, incident.From)
	}
	if p.old.kind != alertingRule {
		return "", nil
	}
	both, err := w.watch(ctx, p, whole)
	if err != nil {
		return "", err
	}
	return cmp.Or(both.newFailure(), d.timeAlert(p, both, incident.From)), nil
}

// incidents returns a rise and a fall for each of the first selectors of scraped
// series behind the old item. It spares divisors: a total cannot vanish without its parts.
func (w *world) incidents(from, to time.Time) []synth.Incident {
	var victims []*parser.VectorSelector
	for _, it := range w.order[:w.oldItems] {
		for _, selector := range outsideDivisors(it.tree) {
			recorded := slices.ContainsFunc(it.inputs, func(input *item) bool { return input.name == selector.Name })
			known := slices.ContainsFunc(victims, func(v *parser.VectorSelector) bool { return v.String() == selector.String() })
			if !recorded && !known && len(victims) < maxVictims {
				victims = append(victims, selector)
			}
		}
	}
	if len(victims) == 0 {
		return []synth.Incident{{From: from, To: to}}
	}
	var all []synth.Incident
	for _, selector := range victims {
		for _, rises := range []bool{true, false} {
			all = append(all, synth.Incident{Victims: selector.LabelMatchers, Rises: rises, From: from, To: to})
		}
	}
	return all
}

func outsideDivisors(node parser.Node) []*parser.VectorSelector {
	switch node := node.(type) {
	case *parser.VectorSelector:
		return []*parser.VectorSelector{node}
	case *parser.BinaryExpr:
		if node.Op == parser.DIV && node.LHS.Type() == parser.ValueTypeVector {
			return outsideDivisors(node.LHS)
		}
	}
	var all []*parser.VectorSelector
	for child := range parser.ChildrenIter(node) {
		all = append(all, outsideDivisors(child)...)
	}
	return all
}

// calmSampling samples a long history less often, down to once a minute and four
// times in the shortest range. That makes an estimate no easier.
func (c *comparison) calmSampling(w *world) func(string) synth.Metric {
	const enoughSamples = 2000
	longest, most := time.Duration(0), time.Minute
	for _, it := range w.order {
		longest = max(longest, w.history[it]+it.reach())
		parser.Inspect(it.tree, func(node parser.Node, _ []parser.Node) error {
			if window, ok := node.(*parser.MatrixSelector); ok && len(it.inputs) == 0 {
				most = min(most, window.Range/4)
			}
			return nil
		})
	}
	interval := min(longest/enoughSamples, most).Truncate(15 * time.Second)
	return func(name string) synth.Metric {
		m := c.metric(name)
		return synth.Metric{SampleInterval: max(m.SampleInterval, interval), NativeHistograms: m.NativeHistograms}
	}
}

// straying describes the first new point that the label does not explain. A series
// must be there if it was throughout the delay, may be there only if it was at
// some time in it, and must lie among the values that it had then.
func (o outcomes) straying(allowed effect.Label, incident time.Time) string {
	slack := approximateSlack
	if allowed.Kind == effect.Delayed {
		slack = delayedSlack
	}
	back := int((allowed.Late+o.every-1)/o.every) + 1
	names := o.names()
	tolerances := make([]tolerance, len(names))
	for i, name := range names {
		tolerances[i] = tolerance{relative: slack, absolute: max(slack*peakShare*o.old.peak(name), rounding.absolute)}
	}
	for step := back; step < o.steps; step++ {
		if cmp.Or(o.old.failures[step-back:step+1]...) != nil {
			continue
		}
		for i, name := range names {
			var recent []float64
			for earlier := step - back; earlier <= step; earlier++ {
				if p := o.old.at(name, earlier); p.present {
					recent = append(recent, p.value)
				}
			}
			if fault := stray(o.new.at(name, step), recent, len(recent) > back, tolerances[i]); fault != "" {
				return fmt.Sprintf("%s, %s %s in the %v before", when(o.time(step).Sub(incident)), name, fault, model.Duration(allowed.Late))
			}
		}
	}
	return ""
}

func stray(now point, recent []float64, throughout bool, t tolerance) string {
	switch {
	case !now.present && throughout:
		return "is gone, and was always there"
	case !now.present:
		return ""
	case len(recent) == 0:
		return fmt.Sprintf("is %.4g, and was never there", now.value)
	}
	// NaN sorts first.
	slices.Sort(recent)
	numbers := slices.DeleteFunc(slices.Clone(recent), math.IsNaN)
	if math.IsNaN(now.value) && math.IsNaN(recent[0]) || len(numbers) > 0 && t.isBetween(now.value, numbers[0], numbers[len(numbers)-1]) {
		return ""
	}
	return fmt.Sprintf("is %.4g, and was from %.4g to %.4g", now.value, recent[0], recent[len(recent)-1])
}

// when words a time since the start of the incident.
func when(since time.Duration) string {
	if since < 0 {
		return "before the incident"
	}
	return fmt.Sprintf("%v after the incident began", model.Duration(since))
}
