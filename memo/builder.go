package memo

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Builder collects groups, candidates and queries. It remembers the first
// error, which [Builder.Freeze] returns, so that calls need no checks of their
// own. The zero value is ready to use.
type Builder struct {
	groups  []Group
	members [][]CandidateID
	// Frozen memos point to the same candidates, so one is replaced, never changed.
	candidates []*Candidate
	queries    []Query
	budget     *float64
	err        error

	byKey         map[string]GroupID
	byIdentity    identityIndex
	candidateSlab slab[Candidate]
	inputSlab     slab[Input]
	inputs        int // counted towards MaxInputs
	// soleInputs holds, by group, the last list of one input that reads it. Most
	// candidates that read only that group can use the same list.
	soleInputs [][]Input

	// constrained lists the candidates that name queries, which may come later.
	constrained []CandidateID
	anyPinned   bool
	tags        tagRules
	// congruence is nil until the first Merge or Lookup.
	congruence *congruence
}

// Group returns the group with g's key, adding it if it is new.
func (b *Builder) Group(g Group) GroupID {
	if id, ok := b.byKey[g.Key]; ok {
		return b.Find(id)
	}
	if len(b.groups) >= MaxCandidates {
		b.Fail(fmt.Errorf("more than %d groups", MaxCandidates))
		return -1
	}
	if b.byKey == nil {
		b.byKey = map[string]GroupID{}
	}
	id := GroupID(len(b.groups))
	g.Name = cmp.Or(g.Name, g.Key)
	b.byKey[g.Key] = id
	b.groups = push(b.groups, g)
	b.members = append(b.members, nil)
	b.soleInputs = append(b.soleInputs, nil)
	if b.congruence != nil {
		b.congruence.addGroup()
	}
	return id
}

// Add returns the candidate with c's identity, adding a copy of c if it is new,
// or -1 after an error. Adding one identity with two sets of figures is an
// error, unless [Builder.Merge] made it one; of two payloads the first stays.
func (b *Builder) Add(c Candidate) CandidateID {
	if b.err != nil {
		return -1
	}
	staged := b.stage(&c)
	if err := b.checkCandidate(staged); err != nil {
		b.Fail(fmt.Errorf("%s: %w", b.describe(staged), err))
		return -1
	}
	b.anyPinned = b.anyPinned || c.Pinned
	merged := b.congruence != nil && b.congruence.renumber(staged)
	hash := staged.hashIdentity()
	id := b.equalTo(staged, hash, -1)
	switch {
	case id < 0:
		return b.commit(staged, hash)
	case merged:
		b.keepCheaper(id, staged)
	case !sameFigures(b.candidates[id], staged):
		b.Fail(fmt.Errorf("%s: added twice with different figures", b.describe(staged)))
		return -1
	}
	return id
}

// stage returns a canonical copy of c in the place that it takes if it is new.
func (b *Builder) stage(c *Candidate) *Candidate {
	staged := &b.candidateSlab.peek(1)[0]
	*staged = *c
	staged.Inputs = nil
	if len(c.Inputs) > 0 {
		staged.Inputs = b.inputSlab.peek(len(c.Inputs))
		copy(staged.Inputs, c.Inputs)
	}
	staged.canonicalize()
	staged.Properties.Tags = b.tags.withImplied(staged.Properties.Tags)
	return staged
}

// equalTo returns a candidate other than except that has c's identity, or -1.
func (b *Builder) equalTo(c *Candidate, hash uint32, except CandidateID) CandidateID {
	return b.byIdentity.find(c.Group, b.members[c.Group], hash, func(id CandidateID) bool {
		return id != except && !b.dropped(id) && sameIdentity(b.candidates[id], c)
	})
}

