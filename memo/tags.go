package memo

import (
	"fmt"
	"slices"
)

// Imply says that a result with one tag has others too, as one that is sorted
// by a and b is sorted by a. Implications chain. State each before adding a
// candidate that has the tag.
func (b *Builder) Imply(tag string, implied ...string) {
	r := &b.tags
	for _, other := range implied {
		if slices.Contains(r.implies[tag], other) {
			continue
		}
		if r.delivered[tag] {
			b.Fail(fmt.Errorf("tag %q implies %q too late: a candidate with that tag was added already", tag, other))
			return
		}
		if r.implies == nil {
			r.implies = map[string][]string{}
		}
		r.implies[tag] = append(r.implies[tag], other)
	}
}

// tagRules is what a builder knows of tags.
type tagRules struct {
	implies   map[string][]string
	delivered map[string]bool
	// passed is set once an input passes its tags on.
	passed bool
}

// withImplied extends a sorted set of tags, which it owns, by all that they imply.
func (r *tagRules) withImplied(tags []string) []string {
	if len(r.implies) == 0 || len(tags) == 0 {
		return tags
	}
	has := map[string]bool{}
	for _, tag := range tags {
		has[tag] = true
	}
	for i := 0; i < len(tags); i++ {
		for _, implied := range r.implies[tags[i]] {
			if !has[implied] {
				has[implied] = true
				tags = append(tags, implied)
			}
		}
	}
	slices.Sort(tags)
	return tags
}

func (r *tagRules) note(c *Candidate) {
	r.passed = r.passed || c.tagSource() >= 0
	for _, tag := range c.Properties.Tags {
		if r.delivered == nil {
			r.delivered = map[string]bool{}
		}
		r.delivered[tag] = true
	}
}

// tagSource returns the input that passes its tags on, or -1.
func (c *Candidate) tagSource() int {
	for i := range c.Inputs {
		if c.Inputs[i].PassesTags {
			return i
		}
	}
	return -1
}

// Origin returns id, unless that is a copy. For a candidate that passes an
// input's tags on, [Builder.Freeze] adds a copy for each set of tags that the
// input can have and some reader asks about. The copy requires them of the
// input and delivers them, and its origin is that candidate.
func (m *Memo) Origin(id CandidateID) CandidateID {
	if i := int(id) - (len(m.candidates) - len(m.origins)); i >= 0 {
		return m.origins[i]
	}
	return id
}

// passTags adds those copies. A copy can in turn supply a candidate that passes
// tags on, so the loop also visits what it appends.
func (m *Memo) passTags() error {
	p := newTagPasser(m)
	for id := 0; id < len(m.candidates); id++ {
		producer := m.candidates[id]
		if len(p.passers[producer.Group]) == 0 {
			continue
		}
		tags := slices.DeleteFunc(clone(producer.Properties.Tags), func(tag string) bool { return !p.wanted[tag] })
		offer := tagOffer{producer.Group, fmt.Sprintf("%q", tags)}
		if len(tags) == 0 || p.offered[offer] {
			continue
		}
		p.offered[offer] = true
		for _, passer := range p.passers[producer.Group] {
			p.addCopy(passer, tags)
			if len(m.candidates) > MaxCandidates || p.inputs > MaxInputs {
				return fmt.Errorf("passing tags on makes more than %d candidates or %d inputs", MaxCandidates, MaxInputs)
			}
		}
	}
	return nil
}

type tagPasser struct {
	m *Memo
	// passers lists, by group, the candidates that pass its tags on.
	passers [][]CandidateID
	// wanted holds the tags that a requirement or an edge override names.
	wanted     map[string]bool
	offered    map[tagOffer]bool
	byIdentity identityTable
	inputs     int
}

// tagOffer is a set of tags that some candidate of a group delivers.
type tagOffer struct {
	group GroupID
	tags  string
}

func newTagPasser(m *Memo) *tagPasser {
	p := &tagPasser{m: m, passers: make([][]CandidateID, len(m.groups)), wanted: map[string]bool{}, offered: map[tagOffer]bool{}}
	for g := range m.members {
		m.members[g] = slices.Clip(m.members[g]) // the builder appends to the same array
	}
	for id, c := range m.candidates {
		p.byIdentity.insert(c.hashIdentity(), CandidateID(id))
		p.inputs += len(c.Inputs)
		for i := range c.Inputs {
			in := &c.Inputs[i]
			p.want(in.Require)
			for _, o := range in.Overrides {
				p.want(o.When)
			}
			if in.PassesTags {
				p.passers[in.Group] = append(p.passers[in.Group], CandidateID(id))
			}
		}
	}
	for q := range m.queries {
		p.want(m.queries[q].Require)
	}
	return p
}

func (p *tagPasser) want(r Requirement) {
	for _, tag := range r.Tags {
		p.wanted[tag] = true
	}
}

// addCopy leaves alone a candidate that the caller has stated with these tags.
func (p *tagPasser) addCopy(origin CandidateID, tags []string) {
	c := p.m.candidates[origin].copy()
	in := &c.Inputs[c.tagSource()]
	c.Pinned, in.PassesTags = false, false
	in.Require.Tags = sortedSet(slices.Concat(in.Require.Tags, tags))
	c.Properties.Tags = sortedSet(slices.Concat(c.Properties.Tags, tags))
	hash := c.hashIdentity()
	if p.byIdentity.find(hash, func(id CandidateID) bool { return sameIdentity(p.m.candidates[id], c) }) >= 0 {
		return
	}
	p.byIdentity.insert(hash, p.m.appendCandidate(c))
	p.m.origins = append(p.m.origins, origin)
	p.inputs += len(c.Inputs)
}
