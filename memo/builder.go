package memo

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
)

// Builder collects groups, candidates and queries. It remembers the first
// error, which [Builder.Freeze] returns, so that calls need no checks of their
// own. The zero value is ready to use.
type Builder struct {
	memo       Memo
	capped     bool
	groups     map[string]GroupID
	candidates map[string]CandidateID
	key        []byte
	err        error
}

// Group returns the group with g's key, adding it if it is new.
func (b *Builder) Group(g Group) GroupID {
	if id, ok := b.groups[g.Key]; ok {
		return id
	}
	if len(b.memo.groups) >= MaxCandidates {
		b.fail(fmt.Errorf("more than %d groups", MaxCandidates))
		return -1
	}
	if b.groups == nil {
		b.groups = map[string]GroupID{}
	}
	id := GroupID(len(b.memo.groups))
	g.Name = cmp.Or(g.Name, g.Key)
	b.groups[g.Key] = id
	b.memo.groups = append(b.memo.groups, g)
	b.memo.members = append(b.memo.members, nil)
	return id
}

// Add returns the candidate with c's identity, adding a copy of c if it is new,
// or -1 after an error. Adding one identity with two sets of figures is an
// error; of two payloads the first stays.
func (b *Builder) Add(c Candidate) CandidateID {
	if b.err != nil {
		return -1
	}
	c = c.canonical()
	if err := b.checkCandidate(&c); err != nil {
		b.fail(fmt.Errorf("%s: %w", b.describe(&c), err))
		return -1
	}
	b.key = c.appendIdentity(b.key[:0])
	if id, ok := b.candidates[string(b.key)]; ok {
		first := b.memo.candidates[id]
		first.Payload, c.Payload = nil, nil
		if !reflect.DeepEqual(first, c) {
			b.fail(fmt.Errorf("%s: added twice with different figures", b.describe(&c)))
			return -1
		}
		return id
	}
	if len(b.memo.candidates) >= MaxCandidates {
		b.fail(fmt.Errorf("more than %d candidates", MaxCandidates))
		return -1
	}
	if b.candidates == nil {
		b.candidates = map[string]CandidateID{}
	}
	id := CandidateID(len(b.memo.candidates))
	b.candidates[string(b.key)] = id
	b.memo.candidates = append(b.memo.candidates, c)
	b.memo.members[c.Group] = append(b.memo.members[c.Group], id)
	return id
}

// AddQuery adds a query and returns its ID, or -1 after an error. Queries are
// never merged.
func (b *Builder) AddQuery(q Query) QueryID {
	if q.Name == "" {
		q.Name = "#" + strconv.Itoa(len(b.memo.queries))
	}
	q.Require, q.Schedule = q.Require.canonical(), q.Schedule.canonical()
	if err := b.checkQuery(&q); err != nil {
		b.fail(fmt.Errorf("query %q: %w", q.Name, err))
	}
	if b.err != nil {
		return -1
	}
	b.memo.queries = append(b.memo.queries, q)
	return QueryID(len(b.memo.queries) - 1)
}

// LimitHeldBytes caps the bytes that all kept runs of a plan hold together.
func (b *Builder) LimitHeldBytes(limit float64) {
	b.fail(checkAmounts(amount{"the limit on held bytes", limit}))
	b.memo.budget, b.capped = limit, true
}

// Err returns the first error so far.
func (b *Builder) Err() error { return b.err }

// Freeze validates what was added and returns it as a memo. The builder stays
// usable, and later additions do not reach the memo.
func (b *Builder) Freeze() (*Memo, error) {
	if b.err != nil {
		return nil, b.err
	}
	if len(b.memo.queries) == 0 {
		return nil, errors.New("the memo has no query")
	}
	for g, members := range b.memo.members {
		if len(members) == 0 {
			return nil, fmt.Errorf("group %q has no candidate", b.memo.groups[g].Name)
		}
	}
	for i := range b.memo.candidates {
		c := &b.memo.candidates[i]
		if err := c.Readers.check(len(b.memo.queries)); err != nil {
			return nil, fmt.Errorf("%s: %w", b.describe(c), err)
		}
	}
	// The builder only appends, so the memo can share its arrays.
	m := b.memo
	m.members = slices.Clone(m.members)
	if !b.capped {
		m.budget = math.Inf(1)
	}
	return &m, nil
}

func (b *Builder) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *Builder) describe(c *Candidate) string {
	if b.checkGroup(c.Group) != nil {
		return fmt.Sprintf("candidate %q", c.Op)
	}
	return fmt.Sprintf("candidate %q of group %q", c.Op, b.memo.groups[c.Group].Name)
}
