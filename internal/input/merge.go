package input

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/planselect/planselect/internal/input/dashboard"
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/internal/input/workloadfile"
	"github.com/planselect/planselect/promql"
)

// entry is a query on its way into the workload.
type entry struct {
	promql.Query
	at document.Position
	// rule is where the query came from, if from a rule.
	rule *rulefile.Rule
}

type merger struct {
	Input
	settings workloadfile.Settings
	entries  []entry
	// exprBytes is the length of the entries' expressions.
	exprBytes int
}

// merge makes one input of the files that were read.
func (l *loader) merge(paths string) (*Input, error) {
	m := merger{Input: Input{Notes: l.notes}}
	// Rules and panels depend on the settings, wherever those are.
	own, err := m.readSettings(l.files)
	if err != nil {
		return nil, err
	}
	for i, f := range l.files {
		m.add(own[i]...)
		if err := cmp.Or(context.Cause(l.ctx), m.addFile(f)); err != nil {
			return nil, err
		}
	}
	for _, skip := range m.Skips {
		m.Skipped = append(m.Skipped, Remark{skip.Source, skip.Reason})
	}
	w, err := m.findOnlyWhole(l.files)
	switch {
	case err != nil:
	case len(l.roots) > 0 && (w == nil || !w.isEGraph):
		err = fmt.Errorf("%s: only an e-graph takes --root", paths)
	case w != nil:
		err = m.readWhole(w, l.roots)
	case len(m.entries) == 0:
		m.Workload = &m.settings.Workload
		err = &NoQueriesError{&m.Input, paths}
	default:
		err = m.finish(l.ctx)
	}
	if err != nil {
		return nil, err
	}
	return &m.Input, nil
}

func (m *merger) add(entries ...entry) {
	m.entries = append(m.entries, entries...)
	for _, e := range entries {
		m.exprBytes += len(e.Expr)
	}
}

// readSettings reads the workloads, and returns the queries of each file.
func (m *merger) readSettings(files []*file) ([][]entry, error) {
	own := make([][]entry, len(files))
	for i, f := range files {
		if f.fixture == nil {
			continue
		}
		for _, q := range f.fixture.Queries {
			own[i] = append(own[i], entry{Query: q, at: document.Position{Path: q.Source}})
		}
		// The fixtures have the same settings, and any file prevails over them.
		m.settings.Workload = *f.fixture
		m.settings.Workload.Queries = nil
	}
	for i, f := range files {
		for _, v := range f.workloads {
			queries, err := m.settings.Read(v)
			if err != nil {
				return nil, err
			}
			for _, q := range queries {
				q.Name = cmp.Or(q.Name, q.Record, "query-"+strconv.Itoa(len(own[i])+1))
				own[i] = append(own[i], entry{Query: q.Query, at: q.At})
			}
		}
	}
	m.note(m.settings.Replaced)
	return own, nil
}

func (m *merger) note(warnings []error) {
	for _, w := range warnings {
		m.Notes = append(m.Notes, remark(w))
	}
}

func (m *merger) addFile(f *file) error {
	m.Skips = append(m.Skips, f.skipped...)
	m.Notes = append(m.Notes, f.notes...)
	m.RuleFiles = append(m.RuleFiles, f.rules...)
	for _, rules := range f.rules {
		for i := range rules.Groups {
			m.addGroup(&rules.Groups[i])
		}
	}
	for _, d := range f.dashboards {
		if err := m.addDashboard(d); err != nil {
			return err
		}
		if err := m.checkQueries(f.path); err != nil {
			return err
		}
	}
	return m.checkQueries(f.path)
}

func (m *merger) addGroup(g *rulefile.Group) {
	// An offset moves the times at which the rules are evaluated back.
	every := cmp.Or(g.Interval, m.settings.Workload.Defaults.Interval, promql.DefaultInterval)
	schedule := promql.Schedule{Interval: g.Interval, Phase: (every - g.Offset%every) % every}
	for i := range g.Rules {
		r := &g.Rules[i]
		if r.Skip != "" {
			m.skip(r.Position(), r.Name(), r.Skip)
			continue
		}
		m.add(entry{at: r.Position(), rule: r, Query: promql.Query{
			Name: r.Name(), Kind: promql.RuleQuery, Expr: strings.TrimSpace(r.Expr.Text()), Record: r.Record, Schedule: schedule,
		}})
	}
}

func (m *merger) addDashboard(d *dashboard.Dashboard) error {
	m.note(d.Warnings)
	queries, err := d.Queries(cmp.Or(m.settings.Workload.Defaults.SampleInterval, promql.DefaultSampleInterval))
	every := cmp.Or(m.settings.ViewInterval, workloadfile.DefaultViewInterval)
	for _, q := range queries {
		if q.Skip != "" {
			m.skip(q.At, q.Name, q.Skip)
			continue
		}
		m.add(entry{at: q.At, Query: promql.Query{
			Name: q.Name, Kind: promql.PanelQuery, Expr: q.Expr, Schedule: promql.Schedule{Interval: every, Step: q.Step, Span: q.Span},
		}})
	}
	return err
}

func (m *merger) skip(at document.Position, name, reason string) {
	if name != "" {
		reason += " (" + document.Quote(name) + ")"
	}
	m.Skips = append(m.Skips, promql.Skipped{Source: at.String(), Reason: reason})
}

// finish names the queries, applies the overrides and fills the workload.
func (m *merger) finish(ctx context.Context) error {
	names := uniqueNames(m.entries)
	for _, o := range m.settings.Overrides {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		used := false
		for i := range m.entries {
			if e := &m.entries[i]; e.Kind != promql.PlainQuery && (o.Matches(e.Name) || names[i] != e.Name && o.Matches(names[i])) {
				o.Apply(&e.Query)
				used = true
			}
		}
		if !used {
			m.Notes = append(m.Notes, Remark{o.At.String(), "the pattern " + document.Quote(o.Pattern) + " matches no rule or panel"})
		}
	}
	m.Workload = &m.settings.Workload
	m.Workload.Queries = make([]promql.Query, len(m.entries))
	for i, e := range m.entries {
		e.Name, e.Source = names[i], e.at.String()
		if e.rule != nil {
			e.rule.Query = e.Name
		}
		m.Workload.Queries[i] = e.Query
	}
	return nil
}
