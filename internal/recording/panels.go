package recording

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/input/dashboard"
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/recording/term"
	"github.com/planselect/planselect/promql"
)

// chartInterval is that of the rules which are added for panels.
const chartInterval = time.Minute

// panel is one expr of a dashboard, with all the requests that a view makes of it.
type panel struct {
	expr     document.Value
	requests []request
	pinned   bool
}

type request struct {
	*dashboard.Request
	// rate is how many points it asks for in a second, at the pace of views.
	rate float64
}

func (p *panel) name() string { return p.requests[0].Name }

// reach returns how far back the panel's time range goes.
func (p *panel) reach() time.Duration {
	return slices.MaxFunc(p.requests, func(a, b request) int { return cmp.Compare(a.Reach, b.Reach) }).Reach
}

// readPanels takes the dashboards among the files to rewrite.
func (s *setting) readPanels(in *input.Input, editors editors) {
	schedules := map[string]promql.Schedule{}
	for _, q := range in.Workload.Queries {
		schedules[q.Name] = q.Schedule
	}
	byExpr := map[document.Value]*panel{}
	for _, d := range in.Dashboards {
		s.texts = append(s.texts, text{d.File, d.Relative})
		for i := range d.Requests {
			sent := &d.Requests[i]
			schedule, planned := schedules[sent.Query]
			if !planned {
				continue
			}
			if byExpr[sent.Written] == nil {
				byExpr[sent.Written] = &panel{expr: sent.Written, pinned: editors.aliased(sent.Written)}
				s.panels = append(s.panels, byExpr[sent.Written])
			}
			points := 1.0
			if schedule.Step > 0 {
				points += float64(schedule.Span / schedule.Step)
			}
			p := byExpr[sent.Written]
			p.requests = append(p.requests, request{sent, points / schedule.Interval.Seconds()})
		}
	}
}

// panelSamples returns what a panel with that text reads per second.
func (b *book) panelSamples(p *panel, text string) float64 {
	total := 0.0
	for _, sent := range p.requests {
		if t, err := term.Parse(sent.Fill(text)); err == nil {
			total += b.estimate.Samples(t.Normal) * sent.rate
		}
	}
	return total
}

// chart is the round for panels. It comes before any other, while the rules still
// have the expressions by which a panel finds them. It returns the next book, and
// the round with only the panels that it left alone.
func chart(ctx context.Context, b *book, o Options) (*book, *round, choice, error) {
	if len(b.panels) == 0 {
		return b, &round{book: b}, choice{}, nil
	}
	r, err := surveyRules(ctx, b, o)
	if err != nil {
		return nil, nil, choice{}, err
	}
	r.readers = nil
	existing := map[normal.ID][]*producer{}
	for _, p := range r.existing {
		if 2*r.groups[p.at.group].every <= normal.Lookback && len(existing[p.view.Family]) < maxRelated {
			existing[p.view.Family] = append(existing[p.view.Family], p)
		}
	}
	for _, p := range b.panels {
		if err := ctx.Err(); err != nil {
			return nil, nil, choice{}, err
		}
		r.addPanel(p, existing)
	}
	chosen, err := r.choose(ctx)
	if err != nil {
		return nil, nil, choice{}, err
	}
	next, err := r.apply(chosen.reads)
	changed := map[*expression]bool{}
	for _, x := range chosen.reads {
		changed[x.site.in] = true
	}
	r.readers = slices.DeleteFunc(r.readers, func(x *expression) bool { return changed[x] })
	return next, r, chosen, err
}

func (r *round) addPanel(p *panel, existing map[normal.ID][]*producer) {
	source, t, ok := term.ParseTemplate(p.expr.Text())
	if !ok || p.pinned {
		return
	}
	x := &expression{at: spot{group: anyGroup}, source: source, label: effect.Of(p.expr.Text()), panel: p}
	for _, sent := range p.requests {
		x.rate += sent.rate
	}
	x.root = r.addSite(x, nil, t, term.Place{})
	r.readers = append(r.readers, x)
	for _, s := range x.sites {
		if _, fixed := source.Find(s.Term); !fixed || s.inexact {
			continue
		}
		reads := r.liftedReads(s, existing)
		for _, p := range existing[s.view.Family] {
			reads = append(reads, r.filteredRead(s, p))
		}
		s.reads = r.admit(s, reads)
	}
}

// filteredRead returns how a panel's site follows from a rule of its family, or nil.
func (r *round) filteredRead(s *site, p *producer) *read {
	// The rule must hold the panel's series whatever the variables are.
	constant := s.view
	constant.Matchers = s.view.Matchers.Minus(term.VariableMatchers(s.view.Matchers))
	if _, holds := constant.Filter(p.view.Matchers); !holds {
		return nil
	}
	return r.charted(selecting(s, p), !p.view.By.Equal(s.view.By))
}

// liftedReads returns the reads of rules that record a panel's site for all values
// of its variables: existing rules, and one that is or would be added for panels.
func (r *round) liftedReads(s *site, existing map[normal.ID][]*producer) []*read {
	lifted, ok := term.Lift(s.Term)
	if !ok {
		return nil
	}
	producers := slices.DeleteFunc(slices.Clone(existing[term.ViewOf(lifted.Term).Family]), func(p *producer) bool {
		return p.root.Normal.ID != lifted.Normal.ID
	})
	if added := r.recordedForPanels(lifted.Term); added != nil && !slices.Contains(producers, added) {
		producers = append(producers, added)
	}
	var reads []*read
	for _, p := range producers {
		x := &read{site: s, from: p, rows: s.Normal, points: 1}
		x.Text = term.Select(p.name, slices.Concat(p.static, lifted.Variables))
		reads = append(reads, r.charted(x, lifted.Merges))
	}
	return reads
}

// charted completes a panel's read of some recorded series. It returns nil if
// those are finer than the site's, and cannot be combined.
func (r *round) charted(x *read, finer bool) *read {
	if x == nil || finer && regroupers[x.site.view.Op] == "" {
		return nil
	}
	g := r.groups[x.from.at.group]
	x.kind, x.label = charted, effect.Label{Kind: effect.Delayed, Late: g.every + g.source.Offset}
	x.subtotals = finer && x.site.view.Op == "sum"
	x.Text = regrouped(x.site, x.from, x.Text)
	return x
}

// recordedForPanels returns the added rule that records a term, or proposes one
// beside a group that reads the same metric, if there is such a group.
func (r *round) recordedForPanels(t *term.Term) *producer {
	for i, g := range r.groups {
		if g.isCompanion() && g.every == chartInterval {
			if p := r.addedTo(i, t); p != nil {
				return p
			}
		}
	}
	var host *group
	for _, g := range r.book.groups {
		if !g.listed || g.isCompanion() || g.oddity != "" || !showsResultsAtOnce(g) {
			continue
		}
		if r.metricsOf(g)[firstMetric(t)] {
			host = g
			break
		}
		host = cmp.Or(host, g)
	}
	if host == nil {
		return nil
	}
	return r.recordedBeside(host, chartInterval, t, effect.Label{})
}

func firstMetric(t *term.Term) string {
	for !t.IsSelector() {
		t = t.FirstReader()
	}
	return t.Metric()
}

// metricsOf returns the metrics that a group's rules read.
func (r *round) metricsOf(g *group) map[string]bool {
	if r.metrics[g] == nil {
		r.metrics[g] = map[string]bool{}
		for _, rule := range g.rules {
			if rule.term == nil {
				continue
			}
			for source := range rule.term.Sources() {
				r.metrics[g][source.Metric()] = true
			}
		}
	}
	return r.metrics[g]
}
