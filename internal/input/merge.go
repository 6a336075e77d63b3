package input

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/querylog"
	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/internal/input/workloadfile"
	"github.com/planselect/planselect/internal/prom/promexpr"
	"github.com/planselect/planselect/promql"
)

// entry is a query on its way into the workload.
type entry struct {
	promql.Query
	at document.Position
	// nameAt, if set, is told the query's unique name.
	nameAt *string
	// assumed lists what was made up.
	assumed []promql.Assumption
	// isRulersOwn marks a rule of a group. A log shows those of Grafana as a client's.
	isRulersOwn bool
	// refresh is that of a panel's dashboard, if it has one.
	refresh time.Duration
}

type merger struct {
	Input
	settings workloadfile.Settings
	entries  []entry
	// exprBytes is the length of the entries' expressions.
	exprBytes int
	// budget bounds what parsing them will cost, and overBudget is its refusal.
	budget     promexpr.Budget
	overBudget error
	// groups counts the uses of each group's name.
	groups map[string]int
}

// merge makes one input of the files that were read.
func (l *loader) merge(paths string) (*Input, error) {
	m := merger{Input: Input{Notes: l.notes}, groups: map[string]int{}}
	if err := m.addFiles(l.ctx, l.files); err != nil {
		return nil, err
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

func (m *merger) addFiles(ctx context.Context, files []*file) error {
	// Rules and panels depend on the settings, wherever those are.
	own, err := m.readSettings(files)
	if err != nil {
		return err
	}
	var configs []rulefile.Config
	var logs []*querylog.Log
	for _, f := range files {
		m.RuleFiles = append(m.RuleFiles, f.rules...)
		configs = append(configs, f.configs...)
		logs = append(logs, f.logs...)
	}
	m.applyConfigs(configs)
	for i, f := range files {
		m.add(own[i]...)
		if err := cmp.Or(context.Cause(ctx), m.addFile(ctx, f)); err != nil {
			return err
		}
	}
	return m.addLogs(ctx, logs)
}

func (m *merger) add(entries ...entry) {
	m.entries = append(m.entries, entries...)
	for _, e := range entries {
		m.exprBytes += len(e.Expr)
		if m.overBudget == nil {
			m.overBudget = m.budget.Spend(e.Expr)
		}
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

func (m *merger) addFile(ctx context.Context, f *file) error {
	m.Skips = append(m.Skips, f.skipped...)
	m.Notes = append(m.Notes, f.notes...)
	m.Unread = append(m.Unread, f.skipped...)
	for i := range f.azureGroups {
		before := len(m.Skips)
		m.addGroup(&f.azureGroups[i])
		m.Unread = append(m.Unread, m.Skips[before:]...)
	}
	for _, rules := range f.rules {
		for i := range rules.Groups {
			m.addGroup(&rules.Groups[i])
		}
	}
	for _, d := range f.dashboards {
		if err := m.addDashboard(ctx, d); err != nil {
			return err
		}
		if err := m.checkQueries(f.path); err != nil {
			return err
		}
	}
	return m.checkQueries(f.path)
}

// groupName returns a name for a rule group or a dashboard that no other has.
// It is part of the keys of a stored plan, so it holds no path or line.
func (m *merger) groupName(title string) string {
	name := strconv.Quote(title)
	m.groups[name]++
	if n := m.groups[name]; n > 1 {
		name += "#" + strconv.Itoa(n)
	}
	return name
}

// addOrSkip adds e to the workload, unless there is a reason to skip it.
func (m *merger) addOrSkip(e entry, reason string) {
	if reason == "" {
		m.add(e)
		return
	}
	if e.Name != "" {
		reason += " (" + document.Quote(e.Name) + ")"
	}
	m.exprBytes += len(e.Expr)
	m.Skips = append(m.Skips, promql.Skipped{Name: e.Name, Expr: e.Expr, Source: e.at.String(), Reason: reason})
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
		if e.nameAt != nil {
			*e.nameAt = e.Name
		}
		if e.Kind == promql.PanelQuery && e.Schedule.Interval == 0 {
			e.assumeViewInterval()
		}
		for _, a := range e.assumed {
			a.Subject = e.Name
			m.Assumed = append(m.Assumed, a)
		}
		m.Workload.Queries[i] = e.Query
	}
	return nil
}
