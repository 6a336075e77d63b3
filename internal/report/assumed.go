package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/planselect/planselect/internal/input/dashboard"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/promql"
)

// Assumption is a default that stood in for what no file said.
type Assumption struct {
	Statistic promql.Statistic `json:"statistic"`
	Value     string           `json:"value"`
	// Subjects are metrics or queries, as the statistic has it.
	Subjects []string `json:"subjects"`
}

// assumptionWording says how to put one statistic into words.
type assumptionWording struct {
	statistic promql.Statistic
	// format words a value, and several names a number of unlike values.
	format, several string
	ofMetrics       bool
}

// assumptionWordings starts with what moves costs the most.
var assumptionWordings = []assumptionWording{
	{promql.AssumedSeries, "%s series", "numbers of series", true},
	{promql.AssumedSampleInterval, "a sample every %s", "sample intervals", true},
	{promql.AssumedLabels, "%s groups to a grouping, and matchers that keep every series,", "numbers of groups", true},
	{promql.AssumedBuckets, "%s buckets to a native histogram", "numbers of buckets", true},
	{promql.AssumedInterval, "an interval of %s", "intervals", false},
	{dashboard.AssumedRefresh, "one viewer, with a refresh every %s,", "refresh intervals of one viewer", false},
	{dashboard.AssumedViewInterval, "a view every %s", "intervals between views", false},
	{dashboard.AssumedRepeats, "one copy of what repeats by %s", "repeats counted once", false},
	{dashboard.AssumedTimeRange, "a time range of %s", "time ranges", false},
	{dashboard.AssumedPoints, "a panel %s pixels wide", "widths of a panel", false},
	{dashboard.AssumedVariable, "the value %s", "values of variables", false},
}

// wordingOf returns a statistic's wording and its rank. One that has no wording
// is still shown, last, by its own name.
func wordingOf(s promql.Statistic) (assumptionWording, int) {
	i := slices.IndexFunc(assumptionWordings, func(w assumptionWording) bool { return w.statistic == s })
	if i < 0 {
		return assumptionWording{s, string(s) + " %s", "values of " + string(s), false}, len(assumptionWordings)
	}
	return assumptionWordings[i], i
}

// groupAssumptions gathers the subjects of each statistic and value.
func groupAssumptions(all []promql.Assumption) []Assumption {
	grouped := []Assumption{}
	index := map[promql.Assumption]int{}
	for _, a := range all {
		key := promql.Assumption{Statistic: a.Statistic, Value: a.Value}
		if _, ok := index[key]; !ok {
			index[key] = len(grouped)
			grouped = append(grouped, Assumption{Statistic: a.Statistic, Value: a.Value})
		}
		group := &grouped[index[key]]
		group.Subjects = append(group.Subjects, a.Subject)
	}
	slices.SortStableFunc(grouped, func(a, b Assumption) int {
		_, rankA := wordingOf(a.Statistic)
		_, rankB := wordingOf(b.Statistic)
		return cmp.Or(cmp.Compare(rankA, rankB), cmp.Compare(a.Statistic, b.Statistic))
	})
	return grouped
}

func (w assumptionWording) count(subjects int) string {
	if w.ofMetrics {
		return human.Count(subjects, "metric", "metrics")
	}
	return human.Count(subjects, "query", "queries")
}

// Counted returns text such as "1000 series for 12 metrics".
func (a Assumption) Counted() string {
	w, _ := wordingOf(a.Statistic)
	return fmt.Sprintf(w.format, a.Value) + " for " + w.count(len(a.Subjects))
}

// assumedLines returns a line for each statistic. It counts values and subjects
// that are too many to name.
func (p *Plan) assumedLines() []string {
	var lines []string
	for rest := p.Assumed; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Statistic == rest[0].Statistic {
			n++
		}
		lines, rest = append(lines, assumedLine(rest[:n])), rest[n:]
	}
	return lines
}

func assumedLine(values []Assumption) string {
	const mostNamed = 3
	first := values[0]
	w, _ := wordingOf(first.Statistic)
	switch {
	case len(values) > 1:
		subjects := map[string]bool{}
		for _, a := range values {
			for _, subject := range a.Subjects {
				subjects[subject] = true
			}
		}
		return fmt.Sprintf("%s %s, such as %s, for %s", whole(len(values)), w.several, human.Clip(first.Value, 48), w.count(len(subjects)))
	case len(first.Subjects) > mostNamed:
		return first.Counted()
	default:
		return fmt.Sprintf(w.format, first.Value) + " for " + human.Names(first.Subjects, 48)
	}
}
