package stats

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/common/model"

	"github.com/planselect/planselect/internal/input/workloadfile"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/promql"
)

const (
	// lookback is how long a series counts as present after its last sample.
	lookback = 5 * time.Minute
	// absentAfter is how long a metric must have had no sample to be absent, at least.
	absentAfter = 2 * 24 * time.Hour
	// maxWidening is how many times more series than its readers a selector may
	// have and still be counted over a long window. To record a wider one cannot pay.
	maxWidening = 4
)

// measurement is the survey of one metric. After an error it holds what it had measured.
type measurement struct {
	*survey
	*need
	promql.Metric
	name string
	// presence is the window in which every live series has a sample, if the
	// lookback is too short for that.
	presence time.Duration
	// instants holds what each selector matches now, and groups its groupings.
	instants map[string]int
	groups   map[[2]string]int
	// churns is set if some window holds series that are gone.
	churns bool
}

func (m *measurement) measure(ctx context.Context) error {
	m.instants, m.groups = map[string]int{}, map[[2]string]int{}
	if !m.named {
		// All that a pattern matches can be the whole database.
		return m.countSelections(ctx)
	}
	found, err := m.find(ctx)
	if err != nil {
		return err
	}
	if !found {
		m.Absent = len(m.recorders) == 0
		return m.examineRecorded(ctx)
	}
	for _, step := range []func(context.Context) error{m.examineSampling, m.countSeries, m.countSelections, m.countLabels, m.examineRecorded} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// all selects every series of the metric.
func (m *measurement) all() string { return selector(m.nameMatchers) }

// present returns an expression with a row for each live series that the matchers select.
func (m *measurement) present(matchers normal.Selector) string {
	if m.presence > 0 {
		return samplesIn(selector(m.nameMatchers, matchers), m.presence)
	}
	return selector(m.nameMatchers, matchers)
}

// find looks for series, ever further back: a metric may be sampled seldom, or
// exist only while something fails.
func (m *measurement) find(ctx context.Context) (found bool, err error) {
	for _, m.presence = range []time.Duration{0, time.Hour, max(absentAfter, m.longestReach())} {
		if m.Series, err = m.count(ctx, m.present(nil)); err != nil || m.Series > 0 {
			return m.Series > 0, err
		}
	}
	return false, nil
}

// countSeries counts again if the first count can have missed sparse series.
func (m *measurement) countSeries(ctx context.Context) error {
	if m.presence > 0 || m.SparsestInterval < lookback {
		return nil
	}
	m.presence = m.SparsestInterval + lookback
	series, err := m.count(ctx, m.present(nil))
	m.Series = max(m.Series, series)
	return err
}

func (m *measurement) countLabels(ctx context.Context) error {
	if m.allLabels {
		names, err := m.index(ctx, "labels", m.all(), max(m.presence, lookback))
		if err != nil {
			return err
		}
		m.useLabels(names)
	}
	for _, label := range slices.Sorted(maps.Keys(m.labels)) {
		// Series without the label make one group, as they do in a query.
		values, err := m.countLiveGroups(ctx, nil, by(label))
		if err != nil {
			return err
		}
		if m.churns && model.LegacyValidation.IsValidLabelName(label) {
			past, err := m.index(ctx, "label/"+url.PathEscape(label)+"/values", m.all(), m.longestReach())
			if err != nil {
				return err
			}
			values = max(values, len(past))
		}
		if m.Labels == nil {
			m.Labels = map[string]int{}
		}
		m.Labels[label] = max(values, 1)
	}
	return nil
}

// countSelections goes from short windows to long ones. Once a window is too
// much for the server, it asks about no longer one.
func (m *measurement) countSelections(ctx context.Context) error {
	questions, complete := questionsAbout(m.uses)
	if !complete {
		m.warn("%q has more than %d selectors and windows, and only that many were counted", m.name, maxSelections)
	}
	tooLong := time.Duration(math.MaxInt64)
	for _, q := range questions {
		if q.window > shortWindow && m.isTooWide(q) {
			continue
		}
		subject := fmt.Sprintf("%v[%v]", slices.Concat(m.nameMatchers, q.matchers), model.Duration(q.window))
		if q.window >= tooLong {
			m.Unmeasured = append(m.Unmeasured, subject)
			continue
		}
		selection, err := m.answer(ctx, q)
		tooMuch := errors.Is(err, errRefused) || errors.Is(err, errTimeout)
		switch {
		case err == nil:
			m.Selections = append(m.Selections, selection)
		case q.window == 0 || !tooMuch:
			return err
		default:
			m.warn("asking %s about %s: %v", m.client.server(), subject, err)
			m.Unmeasured = append(m.Unmeasured, subject)
			tooLong = q.window
		}
	}
	return nil
}

func (m *measurement) isTooWide(q question) bool {
	read := 0
	for _, narrow := range q.serves {
		read += m.instants[selector(narrow)]
	}
	return len(q.serves) > 0 && m.instants[selector(q.matchers)] > maxWidening*max(read, 1)
}

func (m *measurement) answer(ctx context.Context, q question) (promql.Selection, error) {
	s := promql.Selection{Matchers: append(promql.Selector(nil), q.matchers...), Window: q.window}
	key := selector(q.matchers)
	inWindow := samplesIn(selector(m.nameMatchers, q.matchers), q.window)
	var err error
	switch {
	case q.window > 0:
		s.Series, s.Samples, err = m.countSamples(ctx, inWindow)
	case m.named && len(q.matchers) == 0:
		s.Series, s.Samples = m.Series, m.Series
	default:
		s.Series, err = m.count(ctx, m.present(q.matchers))
		s.Samples = s.Series
	}
	if err != nil {
		return s, err
	}
	if q.window == 0 {
		m.instants[key] = s.Series
	}
	m.churns = m.churns || s.Series > m.instants[key]

	for _, g := range q.groupings {
		groups := min(s.Series, 1)
		switch {
		case s.Series <= 1 || !g.Without && len(g.Labels) == 0:
		case s.Series == m.instants[key]:
			// The window holds the live series and no others, so it need not be read again.
			groups, err = m.countLiveGroups(ctx, q.matchers, g)
		default:
			groups, err = m.count(ctx, grouped(g, inWindow))
		}
		if err != nil {
			return s, err
		}
		s.Groups = append(s.Groups, promql.GroupCount{Grouping: promql.Grouping(g), Series: groups})
	}
	return s, nil
}

func (m *measurement) countLiveGroups(ctx context.Context, matchers normal.Selector, g normal.Grouping) (int, error) {
	key := [2]string{selector(matchers), grouped(g, "")}
	if groups, known := m.groups[key]; known {
		return groups, nil
	}
	groups, err := m.count(ctx, grouped(g, m.present(matchers)))
	if err == nil {
		m.groups[key] = groups
	}
	return groups, err
}

func grouped(g normal.Grouping, expr string) string {
	clause := "by "
	if g.Without {
		clause = "without "
	}
	return "count " + clause + labelList(g.Labels) + " (" + expr + ")"
}

// countSamples reads a window once for both figures: the server tells how many
// series have each number of samples.
func (m *measurement) countSamples(ctx context.Context, perSeries string) (series, samples int, err error) {
	classes, err := m.vector(ctx, `count_values("samples", `+perSeries+`)`)
	if err != nil {
		return 0, 0, err
	}
	var allSeries, allSamples float64
	for _, class := range classes {
		each, err := strconv.ParseFloat(string(class.Metric["samples"]), 64)
		if isCount := each >= 0; err != nil || !isCount {
			return 0, 0, errNotTheAPI
		}
		allSeries += float64(class.Value)
		allSamples += float64(class.Value) * each
	}
	series, err = asCount(allSeries)
	return series, roundSamples(min(allSamples, workloadfile.MaxSamples)), err
}

// roundSamples keeps three digits, so that a committed file changes less from run to run.
func roundSamples(n float64) int {
	if !(n > 0) {
		return 0
	}
	unit := math.Pow(10, max(math.Floor(math.Log10(n))-2, 0))
	return int(math.Round(n/unit) * unit)
}
