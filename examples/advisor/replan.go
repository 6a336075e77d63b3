package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

// day is the outcome of one replanning.
type day struct {
	number int
	memo   *memo.Memo
	selection.Result
}

// replan builds each day's memo afresh, and starts from the plan of the day before.
func replan(ctx context.Context, plan memo.Plan, seed uint64, report func(day)) error {
	w, random := firstDay(), rand.New(rand.NewPCG(seed, 0))
	for number := 1; number <= days; number++ {
		w = w.drifted(random)
		m, _, err := optimize(w, budget)
		if err != nil {
			return err
		}
		result, err := selection.Select(ctx, m, selection.Options{Start: plan, MinImprovement: minImprovement})
		if err != nil {
			return err
		}
		report(day{number, m, result})
		plan = result.Plan
	}
	return nil
}

func (d day) String() string {
	line := fmt.Sprintf("  day %2d  cost %.3f  ", d.number, d.Cost)
	if len(d.Changes.Queries) == 0 {
		return line + "no change"
	}
	if d.Changes.Repaired {
		line += "over the budget"
	} else {
		line += fmt.Sprintf("gains %.1f%%", 100*(1-d.Cost/d.Changes.StartCost))
	}
	return line + d.viewsIn(", creates ", d.Changes.Added) + d.viewsIn(", drops ", d.Changes.Dropped)
}

func (d day) viewsIn(verb string, changes []selection.Change) string {
	var text string
	for _, change := range changes {
		if change.Candidate < 0 {
			continue // today's memo no longer has it
		}
		if name, ok := strings.CutPrefix(d.memo.Candidate(change.Candidate).Op, "refresh "); ok {
			text += verb + name
		}
	}
	return text
}
