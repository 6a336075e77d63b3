// Package against compares two deployments, each a set of rule files and
// dashboards, by running both on the same generated series.
//
// An item is a rule or a panel's query. Each old item is paired with a new one
// (pair.go). A pair that has changed is run with all the rules that it reads, in
// a world of its own (world.go). If no label allows an effect, the series are full
// of hazards and the results must be equal (exact.go). Otherwise the series are
// smooth but for an incident, and the new result must follow the old one within
// the label's delay (trailing.go).
//
// It reads only the files, so it does not matter who wrote them.
package against

import (
	"cmp"
	"context"
	"sync"
	"time"

	prom "github.com/prometheus/prometheus/promql"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/promql"
)

// Options tunes [Compare]. The zero value is the default.
type Options struct {
	Seed uint64
	// Series is how many targets each expression gets among the hazards.
	Series int
	// Progress, if set, is called before each pair that has to be run.
	Progress func(done, total int)
}

// Compare reports how the results of after differ from those of before. Both
// must have a workload. The statistics of either say how the series are sampled.
func Compare(ctx context.Context, before, after *input.Input, opts Options) (*Report, error) {
	was, now, err := newDeployments(ctx, before, after)
	if err != nil {
		return nil, err
	}
	c := &comparison{Options: opts, statistics: []*promql.Workload{before.Workload, after.Workload}}
	c.subqueryStep = cmp.Or(before.Workload.Defaults.Interval, after.Workload.Defaults.Interval, promql.DefaultInterval)
	c.engine = memstore.NewEngineWithStep(c.subqueryStep)

	report := newReport(opts.Seed)
	report.addUnpaired(was, now)
	var changed []pair
	for _, p := range pairsOf(was) {
		switch reason := p.otherSettings(); {
		case reason != "":
			report.add(p, verdict{mismatch: reason})
		case p.isRewritten() || p.allowed.Kind != effect.Same:
			changed = append(changed, p)
		default:
			report.Unchanged++
		}
	}
	verdicts := c.judgeAll(ctx, changed)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for i, p := range changed {
		report.add(p, verdicts[i])
	}
	return report, nil
}

// maxWorlds bounds the pairs that are run at once, each of which can take a gigabyte or two.
const maxWorlds = 2

func (c *comparison) judgeAll(ctx context.Context, pairs []pair) []verdict {
	verdicts := make([]verdict, len(pairs))
	var running sync.WaitGroup
	slots := make(chan struct{}, maxWorlds)
	for i, p := range pairs {
		slots <- struct{}{}
		if c.Progress != nil {
			c.Progress(i, len(pairs))
		}
		if ctx.Err() != nil {
			break
		}
		running.Go(func() {
			verdicts[i] = c.judge(ctx, p)
			<-slots
		})
	}
	running.Wait()
	return verdicts
}

type comparison struct {
	Options
	statistics   []*promql.Workload
	subqueryStep time.Duration
	engine       *prom.Engine
}

// verdict is what running a pair has shown.
type verdict struct {
	// mismatch says how the results differ, and unchecked why nothing was shown.
	mismatch, unchecked string
	// departure is how far the results were apart, within a labelled effect.
	departure departure
}

func (c *comparison) judge(ctx context.Context, p pair) verdict {
	switch {
	case p.old.unreadable != nil:
		return verdict{unchecked: "the old expression cannot be run: " + p.old.unreadable.Error()}
	case p.new.unreadable != nil:
		return verdict{mismatch: "the new expression cannot be run: " + p.new.unreadable.Error()}
	case p.new.lostInput() != "":
		return verdict{mismatch: "it reads " + p.new.lostInput() + ", which no rule records"}
	}
	judge := c.judgeExact
	if p.allowed.Kind != effect.Same {
		judge = c.judgeTrailing
	}
	v, err := judge(ctx, p)
	if err != nil {
		return verdict{unchecked: "too large to run: " + err.Error()}
	}
	return v
}

// metric returns what either deployment's statistics say of a metric.
func (c *comparison) metric(name string) promql.Metric {
	var m promql.Metric
	for _, w := range c.statistics {
		stated := w.Metrics[name]
		// A rewrite must suit the sparsest series.
		m.SampleInterval = max(m.SampleInterval, cmp.Or(stated.SparsestInterval, stated.SampleInterval, w.Defaults.SampleInterval))
		m.NonNegative = m.NonNegative || stated.NonNegative
		m.NativeHistograms = m.NativeHistograms || stated.NativeHistograms
	}
	return m
}
