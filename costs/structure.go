package costs

import (
	"errors"
	"fmt"
	"strings"

	"github.com/planselect/planselect/memo"
)

// checkStructure checks all that does not depend on which query reads a run.
func checkStructure(m *memo.Memo, plan memo.Plan) error {
	if len(plan.Roots) != m.NumQueries() {
		return fmt.Errorf("it answers %d queries of %d", len(plan.Roots), m.NumQueries())
	}
	if err := checkLabels(m, plan); err != nil {
		return fmt.Errorf("it is a plan of another memo, and was not carried over: %w", err)
	}
	type identity struct {
		context   memo.Context
		candidate memo.CandidateID
	}
	seen := make(map[identity]bool, len(plan.Runs))
	read := make([]bool, len(plan.Runs))
	for id, run := range plan.Runs {
		if run.Candidate < 0 || int(run.Candidate) >= m.NumCandidates() {
			return fmt.Errorf("run %d: unknown candidate %d", id, run.Candidate)
		}
		if seen[identity{run.Context, run.Candidate}] {
			return fmt.Errorf("%s: runs twice in one context", describe(m, plan, memo.RunID(id)))
		}
		seen[identity{run.Context, run.Candidate}] = true
		if err := checkInputs(m, plan.Runs[:id], run); err != nil {
			return fmt.Errorf("%s: %w", describe(m, plan, memo.RunID(id)), err)
		}
		for _, producer := range run.Inputs {
			read[producer] = true
		}
	}
	for q, root := range plan.Roots {
		if err := checkRoot(m, plan, memo.QueryID(q)); err != nil {
			return fmt.Errorf("query %q: %w", m.Query(memo.QueryID(q)).Name, err)
		}
		read[root] = true
	}
	if err := checkPins(m, plan, read); err != nil {
		return err
	}
	// Every read fixes its producer's context, so this also covers contexts.
	for id := range plan.Runs {
		if !read[id] {
			return fmt.Errorf("%s: nothing reads it", describe(m, plan, memo.RunID(id)))
		}
	}
	return nil
}

// checkPins checks that every pinned candidate has a run, and marks those of kept
// ones as read. For one that is not kept, a copy that passes tags on will do.
func checkPins(m *memo.Memo, plan memo.Plan, read []bool) error {
	if len(m.Pinned()) == 0 {
		return nil
	}
	runs := map[memo.CandidateID]bool{}
	for id, run := range plan.Runs {
		runs[run.Candidate] = true
		switch c := m.Candidate(run.Candidate); {
		case c.Placement.Materialization != memo.Kept:
			runs[m.Origin(run.Candidate)] = true
		case c.Pinned:
			if err := checkRead(m, memo.Context{}, &memo.Input{Group: c.Group}, run); err != nil {
				return fmt.Errorf("%s: %w", describe(m, plan, memo.RunID(id)), err)
			}
			read[id] = true
		}
	}
	for _, id := range m.Pinned() {
		if !runs[id] {
			return fmt.Errorf("it has no run of the pinned candidate %q", m.Key(id))
		}
	}
	return nil
}

// checkLabels checks that a labelled plan's IDs mean in m what they meant where
// it was made.
func checkLabels(m *memo.Memo, plan memo.Plan) error {
	for id, run := range plan.Runs {
		known := run.Candidate >= 0 && int(run.Candidate) < m.NumCandidates()
		if run.Key != "" && (!known || m.Key(run.Candidate) != run.Key) {
			return fmt.Errorf("run %d is of %q, which is not candidate %d here", id, run.Key, run.Candidate)
		}
	}
	for q, name := range plan.Queries {
		if q >= m.NumQueries() || m.Query(memo.QueryID(q)).Name != name {
			return fmt.Errorf("%q is not query %d here", name, q)
		}
	}
	return nil
}

func checkInputs(m *memo.Memo, earlier []memo.Run, run memo.Run) error {
	c := m.Candidate(run.Candidate)
	if len(run.Inputs) != len(c.Inputs) {
		return fmt.Errorf("has %d producers for %d inputs", len(run.Inputs), len(c.Inputs))
	}
	for i, id := range run.Inputs {
		if id < 0 || int(id) >= len(earlier) {
			return fmt.Errorf("input %d: run %d is not listed before its reader", i, id)
		}
		if earlier[id].Candidate == run.Candidate {
			return fmt.Errorf("input %d: a candidate cannot supply itself", i)
		}
		reader, err := loopContext(run, i, c.Inputs[i].Times)
		if err == nil {
			err = checkRead(m, reader, &c.Inputs[i], earlier[id])
		}
		if err != nil {
			return fmt.Errorf("input %d: %w", i, err)
		}
	}
	return nil
}

