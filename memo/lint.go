package memo

import (
	"fmt"
	"slices"
	"strings"
)

// Finding is something in a memo that is legal, and almost surely a mistake.
type Finding struct {
	// Candidate and Query say where it is. One of them, or both, are -1.
	Candidate CandidateID
	Query     QueryID
	Message   string
}

// String returns the message.
func (f Finding) String() string { return f.Message }

// Lint finds
//
//   - a required tag or number that no candidate of the whole memo has,
//   - a candidate that no plan can have, because nothing can supply an input, no
//     query allows its error, or there are too few queries to read it,
//   - a candidate that no query reaches, or a group of them, and
//   - queries with and without a schedule, whose costs are in different units.
//
// It passes over forbidden candidates and what follows from forbidding them, and
// takes less time than building the memo.
func (m *Memo) Lint() []Finding {
	l := linter{m: m, needIDs: map[needKey]int{}, needsOf: make([][]int, len(m.groups))}
	l.checkSchedules()
	l.collectNeeds()
	l.checkProperties()
	l.findComputable()
	l.findReached()
	l.checkCandidates()
	return l.findings
}

type linter struct {
	m        *Memo
	findings []Finding

	needs   []need
	needIDs map[needKey]int
	needsOf [][]int // by the group that is read
	// inputNeeds holds the needs of each candidate's inputs, and rootNeeds of each query.
	inputNeeds [][]int
	rootNeeds  []int

	computable, reached []bool // by candidate
}

// need stands for all inputs and queries that admit the same producers.
type need struct {
	needKey
	input     *Input
	consumers []CandidateID
	// query is one that has the need, if it is a root's.
	query QueryID
	// met is set if a computable candidate can supply it.
	met, reached bool
	// reported is set if it asks for a property that nothing has.
	reported bool
}

type needKey struct {
	group       GroupID
	requirement string
	kept, root  bool
	timing      Timing
	pipeline    string
}

// admits also takes a forbidden producer: to forbid a view is no mistake in its scan.
func (n *need) admits(producer *Candidate) bool {
	p := producer.Placement
	suits := n.timing == QueryTime
	if p.Timing == IngestionTime {
		suits = !n.root && (p.Materialization == Kept || n.timing == IngestionTime && n.pipeline == p.Pipeline)
	}
	return suits && n.input.fits(producer)
}

func (l *linter) report(c CandidateID, q QueryID, format string, args ...any) {
	l.findings = append(l.findings, Finding{c, q, fmt.Sprintf(format, args...)})
}

func (l *linter) describe(id CandidateID) string {
	c := l.m.candidates[id]
	return fmt.Sprintf("candidate %q of group %q", c.Op, l.m.groups[c.Group].Name)
}

func (l *linter) checkSchedules() {
	once := slices.IndexFunc(l.m.queries, func(q Query) bool { return q.Schedule.Interval == 0 && q.Weight == 0 })
	recurring := slices.IndexFunc(l.m.queries, func(q Query) bool { return q.Schedule.Interval > 0 })
	if once >= 0 && recurring >= 0 {
		l.report(-1, QueryID(once), "query %q has no schedule and counts as running every second, beside query %q, which runs every %s: give it an interval or a weight",
			l.m.queries[once].Name, l.m.queries[recurring].Name, formatDuration(l.m.queries[recurring].Schedule.Interval))
	}
}

func (l *linter) needOf(in *Input, reader Placement, root bool) int {
	key := needKey{group: in.Group, kept: in.Keep > 0, root: root, timing: reader.Timing, pipeline: reader.Pipeline}
	if len(in.Require.Tags)+len(in.Require.AtLeast) > 0 {
		key.requirement = fmt.Sprintf("%#v", in.Require)
	}
	// A group has few needs as a rule, and a look at the first saves hashing.
	if known := l.needsOf[in.Group]; len(known) > 0 && l.needs[known[0]].needKey == key {
		return known[0]
	}
	id, ok := l.needIDs[key]
	if !ok {
		id = len(l.needs)
		l.needIDs[key] = id
		l.needs = append(l.needs, need{needKey: key, input: in})
		l.needsOf[in.Group] = append(l.needsOf[in.Group], id)
	}
	return id
}

func (l *linter) collectNeeds() {
	l.inputNeeds = make([][]int, len(l.m.candidates))
	var lists slab[int]
	for id, c := range l.m.candidates {
		l.inputNeeds[id] = lists.peek(len(c.Inputs))
		lists.take(len(c.Inputs))
		for i := range c.Inputs {
			n := l.needOf(&c.Inputs[i], c.Placement, false)
			l.inputNeeds[id][i] = n
			l.needs[n].consumers = append(l.needs[n].consumers, CandidateID(id))
		}
	}
	for id, q := range l.m.queries {
		n := l.needOf(&Input{Group: q.Root, Require: q.Require}, Placement{}, true)
		l.needs[n].query = QueryID(id)
		l.rootNeeds = append(l.rootNeeds, n)
	}
}

