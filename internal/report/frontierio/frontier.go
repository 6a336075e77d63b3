// Package frontierio writes several plans of one problem side by side, as a
// table, as JSON or as a plot.
package frontierio

import (
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/internal/text/dag"
	"github.com/planselect/planselect/internal/text/jsonout"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

// Frontier is a list of plans. docs/commands.md describes its JSON fields.
type Frontier struct {
	Points []Point `json:"points"`
	// ranked is set if the points are the next best plans within one budget.
	ranked bool
}

// Point is one plan. Without a plan, its figures are unknown.
type Point struct {
	Budget    report.Figure `json:"budget"`
	Cost      report.Figure `json:"cost"`
	Bound     report.Figure `json:"bound"`
	Status    string        `json:"status"`
	Stopped   string        `json:"stopped"`
	HeldBytes report.Figure `json:"held_bytes"`
	Keeps     []Kept        `json:"keeps"`
	// Reason says why there is no plan.
	Reason string `json:"reason,omitempty"`
}

// Kept is a kept run of a plan.
type Kept struct {
	Key       string  `json:"key"`
	HeldBytes float64 `json:"held_bytes"`
	name      string
}

// New describes the best plan at each budget.
func New(m *memo.Memo, points []selection.Point) *Frontier {
	f := new(Frontier)
	for _, p := range points {
		f.Points = append(f.Points, newPoint(m, p.Budget, p.Result))
	}
	return f
}

// NewRanked describes the best plan of m and the next best.
func NewRanked(m *memo.Memo, results []selection.Result) *Frontier {
	f := &Frontier{ranked: true}
	for _, r := range results {
		f.Points = append(f.Points, newPoint(m, m.MaxHeldBytes(), r))
	}
	return f
}

func newPoint(m *memo.Memo, budget float64, r selection.Result) Point {
	unknown := report.Figure(math.NaN())
	p := Point{
		Budget: report.Figure(budget), Cost: unknown, Bound: report.Figure(r.Bound), HeldBytes: unknown,
		Status: r.Status.String(), Stopped: r.Stopped.String(), Keeps: []Kept{},
	}
	switch r.Status {
	case selection.Infeasible:
		p.Bound, p.Reason = unknown, r.Conflict.Error()
	case selection.Unknown:
		p.Reason = selection.ErrNoPlanFound.Error()
	default:
		p.Cost, p.HeldBytes = report.Figure(r.Cost), report.Figure(r.Breakdown.HeldBytes)
	}
	for id, run := range r.Plan.Runs {
		if c := m.Candidate(run.Candidate); c.Placement.Materialization == memo.Kept {
			p.Keeps = append(p.Keeps, Kept{Key: run.Key, HeldBytes: r.Breakdown.Runs[id].HeldBytes, name: nameOf(m, c)})
		}
	}
	slices.SortFunc(p.Keeps, func(a, b Kept) int { return cmp.Or(cmp.Compare(b.HeldBytes, a.HeldBytes), cmp.Compare(a.Key, b.Key)) })
	return p
}

// nameOf names a kept candidate by its group, and by its operator too if the group
// could be kept in another way.
func nameOf(m *memo.Memo, c *memo.Candidate) string {
	isRival := func(id memo.CandidateID) bool {
		other := m.Candidate(id)
		return other != c && other.Placement.Materialization == memo.Kept
	}
	if slices.ContainsFunc(m.Members(c.Group), isRival) {
		return m.Group(c.Group).Name + ": " + dag.Label(c)
	}
	return m.Group(c.Group).Name
}

// WriteJSON writes the points as one JSON object.
func (f *Frontier) WriteJSON(w io.Writer) error { return jsonout.Write(w, f) }
