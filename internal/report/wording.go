package report

import (
	"fmt"
	"slices"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/internal/text/dag"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/selection"
)

// Proof says what the status means for this plan, and why the search stopped short of a proof.
func (p *Plan) Proof() string {
	switch {
	case p.Conflict != nil:
		return "no plan meets every requirement"
	case !p.Cost.Known():
		return "no plan was found, though one may exist" + stopWordings[p.Stopped]
	case p.Status == selection.Optimal.String():
		return "no cheaper plan exists"
	default:
		return fmt.Sprintf("no plan costs less than %s, a gap of %s%s",
			human.Cost(float64(p.Bound)), human.Percent(float64((p.Cost-p.Bound)/p.Cost)), stopWordings[p.Stopped])
	}
}

var stopWordings = map[string]string{
	selection.GapReached.String(): " (stopped by --gap)",
	selection.TimeLimit.String():  " (stopped by the time limit)",
	selection.Cancelled.String():  " (interrupted)",
	selection.StartKept.String():  " (no plan gains --min-improvement)",
	selection.FirstPlan.String():  " (stopped at the first plan)",
	selection.Tolerances.String(): " (rounding errors keep it open)",
}

// CostLine gives a cost and, unless the baseline is zero, compares the two:
// "0.4 a second, 87% below the baseline of 3.2".
func CostLine(cost, baseline float64) string {
	const tolerance = 1e-9
	line := human.Cost(cost) + " a second"
	switch saving := 1 - cost/baseline; {
	case baseline == 0:
		return line
	case saving > tolerance:
		return line + ", " + human.Percent(saving) + " below the baseline of " + human.Cost(baseline)
	case saving < -tolerance:
		return line + ", " + human.Percent(-saving) + " above the baseline of " + human.Cost(baseline)
	default:
		return line + ", the same as the baseline"
	}
}

// CostLine gives the cost of a plan that exists, and the engine that it needs.
func (p *Plan) CostLine() string {
	if p.Choices != nil {
		// An extraction is paid once, and is compared with others to the last digit.
		return fmt.Sprintf("%.10g", float64(p.Cost))
	}
	line := CostLine(float64(p.Cost), p.BaselineCost)
	if p.needsEngine {
		line += ", on " + p.engine
	}
	return line
}

// legend gives the unit of cost where it is known, and says what the baseline is.
func legend(problem *pipeline.Problem) []string {
	var sentences []string
	if w := problem.Workload; w != nil && (w.Prices == nil || *w.Prices == costs.DefaultPrices()) {
		sentences = append(sentences, "A cost of 1 is a millisecond of one core, or storage of that price.")
	}
	if hasHeadline(problem) {
		sentences = append(sentences, "The baseline is today's cost: stock Prometheus answers each query alone, from raw data.")
	} else if problem.Baseline != nil {
		sentences = append(sentences, "The baseline answers each query alone, exactly, from raw data.")
	}
	return sentences
}

// Counts says how many queries were planned and skipped.
func (p *Plan) Counts() string {
	if len(p.Queries) == 0 {
		return "not read to its end"
	}
	counts := human.Count(len(p.Queries), "query", "queries")
	if p.Cost.Known() {
		counts += " planned"
	}
	if len(p.Skipped) > 0 {
		counts += ", " + whole(len(p.Skipped)) + " skipped"
	}
	return counts
}

// ReaderNames returns the names of the queries that depend on a run.
func (p *Plan) ReaderNames(run *dag.Run) []string {
	names := make([]string, len(run.Readers))
	for i, q := range run.Readers {
		names[i] = p.Queries[q].Name
	}
	return names
}

// String returns "exact", or the bound, as in "rank ε=0.01 δ=0.01".
func (a *Accuracy) String() string { return human.Accuracy(a.of) }

// Facts gives a planned query's source, schedule and outcome.
func (q *Query) Facts() string {
	var facts []string
	if q.Source != "" {
		facts = append(facts, q.Source)
	}
	if q.Interval > 0 {
		facts = append(facts, "every "+human.Duration(q.Interval))
	}
	if q.Weight > 0 {
		facts = append(facts, "weight "+human.Cost(q.Weight))
	}
	takes := "takes " + human.Duration(float64(q.Latency))
	if q.Steps > 1 {
		takes += " for each of " + whole(q.Steps) + " points"
	}
	return join(append(facts, q.Accuracy.String(), takes)...)
}

// ConflictLines describes each demand of the conflict, if there is one.
// Requirements come before the queries, of which a budget can involve thousands.
func (p *Plan) ConflictLines() []string {
	if p.Conflict == nil {
		return nil
	}
	var requirements, queries []string
	for _, d := range p.Conflict.Demands {
		line := d.Description
		if d.Source != "" {
			line = d.Source + ": " + line
		}
		if d.Kind == string(selection.Answer) {
			queries = append(queries, line)
		} else {
			requirements = append(requirements, line)
		}
	}
	var caveat []string
	if !p.Conflict.Irreducible {
		caveat = []string{"(fewer may be enough to conflict: the search could not settle that)"}
	}
	return slices.Concat(caveat, requirements, queries)
}
