package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/internal/text/dag"
	"github.com/planselect/planselect/memo"
)

// finder lists the alternatives to one query's runs.
type finder struct {
	m     *memo.Memo
	plan  memo.Plan
	runs  []dag.Run
	query memo.QueryID
}

type alternative struct {
	Alternative
	// repeat is 0 for the first of its kind at a run, and grows with the number
	// of earlier ones that it resembles. rank is its place among them all.
	repeat, rank int
}

// position is a place in the query's plan, with the candidates that may fill it.
type position struct {
	run      memo.RunID
	need     memo.Requirement
	reader   memo.Context
	admitted []memo.CandidateID
}

// alternatives returns the alternatives to the query's runs, the most
// telling first: unlike ones before variations, and each run's best in turn,
// starting where the most cost is at stake.
func (f *finder) alternatives() []alternative {
	plan := f.plan
	positions := positionsOf(f.m, plan, f.query)
	offered := map[memo.CandidateID]bool{}
	for _, p := range positions {
		offered[plan.Runs[p.run].Candidate] = true
	}
	var all []alternative
	for _, p := range positions {
		all = append(all, f.alternativesAt(p, offered)...)
	}
	// An alternative replaces a run and what lies under it.
	stake := make([]float64, len(plan.Runs))
	for id, run := range f.runs {
		stake[id] = run.Cost
		for _, input := range run.Inputs {
			stake[id] += stake[input]
		}
	}
	slices.SortStableFunc(all, func(a, b alternative) int {
		return cmp.Or(cmp.Compare(a.repeat, b.repeat), cmp.Compare(a.rank, b.rank), cmp.Compare(stake[b.Replaces], stake[a.Replaces]))
	})
	return all
}

func positionsOf(m *memo.Memo, plan memo.Plan, query memo.QueryID) []position {
	q := m.Query(query)
	positions := []position{{plan.Roots[query], q.Require, m.QueryContext(query), candidates.Answers(m, query)}}
	seen := map[memo.RunID]bool{}
	for next := 0; next < len(positions); next++ {
		reader := plan.Runs[positions[next].run]
		for i, producer := range reader.Inputs {
			if !seen[producer] {
				seen[producer] = true
				need := m.Candidate(reader.Candidate).Inputs[i].Require
				positions = append(positions, position{producer, need, reader.Context, candidates.Producers(m, reader.Candidate, i)})
			}
		}
	}
	return positions
}

// kind is what alternatives have in common when one can speak for the others.
type kind struct {
	verb      string
	placement memo.Placement
	reason    string
}

func verb(c *memo.Candidate) string {
	first, _, _ := strings.Cut(c.Op, " ")
	return first
}

// quantities matches numbers with their units, as in "15s" or "1h30m".
var quantities = regexp.MustCompile(`[0-9][0-9a-z.]*`)

func (f *finder) alternativesAt(p position, offered map[memo.CandidateID]bool) []alternative {
	m := f.m
	chosen := m.Candidate(f.plan.Runs[p.run].Candidate)
	var found []alternative
	for _, id := range f.contenders(chosen, p) {
		if c := m.Candidate(id); !offered[id] {
			offered[id] = true
			a := Alternative{Candidate: id, Label: describe(m, c, chosen), Replaces: p.run}
			if reason := unmet(m, id, p, f.query); reason != "" {
				a.Verdict = noPlan(RuledOut, reason)
			}
			found = append(found, alternative{Alternative: a})
		}
	}
	slices.SortStableFunc(found, func(a, b alternative) int {
		return cmp.Or(cmp.Compare(a.Outcome, b.Outcome), cmp.Compare(m.Candidate(a.Candidate).Cost, m.Candidate(b.Candidate).Cost))
	})
	// One alternative is enough to show each requirement.
	shown := map[string]bool{}
	found = slices.DeleteFunc(found, func(a alternative) bool {
		again := a.Reason != "" && shown[a.Reason]
		shown[a.Reason] = true
		return again
	})
	kinds, variations := map[kind]bool{}, map[string]int{}
	for i := range found {
		a, c := &found[i], m.Candidate(found[i].Candidate)
		k, variation := kind{verb(c), c.Placement, a.Reason}, quantities.ReplaceAllString(dag.Label(c), "")
		if kinds[k] {
			a.repeat = 1 + variations[variation]
		}
		kinds[k] = true
		variations[variation]++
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
func (f *finder) contenders(chosen *memo.Candidate, p position) []memo.CandidateID {
	m := f.m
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
	sharingPays := chosen.Placement.Materialization == memo.Shared && len(f.runs[p.run].Readers) > 1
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
	key := dag.Label(c)
	for i := range c.Inputs {
		key += fmt.Sprint("\x00", c.Inputs[i].Group, c.Inputs[i].Require)
	}
	return key
}

// describe tells c from the other candidates of its group.
func describe(m *memo.Memo, c, chosen *memo.Candidate) string {
	label := dag.Label(c)
	namesake := func(id memo.CandidateID) bool {
		other := m.Candidate(id)
		return other.Op == c.Op && !slices.EqualFunc(other.Inputs, c.Inputs, func(a, b memo.Input) bool { return a.Group == b.Group })
	}
	if len(c.Inputs) > 0 && (verb(c) != verb(chosen) || slices.ContainsFunc(m.Members(c.Group), namesake)) {
		names := make([]string, len(c.Inputs))
		for i := range c.Inputs {
			names[i] = m.Group(c.Inputs[i].Group).Name
		}
		label += ", from " + strings.Join(names, " and ")
	}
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
