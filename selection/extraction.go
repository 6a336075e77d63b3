package selection

import (
	"context"
	"slices"
	"strings"

	"github.com/planselect/planselect/internal/solve/extract"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/milp"
)

// isExtraction reports whether the memo is an e-graph: one query, and any
// candidate of a group as good to a reader as another. One candidate per group
// is then enough, and the model needs no edge between candidates.
func (j *job) isExtraction() bool {
	m, q := j.m, j.m.Query(0)
	accepts := func(r memo.Requirement) bool { return len(r.AtLeast) == 0 && len(r.Tags) == 0 }
	if j.Model == milp.Plain || len(j.Require)+len(m.Pinned()) > 0 || m.NumQueries() > 1 || q.MaxLatency != 0 || q.Weight != 0 || !accepts(q.Require) {
		return false
	}
	for id := range memo.CandidateID(m.NumCandidates()) {
		c := m.Candidate(id)
		if c.Placement != (memo.Placement{}) || len(c.Guarantees) > 0 || c.Setup > 0 || !c.Readers.IsZero() || !q.Schedule.Aligned(c.Alignment) {
			return false
		}
		for i := range c.Inputs {
			if in := &c.Inputs[i]; !accepts(in.Require) || in.Keep > 0 || in.Times > 0 || in.Edge != (memo.EdgePrice{}) || len(in.Overrides) > 0 {
				return false
			}
		}
	}
	return true
}

func (j *job) extract(ctx context.Context) (answer, error) {
	o := extract.Options{Greedy: j.Solver == Greedy, Gap: j.Gap, Workers: j.Workers, Logger: j.Logger}
	if j.Progress != nil {
		o.Progress = func(cost, bound float64) { j.report(Progress{Parts: 1, Cost: cost, Bound: bound}) }
	}
	e := egraphOf(j.m)
	r, err := extract.Solve(ctx, e.graph, o)
	if err != nil {
		return answer{}, err
	}
	if r.Choice == nil {
		return answer{}, unanswerable(j.m, 0)
	}
	return answer{plan: extractedPlan(j.m, e.byGroup(r.Choice)), objective: r.Objective, bound: r.Bound}, nil
}

// egraph is a memo with its groups and candidates numbered in the order of their
// keys, so that ties do not break by the order in which they were added.
type egraph struct {
	graph       *extract.Graph
	classOf     []int32            // by group
	candidateOf []memo.CandidateID // by node
}

func egraphOf(m *memo.Memo) egraph {
	groups := make([]memo.GroupID, m.NumGroups())
	for g := range groups {
		groups[g] = memo.GroupID(g)
	}
	slices.SortFunc(groups, func(a, b memo.GroupID) int { return strings.Compare(m.Group(a).Key, m.Group(b).Key) })
	e := egraph{classOf: make([]int32, len(groups)), candidateOf: make([]memo.CandidateID, 0, m.NumCandidates())}
	for class, g := range groups {
		e.classOf[g] = int32(class)
	}
	q := m.Query(0)
	e.graph = &extract.Graph{Classes: len(groups), Nodes: make([]extract.Node, 0, m.NumCandidates()), Roots: []int32{e.classOf[q.Root]}}
	for class, g := range groups {
		for _, id := range m.SortedMembers(g) {
			c := m.Candidate(id)
			children := make([]int32, len(c.Inputs))
			for i := range c.Inputs {
				children[i] = e.classOf[c.Inputs[i].Group]
			}
			e.graph.AddNode(int32(class), q.Schedule.Rate()*c.Cost, children...)
			e.candidateOf = append(e.candidateOf, id)
		}
	}
	return e
}

// byGroup turns a node for each class into a candidate for each group, or -1.
func (e egraph) byGroup(choice []int32) []int32 {
	candidates := slices.Repeat([]int32{-1}, len(e.classOf))
	for g, class := range e.classOf {
		if node := choice[class]; node >= 0 {
			candidates[g] = int32(e.candidateOf[node])
		}
	}
	return candidates
}

// extractedPlan lists the chosen candidates, producers first. A broken choice
// gives a plan that the gate rejects.
func extractedPlan(m *memo.Memo, choice []int32) memo.Plan {
	q := m.Query(0)
	context := memo.Context{Kind: memo.QueryContext, Schedule: q.Schedule}
	var plan memo.Plan
	const entered = memo.RunID(-1)
	runOf := map[memo.GroupID]memo.RunID{q.Root: entered}
	for stack := []memo.Run{{Context: context, Candidate: memo.CandidateID(choice[q.Root])}}; len(stack) > 0; {
		run := &stack[len(stack)-1]
		if run.Candidate < 0 {
			return memo.Plan{}
		}
		c := m.Candidate(run.Candidate)
		if len(run.Inputs) == len(c.Inputs) {
			runOf[c.Group], plan.Runs = memo.RunID(len(plan.Runs)), append(plan.Runs, *run)
			stack = stack[:len(stack)-1]
			continue
		}
		next := c.Inputs[len(run.Inputs)].Group
		if producer, ok := runOf[next]; ok {
			run.Inputs = append(run.Inputs, producer)
		} else {
			runOf[next], stack = entered, append(stack, memo.Run{Context: context, Candidate: memo.CandidateID(choice[next])})
		}
	}
	plan.Roots = []memo.RunID{runOf[q.Root]}
	return plan
}
