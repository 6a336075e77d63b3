package report

import (
	"fmt"
	"slices"

	"github.com/planselect/planselect/internal/report/human"
	"github.com/planselect/planselect/promql"
)

// Assumption is a default that stood in for what no file said.
type Assumption struct {
	Statistic promql.Statistic `json:"statistic"`
	Value     string           `json:"value"`
	// Subjects are queries for an interval, and metrics otherwise.
	Subjects []string `json:"subjects"`
}

func groupAssumptions(all []promql.Assumption) []Assumption {
	grouped := []Assumption{}
	for _, a := range all {
		i := slices.IndexFunc(grouped, func(g Assumption) bool { return g.Statistic == a.Statistic && g.Value == a.Value })
		if i < 0 {
			i, grouped = len(grouped), append(grouped, Assumption{Statistic: a.Statistic, Value: a.Value})
		}
		grouped[i].Subjects = append(grouped[i].Subjects, a.Subject)
	}
	return grouped
}

// assumptionWordings starts with what moves costs the most.
var assumptionWordings = []struct {
	statistic        promql.Statistic
	format, subjects string
}{
	{promql.AssumedSeries, "%s series", "metrics"},
	{promql.AssumedSampleInterval, "a sample every %s", "metrics"},
	{promql.AssumedLabels, "%s groups to a grouping, and matchers that keep every series,", "metrics"},
	{promql.AssumedInterval, "an interval of %s", "queries"},
}

// AssumedLines returns a line for each assumption. It counts subjects that are
// too many to name.
func (p *Plan) AssumedLines() []string {
	const mostNamed = 3
	var lines []string
	for _, wording := range assumptionWordings {
		for _, a := range p.Assumed {
			if a.Statistic != wording.statistic {
				continue
			}
			subjects := whole(len(a.Subjects)) + " " + wording.subjects
			if len(a.Subjects) <= mostNamed {
				subjects = human.Names(a.Subjects, 48)
			}
			lines = append(lines, fmt.Sprintf(wording.format, a.Value)+" for "+subjects)
		}
	}
	return lines
}
