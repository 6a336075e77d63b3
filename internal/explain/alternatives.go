package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/internal/human"
	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/memo"
)

// alternative is a candidate that could stand in for one run of the plan.
type alternative struct {
	id       memo.CandidateID
	label    string
	replaces memo.RunID
	// verdict says why not. It is empty until that is known.
	verdict string
	// repeat counts the alternatives for the same run that come first and differ
	// only in numbers, and rank those that come first at all.
	repeat, rank int
}

// position is a place in the query's plan, with the candidates that may fill it.
type position struct {
	run      memo.RunID
	need     memo.Requirement
	schedule memo.Schedule
	admitted []memo.CandidateID
}

// findAlternatives returns the alternatives to the query's runs, the most
// telling first: unlike ones before variations, and each run's best in turn,
// starting where the most cost is at stake.
func (e *Explanation) findAlternatives(m *memo.Memo, plan memo.Plan) []alternative {
	positions := positionsOf(m, plan, e.query)
	offered := map[memo.CandidateID]bool{}
	for _, p := range positions {
		offered[plan.Runs[p.run].Candidate] = true
	}
	var all []alternative
	for _, p := range positions {
		all = append(all, e.alternativesAt(m, plan, p, offered)...)
	}
	// An alternative replaces a run and what lies under it.
	stake := make([]float64, len(plan.Runs))
	for id, run := range e.plan.Runs {
		stake[id] = run.Cost
		for _, input := range run.Inputs {
			stake[id] += stake[input]
		}
	}
	slices.SortStableFunc(all, func(a, b alternative) int {
		return cmp.Or(cmp.Compare(a.repeat, b.repeat), cmp.Compare(a.rank, b.rank), cmp.Compare(stake[b.replaces], stake[a.replaces]))
	})
	return all
}

func positionsOf(m *memo.Memo, plan memo.Plan, query memo.QueryID) []position {
	q := m.Query(query)
	positions := []position{{plan.Roots[query], q.Require, q.Schedule, candidates.Answers(m, query)}}
	seen := map[memo.RunID]bool{}
	for next := 0; next < len(positions); next++ {
		reader := plan.Runs[positions[next].run]
		for i, producer := range reader.Inputs {
			if !seen[producer] {
				seen[producer] = true
				need := m.Candidate(reader.Candidate).Inputs[i].Require
				positions = append(positions, position{producer, need, reader.Context.Schedule, candidates.Producers(m, reader.Candidate, i)})
			}
		}
	}
	return positions
}

// quantities matches numbers with their units, as in "15s" or "1h30m".
var quantities = regexp.MustCompile(`[0-9][0-9a-z.]*`)

func (e *Explanation) alternativesAt(m *memo.Memo, plan memo.Plan, p position, offered map[memo.CandidateID]bool) []alternative {
	chosen := m.Candidate(plan.Runs[p.run].Candidate)
	var found []alternative
	for _, id := range e.contenders(m, chosen, p) {
		if c := m.Candidate(id); !offered[id] {
			offered[id] = true
			found = append(found, alternative{id: id, label: describe(c, chosen), replaces: p.run, verdict: ruleOut(m, c, p, e.query)})
		}
	}
	slices.SortStableFunc(found, func(a, b alternative) int {
		return cmp.Or(cmp.Compare(min(len(a.verdict), 1), min(len(b.verdict), 1)), cmp.Compare(m.Candidate(a.id).Cost, m.Candidate(b.id).Cost))
	})
	repeats := map[string]int{}
	for i := range found {
		likeness := quantities.ReplaceAllString(found[i].label, "")
		found[i].repeat = repeats[likeness]
		repeats[likeness]++
	}
	slices.SortStableFunc(found, func(a, b alternative) int { return cmp.Compare(a.repeat, b.repeat) })
	for i := range found {
		found[i].rank = i
	}
	return found
}

// contenders returns the candidates that a position admits, and those placed
// like the chosen one that lack a property. Of an operator that is offered both
// shared and not, it keeps one, unless the plan gains by sharing that operator.
func (e *Explanation) contenders(m *memo.Memo, chosen *memo.Candidate, p position) []memo.CandidateID {
	ids := slices.Clone(p.admitted)
	for _, id := range m.Members(chosen.Group) {
		if c := m.Candidate(id); c.Placement == chosen.Placement && !c.Properties.Satisfies(p.need) {
			ids = append(ids, id)
		}
	}
	hasShared := map[string]bool{}
	for _, id := range ids {
		if c := m.Candidate(id); c.Placement.Materialization == memo.Shared {
			hasShared[expression(c)] = true
		}
	}
	sharingPays := chosen.Placement.Materialization == memo.Shared && len(e.plan.Runs[p.run].Readers) > 1
	return slices.DeleteFunc(ids, func(id memo.CandidateID) bool {
		c := m.Candidate(id)
		if withinEvaluation(c) && withinEvaluation(chosen) && expression(c) == expression(chosen) {
			return !sharingPays
		}
		return c.Placement.Materialization == memo.Unmaterialized && hasShared[expression(c)]
	})
}

func withinEvaluation(c *memo.Candidate) bool {
	return c.Placement.Timing == memo.QueryTime && c.Placement.Materialization != memo.Kept
}

// expression identifies a candidate of a group, apart from its placement.
func expression(c *memo.Candidate) string {
	key := report.Label(c)
	for i := range c.Inputs {
		key += fmt.Sprint("\x00", c.Inputs[i].Group, c.Inputs[i].Require)
	}
	return key
}

func describe(c, chosen *memo.Candidate) string {
	label := report.Label(c)
	switch {
	case c.Placement.Timing == memo.IngestionTime:
		return label + ", at ingestion"
	case c.Placement.Materialization == memo.Kept:
		return label + ", kept"
	case c.Placement.Materialization == memo.Shared:
		return label + ", shared"
	case chosen.Placement.Materialization != memo.Unmaterialized:
		return label + ", for this query alone"
	default:
		return label
	}
}

// ruleOut names a requirement that c fails on its own, with no need to solve.
func ruleOut(m *memo.Memo, c *memo.Candidate, p position, query memo.QueryID) string {
	q := m.Query(query)
	switch approximate := len(c.Guarantees) > 0; {
	case approximate && q.Accuracy.Metric == memo.Exact:
		return "ruled out: it approximates, and the query has no accuracy target"
	case approximate && q.Accuracy.Parts(c.Guarantees) == 0:
		return "ruled out: it misses the accuracy target of " + report.NewAccuracy(q.Accuracy).String()
	case !c.Properties.Satisfies(p.need):
		return "ruled out: its reader needs " + p.need.String()
	case !p.schedule.Aligned(c.Alignment):
		return "ruled out: it needs an interval, phase and step that are multiples of " + duration(c.Alignment)
	case q.MaxLatency > 0 && c.Placement.Timing == memo.QueryTime && c.Latency > q.MaxLatency:
		return fmt.Sprintf("ruled out: it takes %s, over max_latency %s", duration(c.Latency), duration(q.MaxLatency))
	case len(c.Readers.Only) > 0 && !slices.Contains(c.Readers.Only, query):
		return "ruled out: only other queries may read it"
	default:
		return ""
	}
}

func duration(d time.Duration) string { return human.Duration(d.Seconds()) }
