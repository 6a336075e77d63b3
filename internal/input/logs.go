package input

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/querylog"
	"github.com/planselect/planselect/internal/prom/promexpr"
	"github.com/planselect/planselect/promql"
)

// addLogs adds the queries of the logs to the workload. One that is also a rule or
// a panel of the other files counts once, and a panel gets its schedule.
func (m *merger) addLogs(ctx context.Context, logs []*querylog.Log) error {
	if len(logs) == 0 {
		return nil
	}
	log := querylog.Join(logs)
	m.skipLines(log.Unreadable, "this line of the query log is no whole entry")
	m.skipLines(log.Rare, "this logged query is too rare to be among those that are kept")

	known, added := m.indexSent(), 0
	var parsed promexpr.Budget
	for _, q := range log.Queries() {
		if err := cmp.Or(context.Cause(ctx), parsed.Spend(q.Expr)); err != nil {
			return q.At.Errorf("%w", err)
		}
		isRule := q.Group != querylog.RuleGroup{}
		id := sent{normalize(q.Expr), isRule, q.Schedule.Span > 0}
		if senders := known[id]; len(senders) > 0 {
			if !isRule {
				m.giveSchedule(senders, q.Schedule)
				delete(known, id) // The same expression at another step is another query.
			}
			continue
		}
		added++
		e := entry{at: q.At, Query: promql.Query{Name: "logged-" + strconv.Itoa(added), Kind: promql.LoggedQuery, Expr: q.Expr, Schedule: q.Schedule}}
		if isRule {
			e.Group = q.Group.File + " " + q.Group.Name
		}
		m.add(e)
		if err := m.checkQueries(q.At.Path); err != nil {
			return err
		}
	}
	return nil
}

func (m *merger) skipLines(loss querylog.Loss, reason string) {
	if loss.Lines > 0 {
		m.Skips = append(m.Skips, promql.Skipped{Source: loss.At.String(), Reason: fmt.Sprintf("%s (lines like it: %d)", reason, loss.Lines)})
	}
}

// sent is a query as a log shows it.
type sent struct {
	expr            string
	isRule, isRange bool
}

// indexSent returns the indexes of the rules and panels by what they send.
func (m *merger) indexSent() map[sent][]int {
	index := map[sent][]int{}
	for i, e := range m.entries {
		if e.Kind != promql.PlainQuery {
			id := sent{normalize(e.Expr), e.isRulersOwn, e.Schedule.Span > 0}
			index[id] = append(index[id], i)
		}
	}
	return index
}

// normalize gives one text to the spellings of an expression, such as [60s] and [1m0s].
func normalize(text string) string {
	expr, err := promexpr.Parse(text)
	if err != nil {
		return text
	}
	return expr.String()
}

// giveSchedule divides the logged requests evenly among the panels that send them.
func (m *merger) giveSchedule(senders []int, logged promql.Schedule) {
	n := time.Duration(len(senders))
	logged.Interval = n * min(logged.Interval, document.MaxDuration.Truncate(n*time.Millisecond)/n)
	for _, i := range senders {
		if e := &m.entries[i]; e.Kind == promql.PanelQuery {
			e.Schedule, e.assumed = logged, nil
		}
	}
}
