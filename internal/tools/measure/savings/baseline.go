package savings

import (
	"context"
	"slices"
	"strings"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/promql"
)

// baseline is one evaluation of a rule group or a panel, in milliseconds.
type baseline struct {
	name                string
	predicted, measured float64
}

func (l *lab) measureBaselines(ctx context.Context) ([]baseline, error) {
	paths, err := l.deploy(ctx, l.paths("slo.yml", dashboardFile), "statistics.yaml")
	if err != nil {
		return nil, err
	}
	queries, err := load(ctx, paths)
	if err != nil {
		return nil, err
	}
	if err := l.measure(ctx, queries); err != nil {
		return nil, err
	}
	in, err := input.Load(ctx, paths, nil)
	if err != nil {
		return nil, err
	}
	problem, err := promql.Build(ctx, *in.Workload)
	if err != nil {
		return nil, err
	}
	groups := groupNames(in)
	var all []baseline
	for i, index := range problem.Queries {
		q := queries[index]
		name := "group " + groups[q.Name]
		if !q.isRule() {
			name = "panel " + q.Name[strings.Index(q.Name, "/")+1:]
		}
		at := slices.IndexFunc(all, func(b baseline) bool { return b.name == name })
		if at < 0 {
			at = len(all)
			all = append(all, baseline{name: name})
		}
		// At the default prices, a cost is milliseconds of CPU a second.
		all[at].predicted += problem.Baseline.Queries[i] * q.Schedule.Interval.Seconds()
		all[at].measured += q.milliseconds
	}
	return all, nil
}

// groupNames returns the group of each rule, by the name of its query.
func groupNames(in *input.Input) map[string]string {
	groups := map[string]string{}
	for _, file := range in.RuleFiles {
		for _, g := range file.Groups {
			for _, rule := range g.Rules {
				groups[rule.Query] = g.Name
			}
		}
	}
	return groups
}