// loopContext returns the context from which a run reads an input.
func loopContext(run memo.Run, input int, times float64) (memo.Context, error) {
	context := run.Context
	if times == 0 {
		return context, nil
	}
	if strings.Contains(context.Loop.Path, fmt.Sprintf("/%d.", run.Candidate)) {
		return context, errors.New("a candidate cannot run inside its own loop")
	}
	context.Loop.Path += fmt.Sprintf("/%d.%d", run.Candidate, input)
	context.Loop.Times = times * max(context.Loop.Times, 1)
	return context, nil
}

func checkRoot(m *memo.Memo, plan memo.Plan, id memo.QueryID) error {
	q, root := m.Query(id), plan.Roots[id]
	if root < 0 || int(root) >= len(plan.Runs) {
		return fmt.Errorf("unknown run %d", root)
	}
	if m.Candidate(plan.Runs[root].Candidate).Placement.Timing != memo.QueryTime {
		return errors.New("its result is not a query-time candidate")
	}
	context := memo.Context{Kind: memo.QueryContext, Query: id, Schedule: q.Schedule, Weight: q.Weight}
	return checkRead(m, context, &memo.Input{Group: q.Root, Require: q.Require}, plan.Runs[root])
}

func checkRead(m *memo.Memo, reader memo.Context, in *memo.Input, producer memo.Run) error {
	p := m.Candidate(producer.Candidate)
	switch {
	case p.Group != in.Group:
		return fmt.Errorf("reads group %q, not %q", m.Group(p.Group).Name, m.Group(in.Group).Name)
	case !p.Properties.Satisfies(in.Require):
		return fmt.Errorf("requires {%v}, but %q delivers {%v}", in.Require, p.Op, p.Properties)
	case in.Keep > 0 && p.Placement.Materialization != memo.Kept:
		return fmt.Errorf("needs results kept for %v, but %q is not kept", in.Keep, p.Op)
	case !reader.Schedule.Aligned(p.Alignment):
		return fmt.Errorf("%q is aligned to %v, and its reader's schedule is not", p.Op, p.Alignment)
	}
	want, err := producerContext(reader, producer.Candidate, p)
	if err != nil {
		return fmt.Errorf("%q: %w", p.Op, err)
	}
	if producer.Context != want {
		return fmt.Errorf("%q runs in context %+v, but this reader needs it in %+v", p.Op, producer.Context, want)
	}
	return nil
}

// producerContext returns the one context in which reader can read a candidate.
func producerContext(reader memo.Context, id memo.CandidateID, c *memo.Candidate) (memo.Context, error) {
	p := c.Placement
	if p.Timing == memo.IngestionTime {
		pipeline := memo.Context{Kind: memo.IngestionContext, Pipeline: p.Pipeline}
		if p.Materialization != memo.Kept && reader != pipeline {
			return pipeline, errors.New("an ingestion result that is not kept serves only its own pipeline")
		}
		return pipeline, nil
	}
	switch {
	case reader.Kind == memo.IngestionContext:
		return reader, errors.New("ingestion cannot read a query-time result")
	case p.Materialization == memo.Kept && c.Storage.Refresh > 0:
		return memo.Context{Kind: memo.KeptContext, Candidate: id, Refresh: true, Schedule: memo.Schedule{Interval: c.Storage.Refresh}}, nil
	case p.Materialization == memo.Kept:
		return memo.Context{Kind: memo.KeptContext, Candidate: id}, nil
	case p.Materialization == memo.Unmaterialized:
		return reader, nil
	case reader.Kind == memo.KeptContext && !reader.Refresh:
		return reader, errors.New("a kept context is in no schedule group unless it is refreshed, so it cannot read a shared result")
	}
	shared := memo.Context{Kind: memo.SharedContext, Candidate: id, Schedule: reader.Schedule, Refresh: reader.Refresh}
	if reader.Weight > 0 {
		shared.Query, shared.Weight = reader.Query, reader.Weight
	}
	return shared, nil
}

func describe(m *memo.Memo, plan memo.Plan, id memo.RunID) string {
	c := m.Candidate(plan.Runs[id].Candidate)
	return fmt.Sprintf("run %d (%q of group %q)", id, c.Op, m.Group(c.Group).Name)
}
