package stats

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/promexpr"
	"github.com/planselect/planselect/promql"
)

const (
	// historyMargin is how much further back than any query reads a history is followed.
	historyMargin = time.Hour
	// historyPoints bounds the points at which a history is looked at.
	historyPoints = 10_000
)

// examineRecorded finds the writers and the history of a name that rules record.
// Where that is too much for the server, they stay unknown.
func (m *measurement) examineRecorded(ctx context.Context) error {
	if len(m.recorders) == 0 {
		return nil
	}
	for _, step := range []func(context.Context) error{m.findWriters, m.findHistory} {
		err := step(ctx)
		if errors.Is(err, errRefused) || errors.Is(err, errTimeout) {
			m.warn("asking %s about the rules of %q: %v", m.client.server(), m.name, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (m *measurement) findWriters(ctx context.Context) error {
	loaded, err := m.loadedRules(ctx)
	if err != nil {
		return err
	}
	if loaded[m.name] > len(m.recorders) || m.isSampledTooOften() {
		m.Writers = promql.OtherWriters
		return nil
	}
	strays := 0
	if m.Series > 0 {
		expr, ok := m.strays()
		if !ok {
			return nil
		}
		if strays, err = m.count(ctx, expr); err != nil {
			return err
		}
	}
	m.Writers = promql.OwnRulesOnly
	if strays > 0 {
		m.Writers = promql.OtherWriters
	}
	return nil
}

// isSampledTooOften reports whether some series has more samples than its rules
// can write, as when a scrape writes the very same labels.
func (m *measurement) isSampledTooOften() bool {
	return m.SampleInterval > 0 && !slices.ContainsFunc(m.recorders, func(rule promql.Query) bool {
		return m.SampleInterval > rule.Schedule.Interval*3/4
	})
}

// strays returns an expression for the series of the name that none of its rules
// gives. It reports false if a rule cannot be read.
func (m *measurement) strays() (string, bool) {
	var text strings.Builder
	text.WriteString(m.present(nil))
	for _, rule := range m.recorders {
		expr, err := promexpr.Parse(rule.Expr)
		if err != nil {
			return "", false
		}
		// The line break ends any comment.
		result := "(" + rule.Expr + "\n)"
		if expr.Type() == parser.ValueTypeScalar {
			result = "vector" + result
		}
		static := labelList(slices.Sorted(maps.Keys(rule.Labels)))
		fmt.Fprintf(&text, " unless (%s and ignoring %s %s)", m.present(equalities(rule.Labels)), static, result)
	}
	return text.String(), true
}

// loadedRules counts the server's own recording rules by name. One that is not in
// the files may give no series today, and some tomorrow. A server that does not
// list its rules has none here.
func (s *survey) loadedRules(ctx context.Context) (map[string]int, error) {
	if s.loaded != nil {
		return s.loaded, nil
	}
	s.loaded = map[string]int{}
	r, err := s.client.get(ctx, "rules", url.Values{"type": {"record"}})
	if err != nil {
		return s.loaded, ctx.Err()
	}
	type rule struct{ Name, Type string }
	type group struct{ Rules []rule }
	// A reply of another shape lists no rules either.
	listed, _ := unpack[struct{ Groups []group }](s, r)
	for _, g := range listed.Groups {
		for _, r := range g.Rules {
			if r.Type == "recording" {
				s.loaded[r.Name]++
			}
		}
	}
	return s.loaded, nil
}

// findHistory takes the shortest history among the rules of the name, which
// their labels tell apart.
func (m *measurement) findHistory(ctx context.Context) error {
	if m.Series == 0 {
		return nil
	}
	shortest := m.historyWanted
	asked := map[string]bool{}
	for _, rule := range m.recorders {
		series := selector(m.nameMatchers, equalities(rule.Labels))
		if asked[series] || shortest == 0 {
			continue
		}
		asked[series] = true
		history, err := m.historyOf(ctx, series, shortest)
		if err != nil {
			return err
		}
		shortest = history
	}
	m.History = shortest
	return nil
}

// historyOf returns how far back, up to most, a selector has had series at every step.
func (m *measurement) historyOf(ctx context.Context, series string, most time.Duration) (time.Duration, error) {
	step := max(lookback, (most / historyPoints).Round(time.Minute))
	streams, err := m.matrix(ctx, fmt.Sprintf("count(%s)[%v:%v]", series, model.Duration(most+2*step), model.Duration(step)))
	if err != nil || len(streams) == 0 {
		return 0, err
	}
	// The subquery's steps are multiples of step, so the last is less than one ago.
	since := m.now
	for _, point := range slices.Backward(streams[0].Values) {
		if since.Sub(point.Timestamp) > step {
			break
		}
		since = point.Timestamp
	}
	return min(max(m.now.Sub(since), 0).Truncate(step), most), nil
}
