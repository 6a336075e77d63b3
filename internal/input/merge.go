package input

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/planselect/planselect/internal/input/dashboard"
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/internal/input/workloadfile"
	"github.com/planselect/planselect/promql"
)

// maxQueries is the most that package promql takes.
const maxQueries = 100_000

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
}

// merge makes one input of the files that were read.
func (l *loader) merge(paths string) (*Input, error) {
	m := merger{Input: Input{Notes: l.notes}}
	// Rules and panels depend on the settings, wherever those are.
	own, err := m.readSettings(l.files)
	if err != nil {
		return nil, err
	}
	var wholes []*file
	for i, f := range l.files {
		m.entries = append(m.entries, own[i]...)
		if err := cmp.Or(l.ctx.Err(), m.addFile(f)); err != nil {
			return nil, err
		}
		if f.whole != nil {
			wholes = append(wholes, f)
		}
	}
	for _, f := range wholes {
		switch alone := len(wholes) == 1 && len(m.entries) == 0 && !slices.ContainsFunc(l.files, hasWorkload); {
		case alone:
			if m.Memo, m.EGraph, err = f.whole(); err != nil {
				return nil, err
			}
			return &m.Input, nil
		case f.named:
			return nil, fmt.Errorf("%s: a memo or an e-graph is a whole problem, and cannot be combined with other PATHs", f.path)
		}
		m.Notes = append(m.Notes, Remark{f.path, passedOver + "a memo or an e-graph, which must be the only PATH"})
	}
	if len(m.entries) == 0 {
		m.Workload = &m.settings.Workload
		return nil, &NoQueriesError{&m.Input, paths}
	}
	if err := m.finish(l.ctx); err != nil {
		return nil, err
	}
	return &m.Input, nil
}

func hasWorkload(f *file) bool { return len(f.workloads) > 0 }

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
	m.Skipped = append(m.Skipped, f.skipped...)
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
		if len(m.entries)+len(m.Skipped) > maxQueries {
			break
		}
	}
	if len(m.entries)+len(m.Skipped) > maxQueries {
		return fmt.Errorf("%s: too many queries: the limit for all PATHs together is %d", f.path, maxQueries)
	}
	return nil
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
		m.entries = append(m.entries, entry{at: r.Position(), rule: r, Query: promql.Query{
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
		m.entries = append(m.entries, entry{at: q.At, Query: promql.Query{
			Name: q.Name, Kind: promql.PanelQuery, Expr: q.Expr, Schedule: promql.Schedule{Interval: every, Step: q.Step, Span: q.Span},
		}})
	}
	return err
}

func (m *merger) skip(at document.Position, name, reason string) {
	if name != "" {
		reason += " (" + document.Quote(name) + ")"
	}
	m.Skipped = append(m.Skipped, Remark{at.String(), reason})
}

// finish names the queries, applies the overrides and fills the workload.
func (m *merger) finish(ctx context.Context) error {
	names := uniqueNames(m.entries)
	for _, o := range m.settings.Overrides {
		if err := ctx.Err(); err != nil {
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
