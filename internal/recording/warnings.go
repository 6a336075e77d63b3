package recording

import (
	"fmt"
	"slices"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/prom/estimate"
	"github.com/planselect/planselect/internal/text/human"
)

const (
	warnOfDelay = "Delayed rules read what another group last recorded, and nothing before its first evaluation. " +
		"All of these files must be loaded by one server."
	warnOfStaging = "Approximate rules see a change about half their stated lateness late, so they read low early in an incident. " +
		"planselect verify --against measures how late each alert fires."
)

func (r *Report) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

func (r *Report) addWarnings(before, written *book, o Options) {
	has := func(kind effect.Kind) bool {
		return slices.ContainsFunc(r.Changes, func(c Change) bool { return effect.Of(c.New).Kind == kind })
	}
	if has(effect.Delayed) {
		r.warn("%s", warnOfDelay)
	}
	if has(effect.Approximate) {
		r.warn("%s", warnOfStaging)
	}
	if len(r.Panels) > 0 {
		r.warn("A changed panel shows nothing from before its rule's history, if a viewer picks a longer time range than the saved one.")
	}
	if wait := r.longestWarmUp(); wait > 0 && !o.WarmUp {
		r.warn("The new rules must have run for up to %s before their readers are right. Deploy the output of --warm-up first, "+
			"and run this command on that.", human.Duration(wait))
	}
	for _, g := range written.groups {
		if own := len(g.source.Rules); o.MaxGroupRules == 0 && !g.added && own <= mimirGroupRules && len(g.rules) > mimirGroupRules {
			r.warn("The group %s grows from %d rules to %d. Mimir refuses more than %d by default: if it loads this file, pass --max-group-rules.",
				document.Quote(g.name), own, len(g.rules), mimirGroupRules)
		}
	}
	r.warnOfStatistics(before)
}

func (r *Report) warnOfStatistics(b *book) {
	var absent []string
	for _, rule := range b.rules() {
		if rule.term == nil {
			continue
		}
		for source := range rule.term.Sources() {
			if name := source.Metric(); b.workload.Metrics[name].Absent && len(b.recorders[name]) == 0 {
				absent = append(absent, name+" (read by "+rule.name()+")")
			}
		}
	}
	if len(absent) > 0 {
		r.warn("The server has no series of %s. An alert that needs them cannot fire.", human.Names(union(absent, nil), 300))
	}
	var assumed []string
	for _, a := range b.estimate.Assumed() {
		if a.Statistic == estimate.Series {
			assumed = append(assumed, a.Metric)
		}
	}
	if len(assumed) > 0 {
		r.warn("With no statistics for %s, the figures assume %s series a selector and %d groups an aggregation.",
			human.Names(assumed, 80), human.Cost(b.statistics.DefaultSeries), estimate.UnknownGroups)
	}
}

func (r *Report) longestWarmUp() (seconds float64) {
	for _, added := range r.NewRules {
		seconds = max(seconds, added.WarmUpSeconds)
	}
	return seconds
}

func (r *Report) addUnproved(reasons []string) {
	for _, why := range reasons {
		r.Status = "feasible"
		r.warn("The choice is not proved the cheapest: %s.", why)
	}
}
