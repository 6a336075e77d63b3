package report

import (
	"encoding/json"
	"io"
	"math"

	"github.com/planselect/planselect/internal/text/dag"
	"github.com/planselect/planselect/internal/text/jsonout"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

// Plan is a result with all that is needed to read it. docs/commands.md
// describes its JSON fields. Costs are per second and times are in seconds.
type Plan struct {
	Status       string            `json:"status"`
	Stopped      string            `json:"stopped"`
	Cost         Figure            `json:"cost"`
	Objective    Figure            `json:"objective"`
	Bound        Figure            `json:"bound"`
	BaselineCost float64           `json:"baseline_cost,omitempty"`
	Headline     *Headline         `json:"headline,omitempty"`
	HeldBytes    Figure            `json:"held_bytes"`
	Subtotals    []Subtotal        `json:"subtotals,omitempty"`
	Queries      []Query           `json:"queries"`
	Runs         []dag.Run         `json:"runs"`
	FanOuts      []*FanOut         `json:"fanouts,omitempty"`
	Choices      map[string]string `json:"choices,omitzero"`
	Changes      *Changes          `json:"changes,omitempty"`
	Conflict     *Conflict         `json:"conflict,omitempty"`
	Skipped      []promql.Skipped  `json:"skipped"`
	Assumed      []Assumption      `json:"assumed"`
	Warnings     []string          `json:"warnings"`
	Seconds      float64           `json:"seconds"`

	// Legend holds sentences on how to read the costs.
	Legend []string `json:"-"`

	// engine says what a plan of PromQL queries is for, and needsEngine that
	// stock Prometheus will not do.
	engine      string
	needsEngine bool
}

// Figure is a number that a result may lack. NaN and the infinities are null in JSON.
type Figure float64

// Known reports whether f is a finite number.
func (f Figure) Known() bool { return !math.IsNaN(float64(f)) && !math.IsInf(float64(f), 0) }

// MarshalJSON writes a number or null.
func (f Figure) MarshalJSON() ([]byte, error) {
	if !f.Known() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(f))
}

// Subtotal is the cost of the rules, the panels, the other queries or the
// retention of raw data.
type Subtotal struct {
	Name         string  `json:"name"`
	Queries      int     `json:"queries,omitempty"`
	Cost         float64 `json:"cost"`
	BaselineCost float64 `json:"baseline_cost,omitempty"`
}

// Query is what the plan gives one query. Without a plan, Root and Accuracy
// are nil and the figures are unknown.
type Query struct {
	Name     string      `json:"name"`
	Source   string      `json:"source"`
	Kind     string      `json:"kind,omitempty"`
	Expr     string      `json:"expr,omitempty"`
	Interval float64     `json:"interval"`
	Steps    int         `json:"steps,omitempty"`
	Weight   float64     `json:"weight,omitempty"`
	Root     *memo.RunID `json:"root"`
	Latency  Figure      `json:"latency"`
	Accuracy *Accuracy   `json:"accuracy"`
	// Cost is the sum of [dag.Run.Share] over the query's runs.
	Cost         Figure  `json:"cost"`
	BaselineCost float64 `json:"baseline_cost,omitempty"`
}

// Saving returns the fraction of its baseline that the query saves.
func (q *Query) Saving() float64 {
	if q.BaselineCost == 0 || sameCost(float64(q.Cost), q.BaselineCost) {
		return 0
	}
	return 1 - float64(q.Cost)/q.BaselineCost
}

// Accuracy is the error bound of a query's result.
type Accuracy struct {
	Metric  string  `json:"metric"`
	Epsilon float64 `json:"epsilon"`
	Delta   float64 `json:"delta"`

	of memo.Accuracy
}

// NewAccuracy describes a target or an outcome.
func NewAccuracy(a memo.Accuracy) *Accuracy {
	return &Accuracy{Metric: a.Metric.String(), Epsilon: a.Epsilon, Delta: a.Delta, of: a}
}

// Conflict is a set of demands that no plan meets together.
type Conflict struct {
	Irreducible bool     `json:"irreducible"`
	Demands     []Demand `json:"demands"`
}

// Demand is one query or requirement in a conflict.
type Demand struct {
	Kind        string  `json:"kind"`
	Query       string  `json:"query,omitempty"`
	Source      string  `json:"source,omitempty"`
	Nearest     float64 `json:"nearest,omitempty"`
	Description string  `json:"description"`
}

func (p *Plan) picture() dag.Picture {
	picture := dag.Picture{Caption: p.Claim(), Runs: p.Runs}
	for _, q := range p.Queries {
		picture.Queries = append(picture.Queries, dag.Query{Name: q.Name, Root: q.Root})
	}
	return picture
}

// WriteDOT writes the plan for Graphviz.
func (p *Plan) WriteDOT(w io.Writer) error { return p.picture().WriteDOT(w) }

// WriteMermaid writes the plan as a flowchart.
func (p *Plan) WriteMermaid(w io.Writer) error { return p.picture().WriteMermaid(w) }

// WriteJSON writes the plan as one JSON object.
func (p *Plan) WriteJSON(w io.Writer) error { return jsonout.Write(w, p) }
