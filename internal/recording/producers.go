package recording

import (
	"maps"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/recording/term"
)

// Limits that keep the memo linear in the number of rules.
const (
	// maxEqual and maxRelated bound the producers that a site is tried against,
	// of its own term and of its family.
	maxEqual   = 8
	maxRelated = 128
	// maxSelectors bounds the selectors of a new rule.
	maxSelectors = 64
)

// producer is a recording rule, existing or proposed. A proposed one stands at
// the first site that it was proposed for.
type producer struct {
	*expression
	name string
	view term.View
	// static matches the labels that the rule sets.
	static normal.Selector
	// fresh is set if this run adds the rule, so that it has no history.
	fresh bool
	// text and series are those of a proposed rule, and watcher describes a
	// selector that could match them, if there is one.
	text    string
	series  float64
	watcher string
}

func (r *round) index(p *producer) {
	add := func(index map[key][]*producer, id normal.ID, limit int) {
		if p.proposed {
			// Existing rules come first, and must leave room.
			limit *= 2
		}
		for _, k := range r.keys(p.root, id) {
			if len(index[k]) < limit {
				index[k] = append(index[k], p)
			}
		}
	}
	add(r.equal, p.root.Normal.ID, maxEqual)
	if p.view.HasRelatives() {
		add(r.related, p.view.Family, maxRelated)
	}
}

// offerExisting makes a rule a producer if a selector can return its result.
func (r *round) offerExisting(rule *rule, x *expression) {
	if !term.IsPlainName(rule.record) {
		return
	}
	p := &producer{expression: x, name: rule.record, view: x.root.view, fresh: rule.source == nil}
	for _, name := range slices.Sorted(maps.Keys(rule.labels)) {
		p.static = append(p.static, labels.MustNewMatcher(labels.MatchEqual, name, rule.labels[name]))
	}
	overwrites := func(m *labels.Matcher) bool { return x.root.Labels.Has(m.Name) || m.Name == model.MetricNameLabel }
	confusable := func(other recorder) bool { return other.rule != rule && !other.excludedBy(p.static) }
	if slices.ContainsFunc(p.static, overwrites) || slices.ContainsFunc(r.recorders[rule.record], confusable) {
		return
	}
	if effect.IsAdded(p.name) {
		r.named[p.name] = p
		r.offerClock(p)
	}
	if len(x.sites) > 0 && x.sites[0] == x.root {
		r.index(p)
		r.existing = append(r.existing, p)
	}
}

// offerNew proposes to record an expression in the group of a site.
func (r *round) offerNew(at *site, form *normal.Expr) {
	offered := slices.ContainsFunc(r.equal[r.keys(at, form.ID)[0]], func(p *producer) bool { return p.proposed })
	if offered || at.Selectors > maxSelectors {
		return
	}
	if p := r.newProducer(at.in.at, form.String()); p != nil {
		r.index(p)
	}
}

// newProducer proposes a rule. It returns nil if the text is past the parser's limits.
func (r *round) newProducer(at spot, text string) *producer {
	t, err := term.Parse(text)
	if err != nil {
		return nil
	}
	p := &producer{name: r.names.take(r.groups[at.group], t), fresh: true, series: r.mostSeries(t)}
	p.watcher = r.names.watcherOf(p.name, t)
	p.text, t = layOut(text, t)
	// Who will read it is not known yet. The next round knows.
	top := term.Place{Use: term.AnyUse &^ term.Missed, Blind: true}
	p.expression, p.view = r.dissect(at, p.text, t, top), term.ViewOf(t)
	p.proposed = true
	r.proposed = append(r.proposed, p)
	return p
}

// layOut breaks a long term into lines, and returns the term of that text.
func layOut(text string, t *term.Term) (string, *term.Term) {
	pretty := strings.TrimSpace(parser.Prettify(t.Expr))
	if laid, err := term.Parse(pretty); err == nil && laid.Normal.ID == t.Normal.ID {
		return pretty, laid
	}
	return text, t
}
