package recording

import (
	"cmp"
	"slices"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/internal/recording/term"
	"github.com/planselect/planselect/internal/recording/yamledit"
	"github.com/planselect/planselect/promql"
)

// book is all rules at one moment. It never changes: a round makes a new one.
type book struct {
	*setting
	// groups puts faster groups first. A rule reads only from a group before its
	// own, so that sharing across groups makes no cycle.
	groups   []*group
	estimate *estimator
}

// setting is what all books of one run have in common.
type setting struct {
	workload *promql.Workload
	files    []*rulefile.File
	// outsiders are the queries that are no rule of the book: panels, plain
	// queries, and those in alerts' templates.
	outsiders []*term.Term
	// recordedOutside holds the names that plain queries record.
	recordedOutside map[string]bool
	skipped         []input.Remark
}

type group struct {
	*rulefile.Group
	file  *rulefile.File
	every time.Duration
	// closed is set if the group neither gives nor takes a recorded result.
	closed bool
	rules  []*rule
}

type rule struct {
	// source is nil for a rule of this run.
	source *rulefile.Rule
	record string
	labels labels.Labels
	text   string
	// term is nil for a rule that is skipped.
	term *term.Term
	// pinned is set if the text must stay as it is.
	pinned bool
	// showsName is set if an alert's templates can print __name__.
	showsName bool

	// effect is that of the rule's own changes, and reads lists the recorded
	// names that they brought in.
	effect Effect
	reads  []string
}

func newBook(in *input.Input) *book {
	s := &setting{workload: in.Workload, recordedOutside: map[string]bool{}, skipped: slices.Clone(in.Skipped)}
	var groups []*group
	editors := map[*document.File]*yamledit.Editor{}
	aliased := func(v document.Value) bool {
		for ; v.Exists(); v = v.File.Host {
			if editors[v.File] == nil {
				editors[v.File] = yamledit.New(v.File)
			}
			if editors[v.File].Aliased(v.Node) {
				return true
			}
		}
		return false
	}
	for _, f := range in.RuleFiles {
		if slices.ContainsFunc(f.Groups, func(g rulefile.Group) bool { return g.Reported }) {
			s.skip(document.Position{Path: f.Path}, "a reply of the rules API, which no server can load")
		} else {
			s.files = append(s.files, f)
		}
		for i := range f.Groups {
			groups = append(groups, s.readGroup(f, &f.Groups[i], aliased))
		}
	}
	if in.Workload != nil {
		s.readOutsiders()
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(a.every, b.every) })
	return s.bookOf(groups)
}

func (s *setting) bookOf(groups []*group) *book {
	return &book{setting: s, groups: groups, estimate: newEstimator(s.workload, groups)}
}

func (s *setting) skip(at document.Position, reason string) {
	s.skipped = append(s.skipped, input.Remark{Source: at.String(), Reason: reason})
}

func (s *setting) readGroup(f *rulefile.File, source *rulefile.Group, aliased func(document.Value) bool) *group {
	g := &group{
		Group: source, file: f, closed: source.Reported,
		every: cmp.Or(source.Interval, s.workload.Defaults.Interval, promql.DefaultInterval),
	}
	if why := whyClosed(source); why != "" && !g.closed {
		g.closed = true
		s.skip(source.Position(), "the group "+document.Quote(source.Name)+" "+why)
	}
	for i := range source.Rules {
		g.rules = append(g.rules, s.readRule(&source.Rules[i], aliased))
	}
	return g
}

// whyClosed says why a rule of the group might not read back exactly what an
// earlier one computed, or returns "".
func whyClosed(g *rulefile.Group) string {
	fields, _ := g.Fields() // the reader has refused repeated keys
	for _, f := range fields {
		switch key := f.Key.Text(); {
		case !f.Value.Exists(), slices.Contains(harmlessKeys, key):
		case key == "limit":
			if f.Value.Text() != "0" {
				return "has a limit, which a new rule could exceed"
			}
		case key == "labels":
			if len(f.Value.Node.Content) > 0 {
				return "has labels, which would be added to what it records"
			}
		default:
			return "has the key " + document.Quote(key) + ", so its server may not evaluate it as Prometheus does"
		}
	}
	return ""
}

var harmlessKeys = []string{"name", "rules", "interval", "query_offset", "evaluation_delay", "partial_response_strategy"}

func (s *setting) readRule(source *rulefile.Rule, aliased func(document.Value) bool) *rule {
	r := &rule{source: source, record: source.Record, text: source.Expr.Text()}
	if source.Skip != "" {
		return r
	}
	static, err := source.Get("labels").Fields()
	if err == nil {
		r.term, err = term.Parse(r.text)
	}
	switch name := " (" + document.Quote(source.Name()) + ")"; {
	case err != nil:
		s.skip(source.Position(), err.Error()+name)
	case aliased(source.Expr):
		r.pinned = true
		s.skip(source.Value.Position(), "a YAML alias repeats the expression"+name)
	}
	set := labels.NewScratchBuilder(len(static))
	for _, f := range static {
		set.Add(f.Key.Text(), f.Value.Text())
	}
	set.Sort()
	r.labels = set.Labels()
	for _, template := range templatesOf(source) {
		r.showsName = r.showsName || showsName(template)
		s.outsiders = append(s.outsiders, queriesIn(template)...)
	}
	return r
}

func (s *setting) readOutsiders() {
	for _, q := range s.workload.Queries {
		if q.Kind == promql.RuleQuery {
			continue
		}
		s.recordedOutside[q.Record] = true
		if t, err := term.Parse(q.Expr); err == nil {
			s.outsiders = append(s.outsiders, t)
		}
	}
}

// samples returns what a rule of the group reads per second.
func (b *book) samples(g *group, r *rule) float64 {
	if r.term == nil {
		return 0
	}
	return b.estimate.of(r.term).samples / g.every.Seconds()
}

// addedSeries counts the series of the rules that this run or another added.
func (b *book) addedSeries() float64 {
	total := 0.0
	for _, g := range b.groups {
		for _, r := range g.rules {
			if r.term != nil && isAdded(r.record) {
				total += b.estimate.series(r.term)
			}
		}
	}
	return total
}

// cost is what every round must lower, so that the rounds end.
func (b *book) cost(o Options) float64 {
	total := o.SeriesPrice * b.addedSeries()
	for _, g := range b.groups {
		for _, r := range g.rules {
			total += b.samples(g, r)
		}
	}
	return total
}
