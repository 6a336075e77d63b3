package report

import (
	"slices"

	"github.com/planselect/planselect/internal/text/dag"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

// Changes says how a plan differs from the one that it started from.
type Changes struct {
	// StartCost is that plan's cost today, after any repair. It is unknown if no
	// repair gave a valid plan.
	StartCost Figure   `json:"start_cost"`
	Repaired  bool     `json:"repaired"`
	Added     []Change `json:"added"`
	Dropped   []Change `json:"dropped"`
	// Queries names those that are new, or that depend on other runs than before.
	Queries []string `json:"queries"`
}

// Change is a candidate that only one of the two plans runs.
type Change struct {
	Key string `json:"key"`
	// Kept marks what has to be built or can be deleted, such as a view.
	Kept bool `json:"kept"`
	// Gone marks a candidate that the memo no longer has, of which no more is known.
	Gone bool `json:"gone,omitempty"`

	// words names the candidate for a person.
	words string
}

func describeChanges(m *memo.Memo, changes *selection.Changes) *Changes {
	if changes == nil {
		return nil
	}
	described := &Changes{
		StartCost: Figure(changes.StartCost), Repaired: changes.Repaired,
		Added: describeCandidates(m, changes.Added), Dropped: describeCandidates(m, changes.Dropped), Queries: []string{},
	}
	for _, q := range changes.Queries {
		described.Queries = append(described.Queries, m.Query(q).Name)
	}
	return described
}

func describeCandidates(m *memo.Memo, changes []selection.Change) []Change {
	described := []Change{}
	for _, c := range changes {
		change := Change{Key: c.Key, Gone: c.Candidate < 0, words: c.Key + " (no longer offered)"}
		if !change.Gone {
			candidate := m.Candidate(c.Candidate)
			change.Kept = candidate.Placement.Materialization == memo.Kept
			change.words = dag.Label(candidate) + ": " + m.Group(candidate.Group).Name
		}
		if change.Kept {
			change.words += " (kept)"
		}
		described = append(described, change)
	}
	return described
}

// ChangeSummary compares the plan with the start plan in a sentence.
func (p *Plan) ChangeSummary() string {
	c := p.Changes
	if len(c.Added)+len(c.Dropped)+len(c.Queries) == 0 {
		return "the start plan stays as it is"
	}
	queries := human.Count(len(c.Queries), "query changes", "queries change")
	if !c.StartCost.Known() {
		return queries + "; the start plan was beyond repair"
	}
	start := "the start plan"
	if c.Repaired {
		start = "the repaired start plan"
	}
	if sameCost(float64(p.Cost), float64(c.StartCost)) {
		return queries + "; this is " + start + ", or costs the same"
	}
	return queries + "; " + human.Percent(float64(1-p.Cost/c.StartCost)) + " below the " + human.Cost(float64(c.StartCost)) + " of " + start
}

// ChangeLines returns a line for each candidate that was added or dropped. Those
// that are kept come first, since someone has to build or delete them.
func (p *Plan) ChangeLines() []string {
	if p.Changes == nil {
		return nil
	}
	var kept, others []string
	add := func(sign string, changes []Change) {
		for _, c := range changes {
			if c.Kept {
				kept = append(kept, sign+c.words)
			} else {
				others = append(others, sign+c.words)
			}
		}
	}
	add("+ ", p.Changes.Added)
	add("- ", p.Changes.Dropped)
	return slices.Concat(kept, others)
}
