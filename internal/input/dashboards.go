package input

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/prometheus/common/model"

	"github.com/planselect/planselect/internal/input/dashboard"
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/workloadfile"
	"github.com/planselect/planselect/promql"
)

func (r *reader) readDashboard(v document.Value) error {
	d, err := dashboard.Read(v)
	switch {
	case err != nil:
		return err
	case d.Foreign():
		r.passOver(v.Position(), "a dashboard for other data sources than Prometheus")
	default:
		d.Relative = r.relative
		r.dashboards = append(r.dashboards, d)
	}
	return nil
}

func hasAlertingGroups(v document.Value) bool {
	return slices.ContainsFunc(v.Get("groups").Items(), dashboard.IsAlerting)
}

func (r *reader) readAlertingGroups(v document.Value) error {
	return r.search(v.Get("groups").Items()...)
}

func (r *reader) readAlerting(v document.Value) error {
	d, err := dashboard.ReadAlerting(v)
	if err == nil {
		r.dashboards = append(r.dashboards, d)
	}
	return err
}

// addDashboard adds the requests of one view to the workload.
func (m *merger) addDashboard(ctx context.Context, d *dashboard.Dashboard) error {
	m.note(d.Warnings)
	if err := d.View(ctx, cmp.Or(m.settings.Workload.Defaults.SampleInterval, promql.DefaultSampleInterval)); err != nil {
		return err
	}
	common := entry{Query: promql.Query{Kind: promql.RuleQuery, Schedule: promql.Schedule{Interval: d.Refresh}}}
	if !d.Alerting {
		common = entry{Query: promql.Query{Kind: promql.PanelQuery, Schedule: promql.Schedule{Interval: m.settings.ViewInterval}}, refresh: d.Refresh}
		m.Dashboards = append(m.Dashboards, d)
	}
	common.Group = m.groupName(d.Title())
	for i := range d.Requests {
		r, e := &d.Requests[i], common
		e.at, e.nameAt, e.assumed = r.At, &r.Query, r.Assumed
		e.Name, e.Expr, e.Record, e.Alert = r.Name, r.Planned, r.Record, d.Alerting && r.Record == ""
		e.Schedule.Step, e.Schedule.Span = r.Step, r.Span
		if r.Skip != "" {
			e.Expr = strings.TrimSpace(r.Written.Text())
		}
		m.addOrSkip(e, r.Skip)
		if d.Alerting && r.Skip != "" && !r.OtherLanguage {
			m.Unread = append(m.Unread, m.Skips[len(m.Skips)-1])
		}
	}
	return nil
}

// assumeViewInterval gives an interval to a panel for which no workload states one.
func (e *entry) assumeViewInterval() {
	how := dashboard.AssumedRefresh
	if e.refresh == 0 {
		how = dashboard.AssumedViewInterval
	}
	e.Schedule.Interval = cmp.Or(e.refresh, workloadfile.DefaultViewInterval)
	e.assumed = append(slices.Clip(e.assumed), promql.Assumption{Statistic: how, Value: model.Duration(e.Schedule.Interval).String()})
}
