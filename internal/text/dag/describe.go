package dag

import (
	"slices"
	"strconv"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/memo"
)

// Runs describes the runs of a valid plan, which breakdown prices.
func Runs(m *memo.Memo, plan memo.Plan, breakdown costs.Breakdown) []Run {
	var runs []Run
	contexts := map[memo.Context]string{}
	contextsOfKind := map[memo.ContextKind]int{}
	for id, run := range plan.Runs {
		kind := run.Context.Kind
		if _, ok := contexts[run.Context]; !ok {
			number := contextsOfKind[kind]
			if kind == memo.QueryContext {
				number = int(run.Context.Query)
			}
			contexts[run.Context] = kind.String() + ":" + strconv.Itoa(number)
			contextsOfKind[kind]++
		}
		c, cost := m.Candidate(run.Candidate), breakdown.Runs[id]
		runs = append(runs, Run{
			ID: memo.RunID(id), Context: contexts[run.Context], ContextKind: kind.String(),
			Group: c.Group, GroupKind: m.Group(c.Group).Kind, GroupName: m.Group(c.Group).Name,
			Key: m.Key(run.Candidate), Op: c.Op, Label: Label(c), Properties: describeProperties(c), Placement: c.Placement,
			Inputs: append([]memo.RunID{}, run.Inputs...),
			Cost:   cost.Total(), Keep: cost.Keep.Seconds(), HeldBytes: cost.HeldBytes,
			Setup: cost.Setup, Refresh: c.Storage.Refresh.Seconds(), Times: run.Context.Loop.Times,
			Configuration: configuration(c),
		})
	}
	for q, root := range plan.Roots {
		addReader(runs, root, memo.QueryID(q))
	}
	return runs
}

// addReader adds q to every run under its root. Queries come in order, so a run
// that has q already has it last.
func addReader(runs []Run, root memo.RunID, q memo.QueryID) {
	for stack := []memo.RunID{root}; len(stack) > 0; {
		run := &runs[stack[len(stack)-1]]
		stack = stack[:len(stack)-1]
		if n := len(run.Readers); n == 0 || run.Readers[n-1] != q {
			run.Readers = append(run.Readers, q)
			stack = append(stack, run.Inputs...)
		}
	}
}

// Label returns a candidate's operator and configuration, as in "build (k=412)".
func Label(c *memo.Candidate) string {
	if configured := configuration(c); configured != "" {
		return c.Op + " (" + configured + ")"
	}
	return c.Op
}

// configuration leaves out a tag that only repeats the placement.
func configuration(c *memo.Candidate) string {
	properties := c.Properties
	properties.Tags = slices.DeleteFunc(slices.Clone(properties.Tags), func(tag string) bool {
		return tag == c.Placement.Materialization.String()
	})
	return properties.String()
}

func describeProperties(c *memo.Candidate) Properties {
	properties := Properties{
		Timing: c.Placement.Timing.String(), Materialization: c.Placement.Materialization.String(),
		Pipeline: c.Placement.Pipeline, Tags: c.Properties.Tags, Numbers: map[string]float64{},
	}
	for _, n := range c.Properties.Numbers {
		properties.Numbers[n.Name] = n.Value
	}
	return properties
}
