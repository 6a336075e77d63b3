package recording

import (
	"slices"
	"strconv"
	"time"

	"github.com/planselect/planselect/memo"
)

// tieBreak is added to a read's cost once for each level of its effect, and for
// each check that it fails, so that of two equal plans the milder one wins.
const tieBreak = 1e-3

// modeller writes a round as a memo. Its queries have no schedule, so a cost is
// paid once and is itself per second.
type modeller struct {
	*round
	memo.Builder
	allowed   func(*read) bool
	count     int
	producers map[*producer]memo.GroupID
	// series is what all producers in the memo would record together.
	series float64
}

// buildMemo returns nil if there is nothing to choose.
func (r *round) buildMemo(allowed func(*read) bool, limited bool) (*memo.Memo, error) {
	m := &modeller{round: r, allowed: allowed, producers: map[*producer]memo.GroupID{}}
	for i, x := range r.readers {
		plain := m.evaluate(x.root)
		candidates := m.staged(x)
		if len(plain.Inputs) == 0 && len(candidates) == 0 {
			continue
		}
		root := m.newGroup("rule")
		for _, c := range append(candidates, plain) {
			c.Group = root
			m.Add(c)
		}
		m.AddQuery(memo.Query{Name: strconv.Itoa(i), Root: root})
	}
	if m.count == 0 {
		return nil, nil
	}
	if limited && m.series > r.room {
		m.LimitHeldBytes(r.room)
	}
	return m.Freeze()
}

func (m *modeller) newGroup(kind string) memo.GroupID {
	m.count++
	return m.Group(memo.Group{Key: kind + " " + strconv.Itoa(m.count), Kind: kind})
}

// usable returns the reads that are allowed and pass a test.
func (m *modeller) usable(reads []*read, test func(*read) bool) []*read {
	return slices.DeleteFunc(slices.Clone(reads), func(x *read) bool { return !m.allowed(x) || !test(x) })
}

// evaluate returns a candidate, less its group, that computes a site. Its
// inputs are the outermost sites in it that have a choice.
func (m *modeller) evaluate(s *site) memo.Candidate {
	c := memo.Candidate{Op: "evaluate"}
	m.include(&c, s)
	return c
}

func (m *modeller) include(c *memo.Candidate, s *site) {
	reads := m.usable(s.reads, func(x *read) bool { return m.gainOf(x) > 0 })
	if len(reads) == 0 {
		m.includeParts(c, s)
		return
	}
	itself := memo.Candidate{Group: m.addReads(reads), Op: "evaluate"}
	m.includeParts(&itself, s)
	m.Add(itself)
	c.Inputs = append(c.Inputs, memo.Input{Group: itself.Group})
}

func (m *modeller) includeParts(c *memo.Candidate, s *site) {
	if len(s.parts) == 0 || s.parts[0].place.Sealed {
		c.Cost += m.estimate.Samples(s.Normal) * s.in.rate
		return
	}
	for _, part := range s.parts {
		m.include(c, part)
	}
}

// staged returns the candidates that estimate all of a rule's long windows: from
// new rules, or from warmed ones. A mix would set a short history against a long
// one. The rest of the rule is left to the next round.
func (m *modeller) staged(x *expression) []memo.Candidate {
	if len(x.stages) == 0 {
		return nil
	}
	var candidates []memo.Candidate
	for _, fresh := range []bool{false, true} {
		var choices [][]*read
		rest := m.estimate.Samples(x.root.Normal)
		for _, st := range x.stages {
			choices = append(choices, m.usable(st.reads, func(x *read) bool { return x.from.fresh == fresh }))
			rest -= m.estimate.Samples(st.site.Normal)
		}
		if slices.ContainsFunc(choices, func(reads []*read) bool { return len(reads) == 0 }) {
			continue
		}
		c := memo.Candidate{Op: "stage " + strconv.Itoa(len(candidates)), Cost: max(rest, 0) * x.rate}
		for _, reads := range choices {
			c.Inputs = append(c.Inputs, memo.Input{Group: m.addReads(reads)})
		}
		candidates = append(candidates, c)
	}
	return candidates
}

// addReads returns a new group with some reads of one site.
func (m *modeller) addReads(reads []*read) memo.GroupID {
	id := m.newGroup("site")
	for i, x := range reads {
		c := memo.Candidate{
			Group: id, Op: "read " + strconv.Itoa(i), Payload: x,
			Cost: m.samplesOf(x) + m.MinSaving + tieBreak*float64(1+int(x.label.Kind)+len(x.objections)),
		}
		for _, p := range x.producers() {
			// An existing rule runs in any case.
			if p.proposed {
				c.Inputs = append(c.Inputs, memo.Input{Group: m.record(p), Keep: time.Second})
			}
		}
		m.Add(c)
	}
	return id
}

// record returns the group of a proposed rule. Kept for a second, it holds one
// byte for each series.
func (m *modeller) record(p *producer) memo.GroupID {
	id, added := m.producers[p]
	if added {
		return id
	}
	id = m.newGroup("producer")
	m.producers[p] = id
	m.series += p.series
	c := m.evaluate(p.root)
	c.Group, c.Op = id, "record"
	c.Placement.Materialization = memo.Kept
	c.Storage = memo.Storage{BytesPerSecond: p.series, Price: m.SeriesPrice}
	m.Add(c)
	return id
}
