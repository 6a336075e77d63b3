package recording

import (
	"context"
	"slices"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/input/dashboard"
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/recording/outdir"
	"github.com/planselect/planselect/internal/recording/term"
)

// outsiders are the queries that can see recorded series and are no rule of the
// book: panels, plain queries, and those in alerts' templates.
type outsiders struct {
	terms []*term.Term
	// watchers are their selectors that variables leave open.
	watchers []watcher
	// unreadable is set if some query could not be read at all.
	unreadable bool
	// recorded holds the names that they record.
	recorded map[string]bool
}

// watcher is a selector that does not name one metric, so that it might match a
// new series. With no matchers it matches anything.
type watcher struct {
	matchers normal.Selector
	// what describes it for the report.
	what string
}

// sees reports whether the watcher may match a series of that name and those labels.
func (w watcher) sees(name string, set normal.Grouping) bool {
	needsOtherLabel := func(m *labels.Matcher) bool {
		return m.Name != model.MetricNameLabel && !set.Has(m.Name) && !m.Matches("")
	}
	return term.MaySelect(w.matchers, name) && !slices.ContainsFunc(w.matchers, needsOtherLabel)
}

// read takes the queries of in that its rule files do not hold, and all queries
// of the strays.
func (o *outsiders) read(ctx context.Context, in *input.Input, strays []outdir.Stray) error {
	o.recorded = map[string]bool{}
	inBook := map[string]bool{}
	eachRule(in, func(r *rulefile.Rule) { inBook[r.Query] = true })
	if err := o.readQueries(ctx, in, inBook); err != nil {
		return err
	}
	for _, stray := range strays {
		if stray.Input == nil {
			continue
		}
		eachRule(stray.Input, o.readTemplates)
		if err := o.readQueries(ctx, stray.Input, nil); err != nil {
			return err
		}
	}
	return nil
}

func (o *outsiders) readQueries(ctx context.Context, in *input.Input, except map[string]bool) error {
	for _, q := range in.Workload.Queries {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !except[q.Name] {
			o.recorded[q.Record] = true
			o.addQuery(q.Expr, q.Source)
		}
	}
	for _, lost := range in.Unread {
		o.addUnreadable(lost.Source)
	}
	for _, d := range in.Dashboards {
		o.readDashboard(d)
	}
	return nil
}

// readDashboard takes what a dashboard may send besides its saved view: the same
// with other values of its variables, hidden targets, and variables' own queries.
func (o *outsiders) readDashboard(d *dashboard.Dashboard) {
	seen := map[document.Value]bool{}
	for _, request := range d.Requests {
		if request.OtherLanguage || seen[request.Written] {
			continue
		}
		seen[request.Written] = true
		o.addVariable(request.Written.Text(), request.At.String())
	}
	for _, query := range d.VariableQueries {
		o.addVariable(query, d.At.String())
	}
}

func eachRule(in *input.Input, visit func(*rulefile.Rule)) {
	for _, f := range in.RuleFiles {
		for _, g := range f.Groups {
			for i := range g.Rules {
				visit(&g.Rules[i])
			}
		}
	}
}

func (o *outsiders) addQuery(text, source string) {
	t, err := term.Parse(text)
	if err != nil {
		o.addUnreadable(source)
		return
	}
	o.terms = append(o.terms, t)
}

// addVariable takes a query whose variables may have any value.
func (o *outsiders) addVariable(text, source string) {
	for _, matchers := range term.OpenSelectors(text) {
		o.watchers = append(o.watchers, watcher{matchers, "a selector at " + source})
	}
}

func (o *outsiders) addUnreadable(source string) {
	o.unreadable = true
	o.watchers = append(o.watchers, watcher{what: "the unreadable query at " + source})
}
