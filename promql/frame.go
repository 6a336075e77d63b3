package promql

import (
	"time"

	"github.com/planselect/planselect/internal/prom/normal"
)

// frame says at which times a node is evaluated: those of its reader's
// schedule, or the steps of the subqueries around it.
type frame struct {
	name string
	// points is the number of evaluations in one of the query's.
	points float64
	// reach is how long before the query's time the first of them lies.
	reach time.Duration
	// grid, if set, divides each time, whatever the schedule.
	grid time.Duration
	// pinned is set under a window that does not trail the query's time.
	pinned bool
}

// timeless is the frame of the groups that hold data for all times.
func timeless() *frame { return &frame{points: 1} }

// inside returns the frame of a subquery's input.
func (f *frame) inside(subquery *normal.Expr) frame {
	return frame{
		name:   " at each step of " + subquery.Window.Stepped(subquery.Step) + f.name,
		points: f.points * stepsOf(subquery),
		reach:  f.reach + subquery.Window.Reach(),
		grid:   subquery.Step,
		pinned: f.pinned || !subquery.Window.Trails(),
	}
}

func stepsOf(subquery *normal.Expr) float64 {
	return max(float64(subquery.Window.Range)/float64(subquery.Step), 1)
}
