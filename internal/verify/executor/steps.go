package executor

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	prom "github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

// vectorAt evaluates a run in a frame of its own.
func (f frame) vectorAt(ctx context.Context, at int64, id memo.RunID) (prom.Vector, error) {
	f.At, f.shared = at, map[memo.RunID]*value{}
	f.private = f.shared
	v, err := f.eval(ctx, id)
	if err != nil {
		return nil, err
	}
	return v.result.(prom.Vector), nil
}

// subquery evaluates its input at each step that the request has not yet needed.
func (f *frame) subquery(ctx context.Context, op *promql.Subquery, run *runState, input memo.RunID) (prom.Matrix, error) {
	inner := *f
	inner.inSubquery, inner.pinned = true, f.isFixed(op.Window)
	after, until := f.bounds(op.Window)
	return run.overlap.of(f.Point).steps.over(after, until, op.Step.Milliseconds(), func(at int64) (prom.Vector, error) {
		return inner.vectorAt(ctx, at, input)
	})
}

// keptSteps holds the results of a [promql.Retain].
type keptSteps struct {
	input memo.RunID
	step  int64
	keep  time.Duration
	// history is how long before a request the first step lies that it can depend
	// on. It is more than keep if other kept steps read these.
	history int64
	// results holds the steps up to the one before next.
	results map[int64]stepResult
	next    int64
}

// stepResult keeps a failure too, since it matters only to a request for that step.
type stepResult struct {
	vector prom.Vector
	err    error
}

// findRetained prepares the runs that keep steps.
func (e *Executor) findRetained() {
	// earliest is how long before a request each run can be evaluated.
	earliest := make([]int64, len(e.program.Steps))
	for id, step := range slices.Backward(e.program.Steps) {
		if op, ok := step.Operator.(promql.Retain); ok {
			earliest[id] += step.Keep.Milliseconds()
			e.runs[id].kept = &keptSteps{
				input: step.Inputs[0], step: op.Step.Milliseconds(), keep: step.Keep, history: earliest[id],
				results: map[int64]stepResult{}, next: math.MinInt64,
			}
			e.retained = append(e.retained, e.runs[id].kept)
		}
		for _, input := range step.Inputs {
			earliest[input] = max(earliest[input], earliest[id])
		}
	}
	slices.Reverse(e.retained)
}

// catchUp computes the steps that have come since the last request. It takes them
// in order of time, each as a request of its own, so that they find the chains
// and the other steps as those were then.
func (e *Executor) catchUp(ctx context.Context, now int64) error {
	for _, k := range e.retained {
		if first := floorDiv(now-k.history, k.step) * k.step; first > k.next {
			clear(k.results)
			k.next = first
		}
	}
	for {
		var due *keptSteps
		for _, k := range e.retained {
			if k.next <= now && (due == nil || k.next < due.next) {
				due = k
			}
		}
		if due == nil {
			return nil
		}
		at := due.next
		vector, err := frame{Executor: e, Point: Instant(at)}.vectorAt(ctx, at, due.input)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		due.results[at] = stepResult{vector, err}
		delete(due.results, (floorDiv(at-due.keep.Milliseconds(), due.step)-1)*due.step)
		due.next += due.step
	}
}

func (k *keptSteps) at(t int64) (prom.Vector, error) {
	result, ok := k.results[t]
	if !ok {
		return nil, fmt.Errorf("no step of %dms is kept for the time %d", k.step, t)
	}
	return result.vector, result.err
}

func (f *frame) recall(op *promql.Recall, run *runState, k *keptSteps) (parser.Value, error) {
	after, until := f.At, f.At
	if op.Window.Range > 0 {
		after, until = f.bounds(op.Window)
	}
	if err := f.checkKept(after, k.keep); err != nil {
		return nil, err
	}
	if op.Window.Range == 0 {
		return k.at(f.At)
	}
	return run.overlap.of(f.Point).steps.over(after, until, k.step, k.at)
}
