package promql

import (
	"time"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// retainSteps lets a range query or a subquery read its points from results that
// are kept. Each point is then computed once, however many requests ask for it.
func retainSteps(sp *space) {
	if !sp.deployment.ResultsRetained {
		return
	}
	r := retainer{sp: sp, kept: map[stepsKey]*steps{}}
	// What is retained can hold subqueries of its own, so the list grows.
	for i := 0; i < len(sp.nodes.used) && sp.err() == nil; i++ {
		switch n := sp.nodes.used[i]; {
		case n.expr.Kind == normal.Subquery:
			r.recallSubquery(n)
		case n.roots > 0:
			r.recallRangeQuery(n)
		}
	}
}

// retainer holds one group of steps for each expression and step.
type retainer struct {
	sp   *space
	kept map[stepsKey]*steps
}

type stepsKey struct {
	expr normal.ID
	step time.Duration
}

// steps is the kept results of a node.
type steps struct {
	*group
	of *node
}

func (r retainer) recallSubquery(n *node) {
	if !n.trails() || !isSettled(n.inputs[0].expr) {
		return
	}
	in := memo.Input{Group: r.retain(n.inputs[0].expr, n.expr.Step).id, Keep: n.keep()}
	w := subqueryWork(n)
	w.once += n.rows * r.sp.times.ScanSeries
	r.sp.addLater(r.sp.candidate(n.group, Payload{Recall{Window: windowOf(n.expr)}, RetainedSteps}, w, in), nil)
}

func (r retainer) recallRangeQuery(n *node) {
	if n.frame.steps == 1 || !isSettled(n.expr) {
		return
	}
	for _, schedule := range n.schedules() {
		// The points of successive requests all lie on this grid. Where it is fine, it
		// has more new points than a request has points.
		grid := gridOf(schedule)
		if schedule.Interval/grid >= time.Duration(schedule.Steps) {
			continue
		}
		kept := r.retain(n.expr, grid)
		copyTargets(n, kept.of)
		w := work{operations: n.rows * r.sp.times.ScanSample, once: n.rows * r.sp.times.ScanSeries}
		c := r.sp.candidate(n.group, Payload{Recall{}, RetainedSteps}, w, memo.Input{Group: kept.id, Passes: anyError})
		c.Alignment = grid
		r.sp.addLater(c, nil)
	}
}

// isSettled reports whether an expression is a vector whose value at a time is
// known once that time has come, and is the same in every request.
func isSettled(e *normal.Expr) bool {
	settled := e.Type == parser.ValueTypeVector && !e.Constant
	e.Walk(func(part *normal.Expr) {
		if !part.Window.Trails() || part.Extension == "smoothed" || part.Is(normal.Call, "start", "end", "step", "range") {
			settled = false
		}
	})
	return settled
}

// retain returns the kept results of an expression.
func (r retainer) retain(e *normal.Expr, step time.Duration) *steps {
	sp, key := r.sp, stepsKey{e.ID, step}
	if r.kept[key] != nil {
		return r.kept[key]
	}
	// What is kept runs outside every schedule, and shares no evaluation.
	name := shortHex(e.ID)
	f := sp.nodes.frame(frame{name: " every " + normal.Duration(step), request: " for steps " + name, steps: 1, points: 1, grid: step, every: step})
	n := sp.nodes.lower(e, f)
	sp.nodes.use(n, sp.newContext(memo.Schedule{Interval: step}))
	kept := &steps{group: sp.newGroup(KindSteps, n.key(), "steps of "+e.Brief(), f, n.rows, n.bytes), of: n}
	r.kept[key] = kept

	op := Retain{Step: step}
	c := sp.candidate(kept.group, Payload{Operator: op}, work{operations: n.rows * opcost.CloseExact}, memo.Input{Group: n.id, Passes: anyError})
	c.Op, c.Placement = op.String(), memo.Placement{Materialization: memo.Kept}
	c.Storage = memo.Storage{BytesPerSecond: n.rows * sampleBytes(n.shape) / step.Seconds(), Price: sp.prices.DiskByteSecond}
	if sp.deployment.MemoryOnly {
		c.Storage.Price = sp.prices.MemoryByteSecond
	}
	sp.add(c)
	return kept
}

// copyTargets lets a node be as approximate as its twin in another frame.
func copyTargets(from, to *node) {
	for _, t := range from.targets.items {
		to.targets.add(t)
	}
	for i, in := range from.inputs {
		copyTargets(in, to.inputs[i])
	}
}
