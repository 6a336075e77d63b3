// Package executor runs a plan of the PromQL front end over series in memory.
//
// It is a reference: one thread, and each operator as its documentation
// describes it. It knows nothing of the queries' text, so its answers agree
// with Prometheus only if the plan's rewrites are right.
package executor

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	prom "github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

// Executor holds a program's chains and kept steps between evaluations. It is not safe for
// concurrent use.
type Executor struct {
	program Program
	raw     rawData
	engine  *prom.Engine
	coin    *rand.Rand
	runs    []runState
	// retained lists the kept steps, inputs first.
	retained []*keptSteps
	// scratch takes the samples of one series as they are decoded.
	scratch []prom.FPoint
}

// runState is what a run remembers between evaluations.
type runState struct {
	// series is what a scan selects.
	series []rawSeries
	chain  *chain
	// relabelled and picked remember the work done on each row's labels.
	relabelled relabeller
	picked     map[*chain][]*chainSeries
	// kept is the steps of a [promql.Retain].
	kept *keptSteps
	// overlap is what the points of one request have in common.
	overlap overlap
}

// New returns an executor over a store, which must not change afterwards. The
// engine gets the operators that the plan does not rewrite. The seed decides
// the sketches' coin tosses.
func New(program Program, store *memstore.Store, engine *prom.Engine, seed uint64) *Executor {
	e := &Executor{
		program: program, raw: rawData{store: store, byLabels: map[string][]chunk{}}, engine: engine,
		coin: rand.New(rand.NewPCG(seed, 2)), runs: make([]runState, len(program.Steps)),
	}
	e.findRetained()
	return e
}

// Evaluation is one point of the queries of one schedule. Its answers have the
// results of shared runs in common.
type Evaluation struct {
	executor *Executor
	at       Point
	shared   map[memo.RunID]*value
}

// Begin starts an evaluation. The ends of successive requests must not go back in
// time, as chains forget.
func (e *Executor) Begin(at Point) Evaluation { return Evaluation{e, at, map[memo.RunID]*value{}} }

// Answer returns a query's value.
func (e Evaluation) Answer(ctx context.Context, q memo.QueryID) (parser.Value, error) {
	if err := e.executor.catchUp(ctx, e.at.End); err != nil {
		return nil, err
	}
	f := frame{Executor: e.executor, Point: e.at, shared: e.shared, private: map[memo.RunID]*value{}}
	v, err := f.eval(ctx, f.program.Roots[q])
	if err != nil {
		return nil, err
	}
	return v.result, nil
}

// value is the output of a run. One field is set.
type value struct {
	// result is a PromQL value.
	result  parser.Value
	samples *samples
	chain   *chain
	states  []state
	kept    *keptSteps
}

// frame is one query's evaluation at one time.
type frame struct {
	*Executor
	Point
	shared, private map[memo.RunID]*value
	// pinned is set inside a subquery at a fixed time.
	pinned bool
	// inSubquery is set at one of the steps of a subquery.
	inSubquery bool
}

func (f *frame) eval(ctx context.Context, id memo.RunID) (*value, error) {
	step, done := &f.program.Steps[id], f.private
	if step.Shared {
		done = f.shared
	}
	if v, ok := done[id]; ok {
		return v, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	inputs := make([]*value, len(step.Inputs))
	if !picksTimes(step.Operator) {
		for i, input := range step.Inputs {
			var err error
			if inputs[i], err = f.eval(ctx, input); err != nil {
				return nil, err
			}
		}
	}
	v, err := f.apply(ctx, step, &f.runs[id], inputs)
	if err != nil {
		return nil, fmt.Errorf("%v: %w", step.Operator, err)
	}
	done[id] = &v
	return &v, nil
}

// picksTimes reports whether an operator evaluates its input itself.
func picksTimes(op promql.Operator) bool {
	switch op.(type) {
	case promql.Subquery, promql.Retain:
		return true
	default:
		return false
	}
}

func (f *frame) apply(ctx context.Context, step *Step, run *runState, in []*value) (v value, err error) {
	switch op := step.Operator.(type) {
	case promql.Source:
		v.samples = &samples{op.Selector, step.Keep}
	case promql.Buffer:
		v.samples = &samples{in[0].samples.and(op.Selector), step.Keep}
	case promql.Scan:
		v.result, err = f.scan(&op, run, in[0].samples)
	case promql.Project:
		v = run.filter(in[0], nil, op.Labels)
	case promql.Filter:
		v = run.filter(in[0], op.Matchers, op.Labels)
	case promql.Slice:
		v.result = f.slice(op.Window, run.where(in[0], op.Matchers).result.(prom.Matrix))
	case promql.Evaluate:
		v.result, err = f.overValues(ctx, op.Expr, in)
	case promql.Verbatim:
		v.result, err = f.overSamples(ctx, op.Expr, in)
	case promql.Subquery:
		v.result, err = f.subquery(ctx, &op, run, step.Inputs[0])
	case promql.Retain:
		v.kept = run.kept
	case promql.Recall:
		v.result, err = f.recall(&op, run, in[0].kept)
	case promql.Summarize:
		v.states, err = f.summarize(&op, in[0].result.(prom.Matrix))
	case promql.Collect:
		v.states, err = f.collect(&op, run, in[0].result.(prom.Vector))
	case promql.Tumble:
		v.chain, err = f.tumble(ctx, &op, step.Keep, run, in[0].samples)
	case promql.Merge:
		v.states, err = f.merge(&op, run, in[0].chain)
	case promql.Stitch:
		v.states, err = f.stitch(&op, run, in)
	case promql.Finalize:
		v.result, err = f.finalize(&op, run, in[0].states)
	case promql.Regroup:
		v.result, err = f.regroup(ctx, &op, run, in[0])
	case promql.Limit:
		v.result, err = f.limit(ctx, &op, in)
	default:
		err = fmt.Errorf("the executor has no operator %T", op)
	}
	return v, err
}

// checkKept reports a read of data that the plan does not pay to hold.
func (f *frame) checkKept(after int64, keep time.Duration) error {
	if back := time.Duration(f.End-after) * time.Millisecond; back > keep {
		return fmt.Errorf("it reads %v back, and the plan keeps its input for %v", back, keep)
	}
	return nil
}
