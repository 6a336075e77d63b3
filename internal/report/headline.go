package report

import (
	"math"
	"slices"

	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/promql"
)

// Headline sets what rules and dashboards cost today beside what they could
// cost. A plan shares and keeps results in ways that Prometheus has no means
// for, so its cost alone would promise a saving that no such server gives.
type Headline struct {
	Today float64 `json:"today"`
	// AfterRules is the cost on stock Prometheus, with the files that the rules
	// command writes. It is unknown if it could not be worked out in time.
	AfterRules Figure  `json:"after_rules"`
	OnEngine   float64 `json:"on_engine"`
	// Plan names the field whose cost the plan has: "on_engine", or "today" if
	// the plan changes nothing.
	Plan string `json:"plan"`
}

// The values of [Headline.Plan].
const (
	planIsToday    = "today"
	planIsOnEngine = "on_engine"
)

// hasHeadline reports whether a problem is what a Prometheus runs today.
func hasHeadline(problem *pipeline.Problem) bool {
	return problem.Baseline != nil && slices.ContainsFunc(problem.Queries, func(q promql.Query) bool { return q.Kind != promql.PlainQuery })
}

// addHeadline says which engine a plan of PromQL queries needs.
func (p *Plan) addHeadline(problem *pipeline.Problem) {
	if problem.Workload == nil {
		return
	}
	p.engine = "an engine that keeps windows"
	if problem.Workload.Deployment.NoIngestion {
		p.engine = "an engine that shares results"
	}
	p.needsEngine = problem.Baseline == nil || !sameCost(float64(p.Cost), p.BaselineCost)
	if !hasHeadline(problem) {
		return
	}
	p.Headline = &Headline{Today: p.BaselineCost, AfterRules: Figure(math.NaN()), OnEngine: float64(p.Cost), Plan: planIsToday}
	if p.needsEngine {
		p.Headline.Plan = planIsOnEngine
	}
}

func sameCost(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(a, b) }

// Scenario is one way to run the queries, in words.
type Scenario struct {
	Title string
	Cost  Figure
	// Change compares the cost with today's, as in "39% less".
	Change string
	IsPlan bool
}

// Scenarios returns the figures of the headline, today's first. Queries that
// have a baseline but are no rules or panels have two, and a memo has none.
func (p *Plan) Scenarios() []Scenario {
	if !p.Cost.Known() || p.BaselineCost == 0 {
		return nil
	}
	first := Scenario{Title: "each query alone, from raw data", Cost: Figure(p.BaselineCost), IsPlan: !p.needsEngine}
	last := Scenario{Title: "on " + p.engine, Cost: p.Cost, Change: p.change(p.Cost), IsPlan: p.needsEngine}
	if p.Headline == nil {
		return []Scenario{first, last}
	}
	first.Title = "today"
	cost := p.Headline.AfterRules
	return []Scenario{first, {Title: "on stock Prometheus, after planselect rules", Cost: cost, Change: p.change(cost)}, last}
}

func (p *Plan) change(cost Figure) string {
	saving := 1 - float64(cost)/p.BaselineCost
	switch {
	case !cost.Known():
		return "not worked out"
	case sameCost(float64(cost), p.BaselineCost):
		return "the same"
	case saving > 0:
		return human.Percent(saving) + " less"
	default:
		return human.Percent(-saving) + " more"
	}
}

// Claim is the one sentence to know about a plan. It gives no saving without
// the engine on which it is made.
func (p *Plan) Claim() string {
	switch {
	case !p.Cost.Known():
		return p.Status + ": " + p.Proof()
	case p.Headline == nil || !p.Headline.AfterRules.Known():
		return "Cost " + p.CostLine()
	default:
		return "Against today: " + p.change(p.Headline.AfterRules) + " on stock Prometheus, " + p.change(p.Cost) + " on " + p.engine
	}
}

// Caveat says that Prometheus cannot run the plan, where that is so.
func (p *Plan) Caveat() string {
	switch {
	case !p.needsEngine:
		return ""
	case p.Headline == nil:
		return "Stock Prometheus cannot run this plan."
	case slices.ContainsFunc(p.Assumed, func(a Assumption) bool { return a.Statistic == promql.AssumedSeries }):
		return "Stock Prometheus cannot run this plan. planselect rules writes what it can, and finds more with statistics."
	default:
		return "Stock Prometheus cannot run this plan. planselect rules writes what it can; its opt-in flags may save more."
	}
}
