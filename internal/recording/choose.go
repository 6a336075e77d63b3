package recording

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

// tieBreak is added to a read's cost once for each level of its effect, so that
// of two equal plans the one with fewer and milder changes wins.
const tieBreak = 1e-3

// choose returns the reads of the cheapest plan, and why it is not proved.
func (r *round) choose(ctx context.Context) (chosen []*read, unproved []string, err error) {
	m, err := r.buildMemo()
	if m == nil {
		return nil, nil, err
	}
	result, err := selection.Select(ctx, m, r.Search)
	switch {
	case ctx.Err() != nil:
		return nil, nil, ctx.Err()
	case errors.Is(err, selection.ErrNoPlanFound):
		// To change nothing is always valid.
		return nil, append(result.Notes, "no plan within the limit on new series was found"), nil
	case err != nil:
		return nil, nil, err
	}
	for _, run := range result.Plan.Runs {
		if found, ok := m.Candidate(run.Candidate).Payload.(*read); ok {
			chosen = append(chosen, found)
		}
	}
	return chosen, result.Notes, nil
}

// modeller writes a round as a memo. Its queries have no schedule, so a cost is
// paid once and is itself per second.
type modeller struct {
	*round
	memo.Builder
	count     int
	producers map[*producer]memo.GroupID
}

// buildMemo returns nil if there is nothing to choose.
func (r *round) buildMemo() (*memo.Memo, error) {
	m := &modeller{round: r, producers: map[*producer]memo.GroupID{}}
	for i, x := range r.readers {
		plain := m.evaluate(x.root)
		if len(plain.Inputs) == 0 && !x.canStage() {
			continue
		}
		plain.Group = m.newGroup("rule")
		m.Add(plain)
		if x.canStage() {
			m.addStaged(plain.Group, x)
		}
		m.AddQuery(memo.Query{Name: strconv.Itoa(i), Root: plain.Group})
	}
	if m.count == 0 {
		return nil, nil
	}
	most := 0.0
	for _, p := range r.proposed {
		most += m.estimate.series(p.root.Term)
	}
	if most > r.room {
		m.LimitHeldBytes(r.room)
	}
	return m.Freeze()
}

func (m *modeller) newGroup(kind string) memo.GroupID {
	m.count++
	return m.Group(memo.Group{Key: kind + " " + strconv.Itoa(m.count), Kind: kind})
}

func (m *modeller) perSecond(x *expression, samples float64) float64 {
	return samples / m.groups[x.at.group].every.Seconds()
}

// evaluate returns a candidate, less its group, that computes a site. Its
// inputs are the outermost sites in it that have a choice.
func (m *modeller) evaluate(s *site) memo.Candidate {
	c := memo.Candidate{Op: "evaluate"}
	m.include(&c, s)
	return c
}

func (m *modeller) include(c *memo.Candidate, s *site) {
	if len(s.reads) == 0 {
		m.includeParts(c, s)
		return
	}
	itself := memo.Candidate{Group: m.addReads(s), Op: "evaluate"}
	m.includeParts(&itself, s)
	m.Add(itself)
	c.Inputs = append(c.Inputs, memo.Input{Group: itself.Group})
}

func (m *modeller) includeParts(c *memo.Candidate, s *site) {
	if len(s.parts) == 0 || s.parts[0].place.Sealed {
		c.Cost += m.perSecond(s.in, m.estimate.of(s.Term).samples)
		return
	}
	for _, part := range s.parts {
		m.include(c, part)
	}
}

// addStaged adds the candidate that estimates all of a rule's long windows. The
// rest of the rule is left to the next round.
func (m *modeller) addStaged(rule memo.GroupID, x *expression) {
	c, rest := memo.Candidate{Group: rule, Op: "stage"}, m.estimate.of(x.root.Term).samples
	for _, s := range x.stages {
		rest -= m.estimate.of(s.stage.site.Term).samples
		c.Inputs = append(c.Inputs, memo.Input{Group: m.addReads(s)})
	}
	c.Cost = m.perSecond(x, max(rest, 0))
	m.Add(c)
}

// addReads returns a new group with a site's reads.
func (m *modeller) addReads(s *site) memo.GroupID {
	id := m.newGroup("site")
	for i, found := range s.reads {
		c := memo.Candidate{
			Group: id, Op: "read " + strconv.Itoa(i), Payload: found,
			Cost: m.perSecond(s.in, found.samples) + m.MinSaving + tieBreak*float64(1+found.effect),
		}
		// An existing rule runs in any case.
		for _, p := range slices.DeleteFunc(slices.Clone(found.from), func(p *producer) bool { return !p.proposed }) {
			c.Inputs = append(c.Inputs, memo.Input{Group: m.record(p), Keep: time.Second})
		}
		m.Add(c)
	}
	return id
}

// record returns the group of a proposed rule. Kept for a second, it holds one
// byte for each series.
func (m *modeller) record(p *producer) memo.GroupID {
	id, added := m.producers[p]
	if !added {
		id = m.newGroup("producer")
		m.producers[p] = id
		c := m.evaluate(p.root)
		c.Group, c.Op = id, "record"
		c.Placement.Materialization = memo.Kept
		c.Storage = memo.Storage{BytesPerSecond: m.estimate.series(p.root.Term), Price: m.SeriesPrice}
		m.Add(c)
	}
	return id
}
