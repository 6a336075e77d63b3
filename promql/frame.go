package promql

import (
	"fmt"
	"time"

	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/memo"
)

// frame says at which times a node is evaluated in one request: at the steps of
// its query, or of the subqueries around it. Nodes of different frames share
// nothing but what is kept.
type frame struct {
	// name describes the subqueries, and request the rest: the steps of a range
	// query, and the rule group or dashboard where those share no evaluation.
	name, request string
	// steps is the number of the query's own points. The memo pays a candidate's
	// cost for each of them.
	steps float64
	// points is the number of evaluations, and extent the time from the first to
	// the last.
	points float64
	extent time.Duration
	// reach is how long before one of the query's points they start.
	reach time.Duration
	// grid, if set, divides each time, whatever the schedule.
	grid time.Duration
	// pinned is set under a window that does not trail the query's time.
	pinned bool
	// every is set under a [Retain]: the time from one of its steps to the next.
	every time.Duration
}

// timeless is the frame of the groups that hold data for all times.
func timeless() *frame { return &frame{steps: 1, points: 1} }

// frameOf returns the frame of a query's root.
func frameOf(s memo.Schedule, group string) frame {
	steps := float64(max(s.Steps, 1))
	f := frame{steps: steps, points: steps, extent: s.Span()}
	if s.Steps > 1 {
		f.request = fmt.Sprintf(" for %d steps of %s", s.Steps, normal.Duration(s.Step))
	}
	if group != "" {
		f.request += " in " + group
	}
	return f
}

// inside returns the frame of a subquery's input. Where the windows of a request
// overlap, a step that they have in common is evaluated once.
func (f *frame) inside(subquery *normal.Expr) frame {
	inner := *f
	inner.name = " at each step of " + subquery.Window.Stepped(subquery.Step) + f.name
	inner.points = min(f.points*stepsOf(subquery), stepsOf(subquery)+float64(f.extent)/float64(subquery.Step))
	inner.extent += subquery.Window.Range
	inner.reach += subquery.Window.Reach()
	inner.grid = subquery.Step
	inner.pinned = f.pinned || !subquery.Window.Trails()
	return inner
}

func stepsOf(subquery *normal.Expr) float64 {
	return max(float64(subquery.Window.Range)/float64(subquery.Step), 1)
}

// executions returns how many steps one execution in the memo stands for. What is
// kept is priced by the second.
func (f *frame) executions() float64 {
	if f.every == 0 {
		return 1
	}
	return 1 / f.every.Seconds()
}

// perStep returns the part of a request's work that falls to one of its steps.
func (f *frame) perStep(w work) work {
	return work{operations: (w.once + f.points*w.operations) / f.steps, scannedBytes: w.scannedBytes / f.steps}
}
