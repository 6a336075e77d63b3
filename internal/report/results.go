package report

import (
	"strings"

	"github.com/planselect/planselect/internal/text/dag"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/memo"
)

// section is a list of runs in the text.
type section struct {
	title, one, many string
	holds            func(*dag.Run) bool
	// worth orders the runs, given each one's cost and what its readers save.
	worth func(r *dag.Run, cost, saving float64) float64
}

var sections = []section{
	{
		title: "Precomputed", one: "result", many: "results",
		holds: func(r *dag.Run) bool { return r.Placement.Materialization == memo.Kept && !r.IsSource() },
		worth: func(_ *dag.Run, _, saving float64) float64 { return saving },
	},
	{
		title: "Shared within an evaluation", one: "result", many: "results",
		holds: func(r *dag.Run) bool { return r.Placement.Materialization == memo.Shared && len(r.Readers) > 1 },
		worth: func(r *dag.Run, cost, _ float64) float64 { return cost * float64(len(r.Readers)-1) },
	},
	{
		title: "Fanned out", one: "scan", many: "scans",
		holds: func(r *dag.Run) bool { return r.FanOut != "" },
		worth: func(_ *dag.Run, cost, _ float64) float64 { return cost },
	},
}

// writeSection lists a section's most useful runs, each at a cost that includes
// the runs that exist only to feed it.
func (p *Plan) writeSection(out *page, s section) {
	costs := p.costsWithFeeders()
	var runs []*dag.Run
	var total float64
	for i := range p.Runs {
		if run := &p.Runs[i]; s.holds(run) {
			runs, total = append(runs, run), total+costs[i]
		}
	}
	if len(runs) == 0 {
		return
	}
	title := s.title + ": " + human.Count(len(runs), s.one, s.many)
	if p.Cost > 0 {
		title += ", " + human.Percent(total/float64(p.Cost)) + " of the cost"
	}
	out.heading(title)
	savings := p.savingsThrough(runs)
	runs = top(runs, len(runs), func(r *dag.Run) float64 { return costs[r.ID] })
	var rows [][]string
	for _, run := range top(runs, maxRunsShown, func(r *dag.Run) float64 { return s.worth(r, costs[r.ID], savings[r.ID]) }) {
		rows = append(rows, []string{human.Cost(costs[run.ID]), human.Clip(run.GroupName, lineWidth-12)})
		if run.FanOut != "" {
			rows = append(rows, []string{"", "  " + run.FanOut})
		}
		rows = append(rows, []string{"", "  " + p.howAndForWhom(run)})
	}
	out.table(1, rows)
	out.more(len(runs) - maxRunsShown)
}

// howAndForWhom returns text such as "k=412, at ingestion, kept 1h, for p50, p99".
func (p *Plan) howAndForWhom(run *dag.Run) string {
	var facts []string
	if run.Configuration != "" {
		facts = append(facts, human.Clip(run.Configuration, 30))
	}
	if run.Placement.Materialization == memo.Kept {
		facts = append(facts, run.Role())
	}
	how := strings.Join(append(facts, "for "), ", ")
	if len(run.Readers) == 0 {
		return how + "no query"
	}
	return how + human.Names(p.ReaderNames(run), lineWidth-26-len(how))
}

// savingsThrough credits what each query saves on its baseline, in equal parts,
// to those of the runs that it reads. It is good for ordering them, no more.
func (p *Plan) savingsThrough(runs []*dag.Run) []float64 {
	read := make([]float64, len(p.Queries))
	for _, run := range runs {
		for _, q := range run.Readers {
			read[q]++
		}
	}
	savings := make([]float64, len(p.Runs))
	for _, run := range runs {
		for _, q := range run.Readers {
			savings[run.ID] += max(0, p.Queries[q].BaselineCost-float64(p.Queries[q].Cost)) / read[q]
		}
	}
	return savings
}

// costsWithFeeders moves the cost of each unmaterialized run to the runs that
// read it, in equal parts.
func (p *Plan) costsWithFeeders() []float64 {
	reads := make([]float64, len(p.Runs))
	for _, run := range p.Runs {
		for _, input := range run.Inputs {
			reads[input]++
		}
	}
	costs := make([]float64, len(p.Runs))
	for id, run := range p.Runs {
		costs[id] = run.Cost
		for _, input := range run.Inputs {
			if p.Runs[input].Placement.Materialization == memo.Unmaterialized {
				costs[id] += costs[input] / reads[input]
			}
		}
	}
	return costs
}
