package report

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/memo"
)

// savedPlan is the part of a [Plan]'s JSON that takes it to another memo.
type savedPlan struct {
	Status  string `json:"status"`
	Queries []struct {
		Name string      `json:"name"`
		Root *memo.RunID `json:"root"`
	} `json:"queries"`
	Runs []struct {
		ID     int          `json:"id"`
		Key    string       `json:"key"`
		Inputs []memo.RunID `json:"inputs"`
	} `json:"runs"`
}

// ReadPlan reads what [Plan.WriteJSON] wrote, as a plan for [memo.Memo.Carry].
func ReadPlan(path string) (memo.Plan, error) {
	text, err := document.ReadFile(path)
	if err != nil {
		return memo.Plan{}, err
	}
	var saved savedPlan
	err = json.Unmarshal(text, &saved)
	if fault := document.JSONError(path, text, err); fault != nil {
		return memo.Plan{}, fault
	}
	if misfit, ok := errors.AsType[*json.SemanticError](err); ok {
		return memo.Plan{}, document.PositionAt(path, text, misfit.ByteOffset).Errorf("%w: the value at %q is of another kind", errNotAPlan, misfit.JSONPointer)
	}
	if err != nil {
		return memo.Plan{}, fmt.Errorf("%s: %w", path, err)
	}
	plan, err := saved.labelled()
	if err != nil {
		return memo.Plan{}, fmt.Errorf("%s: %w", path, err)
	}
	return plan, nil
}

var errNotAPlan = errors.New("not the output of plan --format json")

func (s savedPlan) labelled() (memo.Plan, error) {
	switch {
	case s.Status == "":
		return memo.Plan{}, errNotAPlan
	case len(s.Runs) == 0:
		return memo.Plan{}, fmt.Errorf("it holds no plan: its status is %q", s.Status)
	}
	var plan memo.Plan
	for i, run := range s.Runs {
		switch {
		case run.Key == "":
			return memo.Plan{}, fmt.Errorf("run %d has no key, as in a plan of the first release: plan its input again", run.ID)
		case run.ID != i:
			return memo.Plan{}, fmt.Errorf("run %d is at position %d: runs must stay in their order", run.ID, i)
		}
		plan.Runs = append(plan.Runs, memo.Run{Key: run.Key, Inputs: run.Inputs})
	}
	for _, q := range s.Queries {
		root := memo.NoRun
		if q.Root != nil {
			root = *q.Root
		}
		plan.Queries, plan.Roots = append(plan.Queries, q.Name), append(plan.Roots, root)
	}
	return plan, nil
}
