package recording

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/recording/term"
)

// round finds every way to improve a book in one step.
type round struct {
	*book
	Options
	// groups is the book's, and then the companions that the round proposes.
	groups []*group
	survey *survey
	names  *namer
	// room is how many series may still be added.
	room float64

	// readers are the rules that may change, and proposed the rules that may be
	// added. reads is all ways for either to read a producer.
	readers  []*expression
	proposed []*producer
	existing []*producer
	reads    []*read
	// equal indexes producers by their term, related by their family, and named
	// those that were added by their name.
	equal, related map[key][]*producer
	named          map[string]*producer
	clocks         map[cohort]*producer
	// writers holds the positions of the rules that write each name, in order.
	writers map[written][]int
	// companions holds the index of each companion in groups.
	companions map[companionKey]int
	// metrics holds those that a group reads, once a panel has asked.
	metrics map[*group]map[string]bool
}

// spot is a rule's position: the indexes of its group, and of it in that group.
type spot struct{ group, rule int }

// expression is the text of a rule, old or proposed, taken apart.
type expression struct {
	at     spot
	source *term.Source
	label  effect.Label
	// panel is set if the text is a panel's, which is in no group.
	panel *panel
	// rate is how often it is evaluated in a second.
	rate float64
	root *site
	// sites lists those that something may stand in for, outermost first.
	sites []*site
	// stages, if any, together estimate the expression's long windows.
	stages []*stage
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
	// inexact is set if the term may hold a delayed or a staged read. It is not
	// shared, so that its label stays with it.
	inexact bool
	reads   []*read
}

const unwritten = -1

// key names a term among the rules that can share it: those of one group and
// epoch or, across groups, those of one scope.
type key struct {
	group, epoch int
	scope        scope
	term         normal.ID
}

const anyGroup = -1

// scope is equal for groups that see the same data at the same moment. An offset
// that is not stated is the server's, whatever that is.
type scope struct {
	offset      time.Duration
	offsetKnown bool
	// An operator can confine the rules of an object to its namespace.
	namespace string
}

// keys returns the key in the site's own group, and then any across groups.
func (r *round) keys(s *site, id normal.ID) []key {
	keys := []key{{group: s.in.at.group, epoch: s.epoch, term: id}}
	g := r.groups[s.in.at.group]
	// A companion's host reads it, so it must read no group in turn.
	if r.AcrossGroups && s.epoch == unwritten && !g.isCompanion() {
		keys = append(keys, key{group: anyGroup, scope: scope{g.source.Offset, g.source.OffsetKnown, g.source.Namespace}, term: id})
	}
	return keys
}

// surveyRules starts a round: it takes the rules apart, and notes what they record.
func surveyRules(ctx context.Context, b *book, o Options) (*round, error) {
	r := &round{
		book: b, Options: o, groups: slices.Clone(b.groups), survey: newSurvey(b), names: newNamer(b),
		room:  max(float64(o.MaxNewSeries)-b.addedSeries(), 0),
		equal: map[key][]*producer{}, related: map[key][]*producer{}, named: map[string]*producer{},
		clocks: map[cohort]*producer{}, companions: map[companionKey]int{}, metrics: map[*group]map[string]bool{},
		writers: map[written][]int{},
	}
	for i, g := range b.groups {
		r.companions[companionKey{g.file, g.source.Namespace, g.name}] = i
		for j := range g.rules {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			r.addRule(spot{i, j})
		}
	}
	return r, nil
}

func newRound(ctx context.Context, b *book, o Options) (*round, error) {
	r, err := surveyRules(ctx, b, o)
	if err != nil {
		return nil, err
	}
	// A new rule stands at its first site, and only a faster group can serve another.
	slices.SortStableFunc(r.readers, func(a, b *expression) int { return cmp.Compare(b.rate, a.rate) })
	if err := r.propose(ctx); err != nil {
		return nil, err
	}
	readers := slices.Clone(r.readers)
	for _, p := range r.proposed {
		readers = append(readers, p.expression)
	}
	for _, x := range readers {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		r.findReads(x)
	}
	return r, nil
}

// nameOf returns the name of an existing rule or a panel.
func (r *round) nameOf(x *expression) string {
	if x.panel != nil {
		return x.panel.name()
	}
	return r.groups[x.at.group].rules[x.at.rule].name()
}

func (r *round) addRule(at spot) {
	rule := r.groups[at.group].rules[at.rule]
	output := written{at.group, rule.record}
	r.writers[output] = append(r.writers[output], at.rule)
	if rule.term == nil {
		return
	}
	x := r.dissect(at, rule.text, rule.term, r.survey.top(rule))
	r.offerExisting(rule, x)
	if !rule.pinned {
		r.findStages(x)
		r.readers = append(r.readers, x)
	}
}

func (r *round) dissect(at spot, text string, t *term.Term, top term.Place) *expression {
	x := &expression{at: at, source: term.NewSource(text), label: effect.Of(text), rate: r.groups[at.group].rate()}
	x.root = r.addSite(x, nil, t, top)
	return x
}

func (r *round) addSite(x *expression, parent *site, t *term.Term, place term.Place) *site {
	s := &site{Term: t, in: x, parent: parent, place: place, epoch: unwritten}
	if t.IsSelector() {
		s.epoch = r.lastWriter(t, x.at)
		s.inexact = isStagedRead(t) || x.label.Kind != effect.Same && len(r.recorders[t.Metric()]) > 0
	} else if t.Selectors > 0 && t.IsVector() && !place.Sealed {
		s.view = term.ViewOf(t)
		x.sites = append(x.sites, s)
	}
	for i, arg := range t.Args {
		part := r.addSite(x, s, arg, place.Below(t, i))
		s.parts = append(s.parts, part)
		s.epoch = max(s.epoch, part.epoch)
		s.inexact = s.inexact || part.inexact
	}
	return s
}

// selectsAlerts reports whether a selector may match what alerting rules write.
func selectsAlerts(selector *term.Term) bool {
	return term.MaySelect(selector.Normal.Selector, "ALERTS") || term.MaySelect(selector.Normal.Selector, "ALERTS_FOR_STATE")
}

// written is a name that some rules of a group write. Alerts write "".
type written struct {
	group int
	name  string
}

// lastWriter returns the last rule of a group, before a position, whose series a
// selector may match.
func (r *round) lastWriter(selector *term.Term, at spot) int {
	names := r.namesIn(selector)
	if selectsAlerts(selector) {
		names = append(names, "")
	}
	last := unwritten
	for _, name := range names {
		positions := r.writers[written{at.group, name}]
		if before, _ := slices.BinarySearch(positions, at.rule); before > 0 {
			last = max(last, positions[before-1])
		}
	}
	return last
}
