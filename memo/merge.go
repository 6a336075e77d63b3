package memo

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
)

// Merge records that two groups are one result, and returns the ID that
// [Builder.Find] now gives both, or -1 after an error. Every ID stays usable
// with the builder, and the order of merges does not change the memo.
//
// Merging is closed under congruence, as in an e-graph: if a = b, the groups
// of f(a) and f(b) merge too, whenever they are added. So an Op over a merged
// group must name all of its arguments. Of two candidates that come to have one
// identity, the cheaper stays, with the pins and reader constraints of both. The
// united group has the least of the keys.
func (b *Builder) Merge(x, y GroupID) GroupID {
	if err := cmp.Or(b.checkGroup(x), b.checkGroup(y)); err != nil {
		b.Fail(fmt.Errorf("cannot merge groups %d and %d: %w", x, y, err))
	}
	if b.err != nil {
		return -1
	}
	b.trackCongruence()
	b.congruence.pending = append(b.congruence.pending, [2]GroupID{x, y})
	b.closeCongruence()
	return b.Find(x)
}

// Find returns the ID that stands for g and all groups merged with it. Two
// groups are one if Find gives the same for both.
func (b *Builder) Find(g GroupID) GroupID {
	if b.congruence == nil || b.checkGroup(g) != nil {
		return g
	}
	return b.congruence.find(g)
}

// Lookup returns the group that has a candidate which applies op to these
// inputs, with no Keep. A rule calls it before it makes up a group for an
// expression.
func (b *Builder) Lookup(op string, inputs ...GroupID) (GroupID, bool) {
	b.trackCongruence()
	c := Candidate{Op: op, Inputs: make([]Input, len(inputs))}
	for i, g := range inputs {
		c.Inputs[i].Group = b.Find(g)
	}
	g, ok := b.congruence.expressions[c.expression()]
	if !ok {
		return -1, false
	}
	return b.Find(g), true
}

// Members returns the candidates that a group has so far, for a rule to match.
// They must not be changed, and later calls on the builder do not change them.
func (b *Builder) Members(g GroupID) []*Candidate {
	if b.checkGroup(g) != nil {
		return nil
	}
	var members []*Candidate
	for _, id := range slices.Sorted(slices.Values(b.members[b.Find(g)])) {
		if !b.dropped(id) {
			members = append(members, b.candidates[id])
		}
	}
	return members
}

// congruence is a union-find over groups, with the indexes that keep it closed
// under congruence (Downey, Sethi and Tarjan, 1980). Between calls, every
// surviving candidate names groups by their roots.
type congruence struct {
	parent []GroupID
	// size is the number of groups under a root.
	size []int32
	// consumers lists, for a root, the candidates that read it.
	consumers [][]CandidateID
	// expressions gives a group that holds each expression.
	expressions map[string]GroupID
	// replacedBy leads from a dropped duplicate to an earlier candidate.
	replacedBy map[CandidateID]CandidateID
	pending    [][2]GroupID
	merges     int
}

// trackCongruence builds the indexes late, so that a caller who never merges
// does not pay for them.
func (b *Builder) trackCongruence() {
	if b.congruence != nil {
		return
	}
	b.congruence = &congruence{expressions: map[string]GroupID{}, replacedBy: map[CandidateID]CandidateID{}}
	for range b.groups {
		b.congruence.addGroup()
	}
	for id := range b.candidates {
		b.indexExpression(CandidateID(id))
	}
}

func (u *congruence) addGroup() {
	u.parent = append(u.parent, GroupID(len(u.parent)))
	u.size = append(u.size, 1)
	u.consumers = append(u.consumers, nil)
}

// find takes logarithmic time, as the smaller tree always joins the larger.
func (u *congruence) find(g GroupID) GroupID {
	for u.parent[g] != g {
		g = u.parent[g]
	}
	return g
}

// renumber makes c name groups by their roots, and reports whether any of them
// is a merged group.
func (u *congruence) renumber(c *Candidate) bool {
	c.Group = u.find(c.Group)
	for i := range c.Inputs {
		c.Inputs[i].Group = u.find(c.Inputs[i].Group)
	}
	return u.size[c.Group] > 1 || u.readsMerged(c)
}

func (u *congruence) readsMerged(c *Candidate) bool {
	return slices.ContainsFunc(c.Inputs, func(in Input) bool { return u.size[in.Group] > 1 })
}

// expression encodes what decides a candidate's result: the operator, and each
// input's group and keep.
func (c *Candidate) expression() string {
	key := binary.AppendUvarint(nil, uint64(len(c.Op)))
	key = append(key, c.Op...)
	for i := range c.Inputs {
		key = binary.AppendVarint(key, int64(c.Inputs[i].Group))
		key = binary.AppendVarint(key, int64(c.Inputs[i].Keep))
	}
	return string(key)
}

