//go:build unix

package main

import (
	"context"
	"strings"
	"time"

	"github.com/planselect/planselect/internal/verify/executor"
	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

const (
	// The operators read so many series, with a sample each scrape, for history
	// on either side of the epoch.
	rows    = 1000
	scrape  = 15 * time.Second
	history = 4 * time.Hour
	// An operator is repeated for roundTime.
	roundTime = 40 * time.Millisecond
)

// tree is a program written by hand.
type tree struct {
	op     promql.Operator
	inputs []tree
}

func node(op promql.Operator, inputs ...tree) tree { return tree{op, inputs} }

func (t tree) appendTo(p *executor.Program) memo.RunID {
	step := executor.Step{Operator: t.op, Shared: true, Keep: history}
	for _, input := range t.inputs {
		step.Inputs = append(step.Inputs, input.appendTo(p))
	}
	p.Steps = append(p.Steps, step)
	return memo.RunID(len(p.Steps) - 1)
}

var allLabels = promql.Grouping{Without: true}

func by(names ...string) promql.Grouping { return promql.Grouping{Labels: names} }

func selector(text string) promql.Selector {
	return must(memstore.NewParser().ParseMetricSelector(text))
}

// window holds so many samples of a series. With none it is an instant.
func window(samples int) promql.Window { return promql.Window{Range: time.Duration(samples) * scrape} }

func scan(text string, samples int) tree {
	return node(promql.Scan{Selector: selector(text), Window: window(samples), Labels: allLabels}, node(promql.Source{}))
}

// eval takes an expression in which $ stands for its input.
func eval(expr string, input tree) tree {
	return node(promql.Evaluate{Expr: strings.ReplaceAll(expr, "$", promql.Placeholder(0))}, input)
}

// bench times operators on two metrics: the gauge m and the counter m_total.
type bench struct {
	ctx   context.Context
	store *memstore.Store
	// Each pass takes the same timings in the same order. least holds the best
	// of each, and taken counts those of this pass.
	least []float64
	taken int
}

func newBench(ctx context.Context) *bench {
	b := &bench{ctx: ctx, store: &memstore.Store{}}
	generate(b.store, "m", metricOf(rows, scrape), history, history)
	generate(b.store, "m_total", metricOf(rows, scrape), history, history)
	return b
}

// start returns an executor that repeats only the tree's last operators.
func (b *bench) start(t tree, operators int) *executor.Executor {
	var p executor.Program
	p.Roots = []memo.RunID{t.appendTo(&p)}
	for i := range operators {
		p.Steps[len(p.Steps)-1-i].Shared = false
	}
	return executor.New(p, b.store, memstore.NewEngine(), 1)
}

// time returns the nanoseconds that a tree's last operators take.
func (b *bench) time(t tree, operators int) float64 {
	evaluation := b.start(t, operators).Begin(executor.Instant(epoch))
	must(evaluation.Answer(b.ctx, 0))
	start, n := cpuTime(), 0
	for ; cpuTime()-start < roundTime; n++ {
		must(evaluation.Answer(b.ctx, 0))
	}
	return b.quickest(float64(cpuTime()-start) / float64(n))
}

// quickest returns the least that a timing has been, since other processes only add to it.
func (b *bench) quickest(nanoseconds float64) float64 {
	if b.taken++; b.taken > len(b.least) {
		b.least = append(b.least, nanoseconds)
	}
	least := &b.least[b.taken-1]
	*least = min(*least, nanoseconds)
	return *least
}

// perRow returns the nanoseconds that a tree's last operator takes for a series.
func (b *bench) perRow(t tree) float64 { return b.time(t, 1) / rows }

// perWindow returns the nanoseconds that a chain takes for a window of a series.
func (b *bench) perWindow(chain tree) float64 {
	e, width := b.start(chain, 1), chain.op.(promql.Tumble).Width
	must(e.Begin(executor.Instant(epoch)).Answer(b.ctx, 0))
	start := cpuTime()
	for elapsed := width; elapsed <= time.Hour; elapsed += width {
		must(e.Begin(executor.Instant(epoch+elapsed.Milliseconds())).Answer(b.ctx, 0))
	}
	return b.quickest(float64(cpuTime()-start) / float64(time.Hour/width*rows))
}