// checkProperties reports each unknown property once, at one place that asks for it.
func (l *linter) checkProperties() {
	tags, numbers := map[string]bool{}, map[string]bool{}
	for _, c := range l.m.candidates {
		for _, tag := range c.Properties.Tags {
			tags[tag] = true
		}
		for _, n := range c.Properties.Numbers {
			numbers[n.Name] = true
		}
	}
	reported := map[string]bool{}
	for id := range l.needs {
		n := &l.needs[id]
		for _, property := range unknownProperties(n.input.Require, tags, numbers) {
			n.reported = true
			if reported[property] {
				continue
			}
			reported[property] = true
			if n.root {
				l.report(-1, n.query, "query %q requires %s, which no candidate has", l.m.queries[n.query].Name, property)
			} else {
				l.report(n.consumers[0], -1, "%s requires %s, which no candidate has", l.describe(n.consumers[0]), property)
			}
		}
	}
}

func unknownProperties(r Requirement, tags, numbers map[string]bool) (unknown []string) {
	for _, tag := range r.Tags {
		if !tags[tag] {
			unknown = append(unknown, fmt.Sprintf("the tag %q", tag))
		}
	}
	for _, n := range r.AtLeast {
		if !numbers[n.Name] {
			unknown = append(unknown, fmt.Sprintf("the number %q", n.Name))
		}
	}
	return unknown
}

// findComputable works up from the leaves, so a cycle with no way in stays unmarked.
func (l *linter) findComputable() {
	l.computable = make([]bool, len(l.m.candidates))
	unmet := make([]int, len(l.m.candidates))
	var ready []CandidateID
	for id, needs := range l.inputNeeds {
		unmet[id] = len(needs)
		if len(needs) == 0 {
			ready = append(ready, CandidateID(id))
		}
	}
	for i := 0; i < len(ready); i++ {
		c := l.m.candidates[ready[i]]
		l.computable[ready[i]] = true
		for _, id := range l.needsOf[c.Group] {
			n := &l.needs[id]
			if n.met || !n.admits(c) {
				continue
			}
			n.met = true
			for _, consumer := range n.consumers {
				unmet[consumer]--
				if unmet[consumer] == 0 {
					ready = append(ready, consumer)
				}
			}
		}
	}
}

// findReached also follows candidates that cannot be computed or are forbidden,
// so that one mistake is not reported again for all that lies under it.
func (l *linter) findReached() {
	l.reached = make([]bool, len(l.m.candidates))
	queue := slices.Clone(l.rootNeeds)
	for _, id := range l.m.pinned {
		if l.m.candidates[id].Placement.Materialization == Kept {
			l.reached[id] = true
			queue = append(queue, l.inputNeeds[id]...)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		n := &l.needs[queue[0]]
		if n.reached {
			continue
		}
		n.reached = true
		for _, id := range l.m.members[n.group] {
			if c := l.m.candidates[id]; !l.reached[id] && (!n.met || c.Readers.AdmitsNone() || n.admits(c)) {
				l.reached[id] = true
				queue = append(queue, l.inputNeeds[id]...)
			}
		}
	}
	for id := range CandidateID(len(l.reached)) {
		if l.reached[id] {
			l.reached[l.m.Origin(id)] = true
		}
	}
}

func (l *linter) checkCandidates() {
	var allowed [AbsoluteError + 1]bool
	for q := range l.m.queries {
		allowed[l.m.queries[q].Accuracy.Metric] = true
	}
	isAllowed := func(g Accuracy) bool { return allowed[g.Metric] }
	for g, members := range l.m.members {
		isReached := func(id CandidateID) bool { return l.reached[id] }
		if !slices.ContainsFunc(members, isReached) {
			l.report(members[0], -1, "no query reaches group %q", l.m.groups[g].Name)
			continue
		}
		for _, id := range members {
			switch c := l.m.candidates[id]; {
			case l.m.Origin(id) != id || c.Readers.AdmitsNone():
			case !l.reached[id]:
				l.report(id, -1, "no query reaches %s: its properties or its placement suit no reader", l.describe(id))
			case !l.computable[id]:
				l.reportUnsupplied(id)
			case len(c.Guarantees) > 0 && len(l.m.pinned) == 0 && !slices.ContainsFunc(c.Guarantees, isAllowed):
				l.report(id, -1, "%s can never be chosen: no query allows %v error", l.describe(id), c.Guarantees[0].Metric)
			case c.Readers.AtLeast > len(l.m.queries):
				l.report(id, -1, "%s can never be chosen: it needs %d readers, and the memo has %s",
					l.describe(id), c.Readers.AtLeast, count(len(l.m.queries), "query", "queries"))
			}
		}
	}
}

func (l *linter) reportUnsupplied(id CandidateID) {
	input := slices.IndexFunc(l.inputNeeds[id], func(n int) bool { return !l.needs[n].met })
	n := &l.needs[l.inputNeeds[id][input]]
	if n.reported {
		return
	}
	what := []string{fmt.Sprintf("group %q", l.m.groups[n.group].Name)}
	if n.requirement != "" {
		what = append(what, "{"+n.input.Require.String()+"}")
	}
	if n.kept {
		what = append(what, "kept")
	}
	if n.timing == IngestionTime {
		what = append(what, "at ingestion")
	}
	l.report(id, -1, "%s can never be chosen: nothing can supply input %d (%s)", l.describe(id), input, strings.Join(what, ", "))
}