// indexExpression enters a new candidate in the indexes.
func (b *Builder) indexExpression(id CandidateID) {
	u, c := b.congruence, b.candidates[id]
	for i := range c.Inputs {
		g := c.Inputs[i].Group
		u.consumers[g] = append(u.consumers[g], id)
	}
	u.matchExpression(c)
}

// matchExpression records c's expression. If another group has it over a merged
// input, the two are due to merge. Over other inputs they are left apart, since
// a caller who merges nothing need not name arguments in an Op.
func (u *congruence) matchExpression(c *Candidate) {
	key := c.expression()
	if other, ok := u.expressions[key]; !ok {
		u.expressions[key] = c.Group
	} else if u.readsMerged(c) {
		u.pending = append(u.pending, [2]GroupID{other, c.Group})
	}
}

func (b *Builder) closeCongruence() {
	for u := b.congruence; len(u.pending) > 0; {
		pair := u.pending[len(u.pending)-1]
		u.pending = u.pending[:len(u.pending)-1]
		if x, y := u.find(pair[0]), u.find(pair[1]); x != y {
			b.unite(x, y)
		}
	}
}

// unite joins two roots, and restates the candidates that this touches.
func (b *Builder) unite(root, other GroupID) {
	u := b.congruence
	if u.size[root] < u.size[other] {
		root, other = other, root
	}
	touched := slices.Concat(b.members[other], u.consumers[other])
	if u.size[root] == 1 {
		touched = append(touched, u.consumers[root]...) // they now read a merged group
	}
	u.parent[other] = root
	u.size[root] += u.size[other]
	u.merges++
	b.members[root] = append(b.members[root], b.members[other]...)
	u.consumers[root] = append(u.consumers[root], u.consumers[other]...)
	b.members[other], u.consumers[other] = nil, nil

	slices.Sort(touched)
	for _, id := range slices.Compact(touched) {
		if !b.dropped(id) {
			b.restate(id)
		}
	}
}

// restate renumbers a candidate, and drops the later of it and a duplicate.
func (b *Builder) restate(id CandidateID) {
	u, c := b.congruence, b.candidates[id].copy()
	u.renumber(c)
	u.matchExpression(c)
	b.candidates[id] = c
	hash := c.hashIdentity()
	if twin := b.equalTo(c, hash, id); twin >= 0 {
		first, second := min(id, twin), max(id, twin)
		b.keepCheaper(first, b.candidates[second])
		u.replacedBy[second] = first
		b.byIdentity.drop(c.Group, second)
	}
	if !b.dropped(id) {
		b.byIdentity.rehash(c.Group, id, hash)
	}
}

// keepCheaper gives a candidate the figures of a duplicate that is cheaper. A pin or
// a constraint on readers is no estimate, so those of both hold.
func (b *Builder) keepCheaper(id CandidateID, duplicate *Candidate) {
	c := b.candidates[id]
	pinned, readers := c.Pinned || duplicate.Pinned, c.Readers.and(duplicate.Readers)
	if cheaper(duplicate, c) {
		c = duplicate
		b.tags.note(c)
	} else if c.Pinned == pinned && reflect.DeepEqual(c.Readers, readers) {
		return
	}
	b.constrained = append(b.constrained, id)
	b.candidates[id] = c.copy()
	b.candidates[id].Pinned, b.candidates[id].Readers = pinned, readers
}

// and returns the constraints of both, in a form that does not depend on their order.
func (r Readers) and(other Readers) Readers {
	both := Readers{Only: r.Only, NotBoth: slices.Concat(r.NotBoth, other.NotBoth), AtLeast: max(r.AtLeast, other.AtLeast)}
	if r.Only == nil {
		both.Only = other.Only
	} else if other.Only != nil {
		both.Only = slices.DeleteFunc(slices.Clone(r.Only), func(q QueryID) bool {
			_, admitted := slices.BinarySearch(other.Only, q)
			return !admitted
		})
	}
	slices.SortFunc(both.NotBoth, func(a, b [2]QueryID) int { return slices.Compare(a[:], b[:]) })
	both.NotBoth = slices.Compact(both.NotBoth)
	return both
}

// cheaper settles equal costs by an arbitrary rule that does not depend on which
// candidate came first.
func cheaper(a, b *Candidate) bool {
	if a.Cost != b.Cost || sameFigures(a, b) {
		return a.Cost < b.Cost
	}
	x, y := a.figures(), b.figures()
	x.Pinned, y.Pinned = false, false
	x.Readers, y.Readers = Readers{}, Readers{}
	return fmt.Sprintf("%#v", x) < fmt.Sprintf("%#v", y)
}

// copy returns a candidate whose fields and inputs can be set without changing c.
func (c *Candidate) copy() *Candidate {
	copied := *c
	copied.Inputs = clone(c.Inputs)
	return &copied
}

// dropped reports whether a merge made a candidate the duplicate of an earlier one.
func (b *Builder) dropped(id CandidateID) bool {
	if b.congruence == nil {
		return false
	}
	_, dropped := b.congruence.replacedBy[id]
	return dropped
}
