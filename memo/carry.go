package memo

import (
	"errors"
	"fmt"
	"slices"
)

// Label returns a plan of m with the keys of its runs and the names of its
// queries filled in, so that it means something without m. A run of a candidate
// that m does not have gets no key.
func (m *Memo) Label(plan Plan) Plan {
	plan.Runs = slices.Clone(plan.Runs)
	for i := range plan.Runs {
		run := &plan.Runs[i]
		run.Key = ""
		if m.hasCandidate(run.Candidate) {
			run.Key = m.Key(run.Candidate)
		}
	}
	plan.Queries = make([]string, len(m.queries))
	for q := range m.queries {
		plan.Queries[q] = m.queries[q].Name
	}
	return plan
}

// Carry returns as a plan of m what still fits of a labelled plan of another
// memo. It reads only Queries, Roots, and each run's Key and Inputs.
//
// A query gets its old runs if the old plan has a query of its name and root
// group, and m has all of their candidates in placements that still suit it.
// Any other query has the root [NoRun]. The run of a kept candidate that m pins
// is carried even if nothing reads it. Carry does not check accuracy, latency,
// reader constraints, pins or the budget: costs.PlanCost does, on a whole plan.
//
// It is an error if the plan is malformed, or if m has none of its candidates.
func (m *Memo) Carry(old Plan) (Plan, error) {
	if err := old.checkLabelled(); err != nil {
		return Plan{}, fmt.Errorf("cannot carry the plan: %w", err)
	}
	c := carrier{m: m, old: old, candidates: make([]CandidateID, len(old.Runs)), placed: map[placedRun]RunID{}, failed: map[oldRun]bool{}}
	known := false
	for i, run := range old.Runs {
		id, ok := m.FindCandidate(run.Key)
		c.candidates[i], known = id, known || ok
	}
	if !known {
		return Plan{}, errors.New("cannot carry the plan: it is of another problem, as the memo has none of its candidates")
	}
	roots := c.oldRoots()
	c.plan.Roots = slices.Repeat([]RunID{NoRun}, len(m.queries))
	for id := range QueryID(len(m.queries)) {
		key := keyOfQuery(m.queries[id].Name, id, m.queries[id].Root)
		if waiting := roots[key]; len(waiting) > 0 {
			roots[key] = waiting[1:]
			c.plan.Roots[id] = c.answer(id, waiting[0])
		}
	}
	c.carryPins()
	return m.Label(c.plan), nil
}

func (p Plan) checkLabelled() error {
	if len(p.Runs) == 0 {
		return errors.New("it is empty")
	}
	for id, run := range p.Runs {
		if run.Key == "" {
			return fmt.Errorf("run %d has no key: label the plan with the memo that it is of", id)
		}
		if slices.ContainsFunc(run.Inputs, func(in RunID) bool { return in < 0 || int(in) >= id }) {
			return fmt.Errorf("run %d reads a run that is not listed before it", id)
		}
	}
	if len(p.Queries) != len(p.Roots) {
		return fmt.Errorf("it names %d queries and has %d roots", len(p.Queries), len(p.Roots))
	}
	for q, root := range p.Roots {
		if root < NoRun || int(root) >= len(p.Runs) {
			return fmt.Errorf("query %q has the unknown run %d", p.Queries[q], root)
		}
	}
	return nil
}

// queryKey matches queries between memos. Those of one key match in order.
type queryKey struct {
	name string
	root GroupID
}

func keyOfQuery(name string, id QueryID, root GroupID) queryKey {
	if name == defaultName(id) {
		name = "" // it is only a position
	}
	return queryKey{name, root}
}

type carrier struct {
	m         *Memo
	old, plan Plan
	// candidates holds m's ID for each old run, or -1.
	candidates []CandidateID
	// placed holds the new runs, with NoRun for one that waits for its inputs.
	placed map[placedRun]RunID
	failed map[oldRun]bool
}

type placedRun struct {
	context   Context
	candidate CandidateID
}

type oldRun struct {
	context Context
	run     RunID
}

func (c *carrier) oldRoots() map[queryKey][]RunID {
	roots := map[queryKey][]RunID{}
	for q, root := range c.old.Roots {
		if root != NoRun && c.candidates[root] >= 0 {
			key := keyOfQuery(c.old.Queries[q], QueryID(q), c.m.candidates[c.candidates[root]].Group)
			roots[key] = append(roots[key], root)
		}
	}
	return roots
}

func (c *carrier) answer(id QueryID, root RunID) RunID {
	if c.m.candidates[c.candidates[root]].Placement.Timing != QueryTime {
		return NoRun
	}
	q := &c.m.queries[id]
	return c.allOrNone(c.m.QueryContext(id), &Input{Group: q.Root, Require: q.Require}, root)
}

func (c *carrier) carryPins() {
	for old, id := range c.candidates {
		if id < 0 {
			continue
		}
		if pin := c.m.candidates[id]; pin.Pinned && pin.Placement.Materialization == Kept {
			c.allOrNone(Context{}, &Input{Group: pin.Group}, RunID(old))
		}
	}
}

// allOrNone carries a run with all that lies under it, or leaves the plan as it was.
func (c *carrier) allOrNone(reader Context, in *Input, root RunID) RunID {
	before := len(c.plan.Runs)
	carried := c.supply(reader, in, root)
	if carried == NoRun {
		for _, run := range c.plan.Runs[before:] {
			delete(c.placed, placedRun{run.Context, run.Candidate})
		}
		c.plan.Runs = c.plan.Runs[:before]
	}
	return carried
}

// supply carries an old run as the producer of an input. Contexts are derived
// anew, since schedules may have changed. Where two old runs thereby become
// one, the first one's inputs stand.
func (c *carrier) supply(reader Context, in *Input, old RunID) RunID {
	id := c.candidates[old]
	if id < 0 || !in.Accepts(c.m.candidates[id]) {
		return NoRun
	}
	context, ok := c.m.ProducerContext(reader, id)
	if !ok || c.failed[oldRun{context, old}] {
		return NoRun
	}
	place := placedRun{context, id}
	if run, seen := c.placed[place]; seen {
		return run
	}
	c.placed[place] = NoRun
	inputs, ok := c.inputs(place, c.old.Runs[old].Inputs)
	if !ok {
		delete(c.placed, place)
		c.failed[oldRun{context, old}] = true
		return NoRun
	}
	c.placed[place] = RunID(len(c.plan.Runs))
	c.plan.Runs = append(c.plan.Runs, Run{Context: context, Candidate: id, Inputs: inputs})
	return c.placed[place]
}

func (c *carrier) inputs(run placedRun, old []RunID) ([]RunID, bool) {
	consumer := c.m.candidates[run.candidate]
	if len(old) != len(consumer.Inputs) {
		return nil, false
	}
	var inputs []RunID
	for i := range old {
		reader, ok := c.m.InputContext(run.context, run.candidate, i)
		if !ok || c.candidates[old[i]] == run.candidate {
			return nil, false
		}
		producer := c.supply(reader, &consumer.Inputs[i], old[i])
		if producer == NoRun {
			return nil, false
		}
		inputs = append(inputs, producer)
	}
	return inputs, true
}
