package recording

import (
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/cardinality"
	"github.com/planselect/planselect/internal/recording/term"
)

// Limits that keep the memo linear in the number of rules.
const (
	// maxEqual and maxRelated bound the producers that a site is tried against,
	// of its own text and of its family.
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
	rows cardinality.Set
	// static matches the labels that the rule sets.
	static []*labels.Matcher
}

func (r *round) index(p *producer) {
	add := func(index map[key][]*producer, text string, limit int) {
		if p.proposed {
			// Existing rules come first, and must leave room.
			limit *= 2
		}
		for _, k := range r.keys(p.root, text) {
			if len(index[k]) < limit {
				index[k] = append(index[k], p)
			}
		}
	}
	add(r.equal, p.root.Text, maxEqual)
	if p.view.HasRelatives() {
		add(r.related, p.view.Family, maxRelated)
	}
}

// offerExisting makes a rule a producer if a selector can return its result.
func (r *round) offerExisting(rule *rule, x *expression) {
	if len(x.sites) == 0 || x.sites[0] != x.root || !term.IsPlainName(rule.record) || r.recordedOutside[rule.record] {
		return
	}
	p := &producer{expression: x, name: rule.record, view: x.root.view, rows: r.estimate.of(x.root.Term).Set}
	rule.labels.Range(func(l labels.Label) {
		p.static = append(p.static, labels.MustNewMatcher(labels.MatchEqual, l.Name, l.Value))
	})
	// A label that the rule sets must not overwrite one of the result's.
	overwrites := func(m *labels.Matcher) bool { return p.view.By.Has(m.Name) || m.Name == model.MetricNameLabel }
	confusable := func(other recorder) bool {
		return other.rule != rule && !slices.ContainsFunc(p.static, func(m *labels.Matcher) bool {
			return other.labels.Has(m.Name) && other.labels.Get(m.Name) != m.Value
		})
	}
	if !slices.ContainsFunc(p.static, overwrites) && !slices.ContainsFunc(r.estimate.recorders[rule.record], confusable) {
		r.index(p)
	}
}

// offerNew proposes to record text in the group of a site. It reports whether
// such a rule is on offer.
func (r *round) offerNew(at *site, text string) bool {
	if at.Selectors > maxSelectors {
		return false
	}
	t, err := term.Parse(text)
	if err != nil {
		return false
	}
	if slices.ContainsFunc(r.equal[r.keys(at, t.Text)[0]], func(p *producer) bool { return p.proposed }) {
		return true
	}
	p := r.newProducer(at.in.at, t)
	if p != nil {
		r.index(p)
	}
	return p != nil
}

func (r *round) newProducer(at spot, t *term.Term) *producer {
	if r.estimate.series(t) > r.room {
		return nil
	}
	name, ok := r.names.name(r.groups[at.group], t)
	if !ok {
		return nil
	}
	text, t := layOut(t)
	p := &producer{expression: r.dissect(at, text, t, term.Place{}), name: name, view: term.ViewOf(t), rows: r.estimate.of(t).Set}
	p.proposed = true
	r.proposed = append(r.proposed, p)
	return p
}

// layOut breaks a long term into lines, and returns the term of that text.
func layOut(t *term.Term) (string, *term.Term) {
	text := strings.TrimSpace(parser.Prettify(t.Expr))
	if laid, err := term.Parse(text); err == nil && laid.Text == t.Text {
		return text, laid
	}
	return t.Text, t
}
