package recording

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/report/human"
	"github.com/planselect/planselect/promql"
)

const (
	warnOfFailure = "After a failed evaluation of a rule, or a restart, its readers can see its old values for up to the lookback " +
		"(5m by default). The server must show each rule's result to the next rule at once, as Prometheus does."
	warnOfDelay = "Delayed rules read what another group last recorded, up to that group's interval ago, and nothing before its first " +
		"evaluation. All of these files must be loaded by one server."
	warnOfStaging = "Approximate rules, and whatever reads them, see a change about 2.5 minutes late. In a trial, a 1d error ratio " +
		"staged on 5m rates read 45 times fewer samples and matched within 0.1% on healthy data, but read 33% low 2.5 minutes into an outage."
)

func (r *Report) warnings(before *book, wait time.Duration, found findings, o Options) []string {
	warnings := []string{}
	add := func(applies bool, format string, args ...any) {
		if applies {
			warnings = append(warnings, fmt.Sprintf(format, args...))
		}
	}
	has := func(e Effect) bool {
		return slices.ContainsFunc(r.Changes, func(c Change) bool { return c.Effect == e })
	}
	add(len(r.Changes) > 0, "%s", warnOfFailure)
	add(has(Delayed) || has(Approximate) && o.AcrossGroups, "%s", warnOfDelay)
	add(has(Approximate), "%s", warnOfStaging)
	add(has(Approximate) && !o.WarmUp, "The added rules must have run for up to %s before their readers switch. Until then a staged window "+
		"covers only the time since they started, so deploy the output of --warm-up first.", human.Duration(wait.Seconds()))
	add(o.WarmUp && len(r.Changes) > 0, "Only the new rules were written. To switch their readers once they have run for %s, "+
		"repeat the command without --warm-up.", human.Duration(wait.Seconds()))
	for _, selector := range found.watchers {
		add(true, "Some rules were not added, because the selector %s could match their series.", human.Clip(selector, 100))
	}
	for _, why := range found.unproved {
		add(true, "The choice is not proved the cheapest: %s.", why)
	}
	assumed := len(before.estimate.assumed)
	add(assumed > 0, "With no statistics for %s, the figures assume %d series a selector and %d groups an aggregation. "+
		"Add the output of planselect stats to the PATHs for real ones.",
		human.Count(assumed, "metric", "metrics"), cmp.Or(before.workload.Defaults.Series, promql.DefaultSeries), promql.DefaultGroups)
	return warnings
}
