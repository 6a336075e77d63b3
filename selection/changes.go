package selection

import (
	"math"
	"slices"

	"github.com/planselect/planselect/memo"
)

// Changes says how a plan differs from [Options.Start].
type Changes struct {
	// StartCost is what the start plan costs today, after any repair. It is +Inf
	// if no repair gave a valid plan.
	StartCost float64
	// Repaired is set if the start plan was no valid plan of today's memo.
	Repaired bool
	// Added and Dropped list, by key, the candidates that only the new plan runs,
	// and only the old one.
	Added, Dropped []Change
	// Queries lists those that are new, or that depend on other runs than before.
	Queries []memo.QueryID
}

// Change is a candidate that one of two plans runs.
type Change struct {
	// Key is the candidate's [memo.Memo.Key].
	Key string
	// Candidate is -1 if today's memo does not have it.
	Candidate memo.CandidateID
}

// changesTo compares a labelled plan with the start plan.
func (j *job) changesTo(plan memo.Plan) *Changes {
	c := &Changes{StartCost: math.Inf(1), Repaired: true, Queries: changedQueries(j.carried, plan)}
	if j.incumbent != nil {
		c.StartCost, c.Repaired = j.incumbent.cost, j.incumbent.repaired
	}
	now := make(map[string]memo.CandidateID, len(plan.Runs))
	for _, run := range plan.Runs {
		now[run.Key] = run.Candidate
	}
	stayed := make(map[memo.CandidateID]bool, len(now))
	for _, key := range keysOf(j.Start) {
		id, runs := now[key]
		if !runs {
			// A merge of groups may have changed the key.
			var known bool
			if id, known = j.m.FindCandidate(key); known {
				_, runs = now[j.m.Key(id)]
			}
		}
		if runs {
			stayed[id] = true
		} else {
			c.Dropped = append(c.Dropped, Change{key, id})
		}
	}
	for _, key := range keysOf(plan) {
		if id := now[key]; !stayed[id] {
			c.Added = append(c.Added, Change{key, id})
		}
	}
	return c
}

// keysOf lists the keys of a labelled plan in order, each once.
func keysOf(plan memo.Plan) []string {
	keys := make([]string, len(plan.Runs))
	for i, run := range plan.Runs {
		keys[i] = run.Key
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// changedQueries compares two plans of one memo, of which the old may be partial.
func changedQueries(old, plan memo.Plan) []memo.QueryID {
	type place struct {
		context   memo.Context
		candidate memo.CandidateID
	}
	oldRunAt := make(map[place]memo.RunID, len(old.Runs))
	for id, run := range old.Runs {
		oldRunAt[place{run.Context, run.Candidate}] = memo.RunID(id)
	}
	// same holds, for each run, the old one that is equal with all under it.
	same := slices.Repeat([]memo.RunID{memo.NoRun}, len(plan.Runs))
	isSame := func(input, oldInput memo.RunID) bool { return same[input] == oldInput }
	for id, run := range plan.Runs {
		if was, ok := oldRunAt[place{run.Context, run.Candidate}]; ok && slices.EqualFunc(run.Inputs, old.Runs[was].Inputs, isSame) {
			same[id] = was
		}
	}
	var changed []memo.QueryID
	for q, root := range plan.Roots {
		if old.Roots[q] == memo.NoRun || same[root] != old.Roots[q] {
			changed = append(changed, memo.QueryID(q))
		}
	}
	return changed
}
