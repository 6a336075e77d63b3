package recording

import (
	"math"
	"slices"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/prom/estimate"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/recording/term"
)

// book is all rules at one moment. It never changes: a round makes a new one.
type book struct {
	*setting
	groups []*group
	// charts holds the new text of each panel that has one.
	charts map[*panel]string
	// recorders holds the rules that write each recorded name.
	recorders map[string][]recorder
	// estimate gives the likely size of a term, and bound its limits.
	estimate *estimate.Estimator
	bound    *bounder
}

type group struct {
	// source is the group as it was read. A companion that this run added has
	// its host's, as it stands beside that and has the same ruler and offset.
	source *rulefile.Group
	file   *rulefile.File
	added  bool
	name   string
	every  time.Duration
	// timed is set if the files state the interval. Otherwise it is assumed.
	timed bool
	// oddity, if set, says why a rule of the group might not read back exactly
	// what an earlier one computed.
	oddity string
	// listed is set if another group can be written in front of it.
	listed bool
	rules  []*rule
}

// rate returns how often the group is evaluated in a second.
func (g *group) rate() float64 { return 1 / g.every.Seconds() }

type rule struct {
	// source is nil for a rule of this run.
	source *rulefile.Rule
	record string
	labels map[string]string
	text   string
	// term is nil for a rule that is skipped.
	term *term.Term
	// pinned is set if the text must stay as it is.
	pinned bool

	// origin is the text that a rule of this run was added with, and series the
	// most that it can record.
	origin string
	series float64
	// panels are those that a rule of this run was added for.
	panels []*panel
	// reads lists the recorded names that this run's changes brought in.
	reads []string
}

// name returns the recorded name or the alert's.
func (r *rule) name() string {
	if r.source == nil {
		return r.record
	}
	return r.source.Name()
}

// changed reports whether an existing rule has a new expression.
func (r *rule) changed() bool { return r.source != nil && len(r.reads) > 0 }

// excludedBy reports whether the labels that the rule sets fail a selector.
func (r *rule) excludedBy(s normal.Selector) bool {
	return slices.ContainsFunc(s, func(m *labels.Matcher) bool {
		return r.record != "" && r.labels[m.Name] != "" && !m.Matches(r.labels[m.Name])
	})
}

// recorder is a rule with its group.
type recorder struct {
	*rule
	group *group
}

func (s *setting) bookOf(groups []*group, charts map[*panel]string) *book {
	b := &book{setting: s, groups: groups, charts: charts, recorders: map[string][]recorder{}}
	var rules []estimate.Rule
	for _, r := range b.rules() {
		if r.record != "" {
			b.recorders[r.record] = append(b.recorders[r.record], r)
		}
		if r.term != nil {
			rules = append(rules, estimate.Rule{Expr: r.term.Normal, Record: r.record, Interval: r.group.every, Labels: r.labels})
		}
	}
	b.estimate = estimate.New(s.statistics, rules)
	b.bound = newBounder(b)
	return b
}

// rules lists all rules, in order.
func (b *book) rules() []recorder {
	var all []recorder
	for _, g := range b.groups {
		for _, r := range g.rules {
			all = append(all, recorder{r, g})
		}
	}
	return all
}

// bySource finds the rules that were read from a file.
func (b *book) bySource() map[*rulefile.Rule]recorder {
	found := map[*rulefile.Rule]recorder{}
	for _, r := range b.rules() {
		found[r.source] = r
	}
	return found
}

// samples returns what a rule reads per second.
func (b *book) samples(r recorder) float64 {
	if r.term == nil {
		return 0
	}
	return b.estimate.Samples(r.term.Normal) * r.group.rate()
}

// mostSeries returns the most series that a term can have or, where the
// statistics set no limit, how many it is likely to have.
func (b *book) mostSeries(t *term.Term) float64 {
	if most := b.bound.of(t.Normal).series.high; !math.IsInf(most, 1) {
		return math.Ceil(most)
	}
	return math.Ceil(b.estimate.Of(t.Normal).Series)
}

// addedSeries counts the series of the rules that this run or another added.
func (b *book) addedSeries() float64 {
	total := 0.0
	for _, r := range b.rules() {
		if effect.IsAdded(r.record) {
			total += r.series
		}
	}
	return total
}

// cost is what every round must lower, so that the rounds end.
func (b *book) cost(o Options) float64 {
	total := o.SeriesPrice * b.addedSeries()
	for _, r := range b.rules() {
		total += b.samples(r)
	}
	return total
}

// withRules returns a copy of the group with other rules.
func (g *group) withRules(rules []*rule) *group {
	next := *g
	next.rules = rules
	return &next
}
