package report

import (
	"fmt"
	"slices"

	"github.com/planselect/planselect/internal/human"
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

// AssumedLines returns a line for each assumption.
func (p *Plan) AssumedLines() []string {
	wordings := map[promql.Statistic]string{
		promql.AssumedInterval:       "an interval of %s",
		promql.AssumedSeries:         "%s series",
		promql.AssumedSampleInterval: "a sample every %s",
		promql.AssumedLabels:         "%s groups to a grouping, and matchers that keep every series,",
	}
	lines := make([]string, len(p.Assumed))
	for i, a := range p.Assumed {
		lines[i] = fmt.Sprintf(wordings[a.Statistic], a.Value) + " for " + human.Names(a.Subjects, 48)
	}
	return lines
}