// commit makes the staged candidate a new one.
func (b *Builder) commit(c *Candidate, hash uint32) CandidateID {
	for i := range c.Inputs {
		b.inputs += 1 + len(c.Inputs[i].Overrides)
	}
	switch {
	case len(b.candidates) >= MaxCandidates:
		b.Fail(fmt.Errorf("more than %d candidates", MaxCandidates))
		return -1
	case b.inputs > MaxInputs:
		b.Fail(fmt.Errorf("more than %d inputs and edge overrides", MaxInputs))
		return -1
	}
	b.candidateSlab.take(1)
	b.keepInputs(c)
	id := CandidateID(len(b.candidates))
	b.byIdentity.add(hash)
	b.candidates = push(b.candidates, c)
	b.members[c.Group] = append(b.members[c.Group], id)
	if !c.Readers.IsZero() || c.Readers.AtLeast < 0 {
		b.constrained = append(b.constrained, id)
	}
	b.tags.note(c)
	if b.congruence != nil {
		b.indexExpression(id)
		b.closeCongruence()
	}
	return id
}

// keepInputs takes the staged inputs from their slab, unless a stored list will do.
func (b *Builder) keepInputs(c *Candidate) {
	if len(c.Inputs) == 1 && c.Inputs[0].hasNoLists() {
		in := &c.Inputs[0]
		stored := &b.soleInputs[in.Group]
		if *stored != nil && in.sameScalars(&(*stored)[0]) {
			c.Inputs = *stored
			return
		}
		*stored = c.Inputs
	}
	b.inputSlab.take(len(c.Inputs))
}

// AddQuery adds a query and returns its ID, or -1 after an error. Queries are
// never merged.
func (b *Builder) AddQuery(q Query) QueryID {
	id := QueryID(len(b.queries))
	if q.Name == "" {
		q.Name = defaultName(id)
	}
	q.Require, q.Schedule = q.Require.canonical(), q.Schedule.canonical()
	if err := b.checkQuery(&q); err != nil {
		b.Fail(fmt.Errorf("query %q: %w", q.Name, err))
	}
	if b.err != nil {
		return -1
	}
	b.queries = push(b.queries, q)
	return id
}

func defaultName(id QueryID) string { return "#" + strconv.Itoa(int(id)) }

// LimitHeldBytes caps the bytes that all kept runs of a plan hold together.
func (b *Builder) LimitHeldBytes(limit float64) {
	b.Fail(checkBudget(limit))
	b.budget = &limit
}

func checkBudget(limit float64) error { return checkAmount("the limit on held bytes", limit) }

// Err returns the first error so far.
func (b *Builder) Err() error { return b.err }

// Fail records an error for [Builder.Freeze] to return, unless there is one
// already. It lets a function that adds to a builder report as its methods do.
func (b *Builder) Fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

// Freeze validates what was added and returns it as a memo. The builder stays
// usable, and later additions do not reach the memo.
//
// The memo has the IDs that the builder returned, unless groups were merged.
// It is then numbered afresh: see [Memo.GroupOf] and [Memo.CandidateOf].
func (b *Builder) Freeze() (*Memo, error) {
	if err := cmp.Or(b.err, b.checkComplete()); err != nil {
		return nil, err
	}
	// The builder only appends to the arrays that the memo shares with it.
	m := &Memo{
		groups: b.groups, members: slices.Clone(b.members), candidates: slices.Clone(b.candidates),
		queries: b.queries, budget: math.Inf(1), keys: new(keyIndex),
	}
	if b.budget != nil {
		m.budget = *b.budget
	}
	if b.congruence != nil && b.congruence.merges > 0 {
		b.compact(m)
	}
	if b.tags.passed {
		if err := m.passTags(); err != nil {
			return nil, err
		}
	}
	if b.anyPinned {
		if err := m.collectPins(); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (b *Builder) checkComplete() error {
	if len(b.queries) == 0 {
		return errors.New("the memo has no query")
	}
	for g := range GroupID(len(b.groups)) {
		if len(b.members[b.Find(g)]) == 0 {
			return fmt.Errorf("group %q has no candidate", b.groups[g].Name)
		}
	}
	for _, id := range b.constrained {
		c := b.candidates[id]
		if err := c.Readers.check(len(b.queries)); err != nil {
			return fmt.Errorf("%s: %w", b.describe(c), err)
		}
	}
	return nil
}

func (b *Builder) describe(c *Candidate) string {
	if b.checkGroup(c.Group) != nil {
		return fmt.Sprintf("candidate %q", c.Op)
	}
	return fmt.Sprintf("candidate %q of group %q", c.Op, b.groups[c.Group].Name)
}
