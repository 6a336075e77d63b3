package recording

import (
	"context"
	"time"

	"github.com/planselect/planselect/internal/recording/term"
)

// round finds every way to improve a book in one step.
type round struct {
	*book
	Options
	survey *survey
	names  *namer
	// room is how many series may still be added.
	room float64

	// readers are the rules that may change, and proposed the rules that may be
	// added.
	readers  []*expression
	proposed []*producer
	// equal indexes producers by their text, and related by their family.
	equal, related map[key][]*producer
	// oldClocks and newClocks hold each group's clock, existing and proposed.
	oldClocks, newClocks map[int]*producer
}

// spot is a rule's position: the indexes of its group, and of it in that group.
type spot struct{ group, rule int }

// expression is the text of a rule, old or proposed, taken apart.
type expression struct {
	at     spot
	source *term.Source
	root   *site
	// sites lists those that something may stand in for, outermost first.
	sites []*site
	// stages, if any, together estimate the expression's long windows.
	stages []*site
	// proposed is set for a new rule. Its position is not settled, so it reads
	// no existing rule until the next round.
	proposed bool
}

// site is one occurrence of a term.
type site struct {
	*term.Term
	in     *expression
	parent *site
	parts  []*site
	place  term.Place
	view   term.View
	// epoch is the last earlier rule of the group that writes what the term
	// reads, or unwritten. Equal terms of one group and epoch have equal values.
	epoch int
	// estimates is set if the term holds a staged window. Those stay where they
	// are, so that a rule shows what it estimates and how long it must wait.
	estimates bool
	// stage is set if the term is the short window of another site.
	stage *stage
	reads []*read
}

const unwritten = -1

// key names a text among the rules that can share it: those of one group and
// epoch or, across groups, those of one query offset.
type key struct {
	group, epoch int
	offset       time.Duration
	text         string
}

const anyGroup = -1

func (r *round) keys(s *site, text string) []key {
	keys := []key{{group: s.in.at.group, epoch: s.epoch, text: text}}
	if r.AcrossGroups && s.epoch == unwritten {
		keys = append(keys, key{group: anyGroup, offset: r.groups[s.in.at.group].Offset, text: text})
	}
	return keys
}

func newRound(ctx context.Context, b *book, o Options) (*round, error) {
	r := &round{
		book: b, Options: o, survey: newSurvey(b), names: newNamer(b), room: max(float64(o.MaxNewSeries)-b.addedSeries(), 0),
		equal: map[key][]*producer{}, related: map[key][]*producer{},
		oldClocks: map[int]*producer{}, newClocks: map[int]*producer{},
	}
	for i, g := range b.groups {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !g.closed {
			r.addGroup(i)
		}
	}
	if err := r.propose(ctx); err != nil {
		return nil, err
	}
	for _, p := range r.proposed {
		r.findReads(p.expression)
	}
	for _, x := range r.readers {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		r.findReads(x)
	}
	return r, nil
}

func (r *round) addGroup(index int) {
	for i, rule := range r.groups[index].rules {
		if rule.term == nil {
			continue
		}
		var top term.Place
		if rule.showsName {
			top.Name = term.NameShows
		}
		x := r.dissect(spot{index, i}, rule.text, rule.term, top)
		r.offerExisting(rule, x)
		if isAdded(rule.record) && rule.term.Text == clockExpr && r.oldClocks[index] == nil {
			r.oldClocks[index] = &producer{expression: x, name: rule.record}
		}
		if !rule.pinned {
			r.findStages(x)
			r.readers = append(r.readers, x)
		}
	}
}

func (r *round) dissect(at spot, text string, t *term.Term, top term.Place) *expression {
	x := &expression{at: at, source: term.NewSource(text)}
	x.root = r.addSite(x, nil, t, top)
	return x
}

func (r *round) addSite(x *expression, parent *site, t *term.Term, place term.Place) *site {
	s := &site{Term: t, in: x, parent: parent, place: place, epoch: unwritten}
	if t.Selector() != nil {
		s.epoch = r.groups[x.at.group].lastWriter(t, x.at.rule)
		s.estimates = t.Range() > 0 && isAdded(t.Metric())
	} else if t.Selectors > 0 && t.Recordable() && !place.Sealed {
		s.view = term.ViewOf(t)
		x.sites = append(x.sites, s)
	}
	for i, arg := range t.Args {
		part := r.addSite(x, s, arg, place.Below(t, i))
		s.parts, s.epoch = append(s.parts, part), max(s.epoch, part.epoch)
		s.estimates = s.estimates || part.estimates
	}
	if t.Operator() == "info" {
		// It reads a metric that need not be written in it.
		s.epoch = x.at.rule
	}
	return s
}

// lastWriter returns the last rule before a position whose series a selector
// may match.
func (g *group) lastWriter(selector *term.Term, position int) int {
	metric := selector.Metric()
	selects := func(name string) bool { return name == metric || metric == "" && selector.MaySelect(name) }
	alerts := selects("ALERTS") || selects("ALERTS_FOR_STATE")
	for i := position - 1; i >= 0; i-- {
		if record := g.rules[i].record; record == "" && alerts || record != "" && selects(record) {
			return i
		}
	}
	return unwritten
}
