package recording

import (
	"cmp"
	"context"
	"slices"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/prom/estimate"
	"github.com/planselect/planselect/internal/recording/term"
	"github.com/planselect/planselect/internal/recording/yamledit"
	"github.com/planselect/planselect/promql"
)

// setting is what all books of one run have in common.
type setting struct {
	workload   *promql.Workload
	statistics estimate.Statistics
	texts      []text
	// panels is empty unless dashboards are rewritten too.
	panels  []*panel
	outside outsiders
	skipped []promql.Skipped
	// vmalert is the path of a file for vmalert, if there is one. That ruler also
	// loads plain files and PrometheusRules, so it is taken to load them all.
	vmalert string
	// warming lists the rules that an earlier run added and nothing reads yet.
	warming []string
}

// newBook reads the input's rules, and all that can see their series.
func newBook(ctx context.Context, in *input.Input, o Options) (*book, error) {
	if in.Workload == nil || len(in.RuleFiles) == 0 {
		return nil, errNoRules
	}
	s := &setting{workload: in.Workload, statistics: in.Workload.Statistics(), skipped: slices.Clone(in.Skips)}
	var groups []*group
	editors := editors{}
	for _, f := range in.RuleFiles {
		if slices.ContainsFunc(f.Groups, func(g rulefile.Group) bool { return g.Reported }) {
			s.skipped = append(s.skipped, promql.Skipped{Source: f.Path, Reason: "a reply of the rules API, which no server can load"})
		} else {
			s.texts = append(s.texts, text{f.File, f.Relative})
		}
		for i := range f.Groups {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			groups = append(groups, s.readGroup(f, &f.Groups[i], editors))
		}
	}
	if len(s.texts) == 0 {
		return nil, errNoRules
	}
	if o.Dashboards {
		s.readPanels(in, editors)
	}
	if err := s.outside.read(ctx, in, o.Strays); err != nil {
		return nil, err
	}
	b := s.bookOf(groups, nil)
	b.surveyAdded()
	return b, nil
}

// surveyAdded sizes the rules that earlier runs added, and finds those that wait
// for their readers.
func (b *book) surveyAdded() {
	read := map[string]bool{}
	for _, t := range b.terms() {
		for source := range t.Sources() {
			read[source.Metric()] = true
		}
	}
	for _, r := range b.rules() {
		if r.term == nil || !effect.IsAdded(r.record) {
			continue
		}
		r.series = b.mostSeries(r.term)
		if !read[r.record] {
			b.warming = append(b.warming, r.record)
		}
	}
}

// outsideTerms lists the queries that are no rule of the book, and could be read.
func (b *book) outsideTerms() []*term.Term {
	terms := slices.Clone(b.outside.terms)
	for _, p := range b.panels {
		if _, t, changed := term.ParseTemplate(b.charts[p]); changed {
			terms = append(terms, t)
		}
	}
	return terms
}

// terms lists every query that could be read.
func (b *book) terms() []*term.Term {
	terms := b.outsideTerms()
	for _, r := range b.rules() {
		if r.term != nil {
			terms = append(terms, r.term)
		}
	}
	return terms
}

func (s *setting) readGroup(f *rulefile.File, source *rulefile.Group, editors editors) *group {
	g := &group{
		source: source, file: f, name: source.Name, oddity: oddityOf(source),
		every:  cmp.Or(source.Interval, s.workload.Defaults.Interval, promql.DefaultInterval),
		timed:  source.Interval > 0 || s.workload.Defaults.Interval > 0 && source.Ruler == rulefile.Prometheus,
		listed: editors.of(f.File).InList(source.Node) && !editors.aliased(source.Value),
	}
	if source.Ruler == rulefile.VMAlert {
		s.vmalert = f.Path
	}
	if source.OtherLanguage {
		return g
	}
	for i := range source.Rules {
		g.rules = append(g.rules, s.readRule(source, &source.Rules[i], editors))
	}
	return g
}

// harmlessKeys are those of a group that do not change what a rule reads back.
var harmlessKeys = []string{"name", "rules", "interval", "query_offset", "evaluation_delay", "partial_response_strategy"}

func oddityOf(g *rulefile.Group) string {
	switch {
	case g.Reported:
		return "comes from a reply of the rules API"
	case g.Bare:
		return "is a bare list of rules, of which a template may make anything"
	}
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
				return "has labels, which could overwrite those of a recorded result"
			}
		default:
			return "has the key " + document.Quote(key) + ", which can change how it is evaluated"
		}
	}
	return ""
}

func (s *setting) readRule(g *rulefile.Group, source *rulefile.Rule, editors editors) *rule {
	r := &rule{source: source, record: source.Record, text: source.Expr.Text(), labels: g.Labels(source)}
	skip := func(reason string) {
		s.skipped = append(s.skipped, promql.Skipped{Name: source.Name(), Expr: r.text, Source: source.Position().String(), Reason: reason})
	}
	s.outside.readTemplates(source)
	if source.Skip != "" {
		s.outside.addQuery(r.text, source.Position().String())
		return r
	}
	var err error
	r.term, err = term.Parse(r.text)
	switch {
	case err != nil:
		skip(err.Error())
		s.outside.addUnreadable(source.Position().String())
	case editors.aliased(source.Expr):
		r.pinned = true
		skip("a YAML alias repeats the expression")
	}
	return r
}

// editors holds an editor for each file that has needed one.
type editors map[*document.File]*yamledit.Editor

func (e editors) of(f *document.File) *yamledit.Editor {
	if e[f] == nil {
		e[f] = yamledit.New(f)
	}
	return e[f]
}

// aliased reports whether a change to v would show in another place too.
func (e editors) aliased(v document.Value) bool {
	for ; v.Exists(); v = v.File.Host {
		if e.of(v.File).Aliased(v.Node) {
			return true
		}
	}
	return false
}
