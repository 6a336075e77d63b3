package recording

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/recording/term"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/promql"
)

// check is one condition that the files and the statistics must show to hold
// before a read is made. docs/rules.md explains each under its name.
type check struct {
	name string
	// object returns why a read is not shown to be safe, or the zero value.
	object func(*round, *read) doubt
}

// doubt says why a check does not pass.
type doubt struct {
	why string
	// measurable is set if statistics could settle it.
	measurable bool
}

func because(format string, args ...any) doubt { return doubt{why: fmt.Sprintf(format, args...)} }

func unmeasured(format string, args ...any) doubt {
	return doubt{why: fmt.Sprintf(format, args...), measurable: true}
}

// objection is a check that a read does not pass.
type objection struct {
	check string
	doubt
}

// The checks that also judge a whole choice, in [round.choose].
const (
	seriesCheck    = "series"
	worstCaseCheck = "worst-case"
	groupSizeCheck = "group-size"
)

// checks is every condition on a read, beyond its giving the site's value.
var checks = []check{
	{"ruler", checkRuler},
	{"group-keys", checkGroupKeys},
	{"selectors", checkSelectors},
	{"other-writers", checkOtherWriters},
	{"added-labels", checkAddedLabels},
	{"failure", checkFailure},
	{"absence", checkAbsence},
	{"rounding", checkRounding},
	{"histograms", checkHistograms},
	{"interval", checkInterval},
	{"delayed-operand", checkDelayedOperand},
	{"brittle", checkBrittle},
	{"sampling", checkSampling},
	{"history", checkHistory},
	{"panel", checkPanel},
	{seriesCheck, checkSeries},
	{worstCaseCheck, checkWorstCase},
	{groupSizeCheck, checkGroupSize},
}

func (r *round) objectionsTo(x *read) []objection {
	var found []objection
	for _, c := range checks {
		if d := c.object(r, x); d.why != "" {
			found = append(found, objection{c.name, d})
		}
	}
	return found
}

// involved returns the groups of a read's producer and of its reader.
func (r *round) involved(x *read) []*group {
	if x.kind == charted {
		return []*group{r.groups[x.from.at.group]}
	}
	return []*group{r.groups[x.from.at.group], r.groups[x.site.in.at.group]}
}

func checkRuler(r *round, x *read) doubt {
	if r.vmalert != "" {
		return because("%s is for vmalert, which writes a rule's result too late for the next rule, and may load the other files too", r.vmalert)
	}
	for _, g := range r.involved(x) {
		if !showsResultsAtOnce(g) {
			return because("%s is for %s, which need not show a rule's result to the next rule at once", g.file.Path, g.source.Ruler)
		}
	}
	return doubt{}
}

func showsResultsAtOnce(g *group) bool {
	return g.source.Ruler == rulefile.Prometheus || g.source.Ruler == rulefile.Mimir
}

func checkGroupKeys(r *round, x *read) doubt {
	for _, g := range r.involved(x) {
		if g.oddity != "" {
			return because("the group %s %s", document.Quote(g.name), g.oddity)
		}
	}
	return doubt{}
}

func checkSelectors(_ *round, x *read) doubt {
	for _, p := range x.producers() {
		if p.watcher != "" {
			return because("%s could match a new series", p.watcher)
		}
	}
	return doubt{}
}

func checkOtherWriters(r *round, x *read) doubt {
	// A rule that an operator confines to its namespace shows less than a panel did.
	name := x.from.name
	needsProof := x.kind == charted && !x.from.fresh
	switch {
	case r.ownsName(name) && (!needsProof || r.workload.Metrics[name].Writers == promql.OwnRulesOnly):
		return doubt{}
	case r.outside.recorded[name] || r.workload.Metrics[name].Writers == promql.OtherWriters:
		return because("something else writes %s too, or its ruler adds labels", name)
	default:
		return unmeasured("a scrape or another file could write %s too", name)
	}
}

func checkAddedLabels(_ *round, x *read) doubt {
	if x.site.Closed() || x.site.place.Blind {
		return doubt{}
	}
	return because("%s does not list its labels, so one that the ruler adds would show", brief(x.site.Term))
}

// checkFailure keeps a failure where it is. A rule that fails keeps its alerts,
// while one that reads a failed rule would resolve them.
func checkFailure(_ *round, x *read) doubt {
	if risk := x.from.root.Risk(); risk != nil {
		return because("%s can fail on some data, or needs the names of series", brief(risk))
	}
	return doubt{}
}

func checkAbsence(_ *round, x *read) doubt {
	if x.kind == staged || !x.site.place.Has(term.Missed) {
		return doubt{}
	}
	return because("if %s were not recorded in time, its absence would give a result", brief(x.site.Term))
}

func checkRounding(_ *round, x *read) doubt {
	switch {
	case x.kind == staged:
	case x.site.place.Ordered:
		return because("the order of the series of %s breaks ties or rounds a sum that is compared", brief(x.site.Term))
	case x.subtotals && x.site.place.Has(term.Compared):
		return because("%s is compared or subtracted, and adding up subtotals can change its last bit", brief(x.site.Term))
	}
	return doubt{}
}

// checkHistograms keeps native histograms out of sums of sums. A group that mixes
// them with floats vanishes, and a part of it need not.
func checkHistograms(r *round, x *read) doubt {
	if !x.subtotals && (x.stage == nil || x.stage.subquery) {
		return doubt{}
	}
	for source := range x.site.Sources() {
		name := source.Normal.Selector.Subject()
		classic := strings.Contains(name, "_bucket") || x.site.Closed() && x.site.Labels.Has(model.BucketLabel)
		switch {
		case x.site.place.Has(term.AsHistogram) && !classic || r.estimate.Of(source.Normal).Histograms():
			return because("%s holds native histograms", name)
		case len(r.bound.counts(source.Normal)) == 0 && !effect.IsAdded(name):
			return unmeasured("%s could hold native histograms", name)
		}
	}
	return doubt{}
}

func checkInterval(r *round, x *read) doubt {
	groups := r.involved(x)
	switch {
	case x.kind == exact:
		return doubt{}
	case x.stage != nil && x.stage.subquery && (x.stage.stated || r.workload.Defaults.Interval > 0):
		// The step of the subquery is all that counts.
		return doubt{}
	case x.stage != nil && x.stage.subquery:
		return because("the step of %s is the server's interval: add prometheus.yml to the PATHs", brief(x.site.Term))
	}
	for _, g := range groups {
		if !g.timed {
			return because("the group %s states no interval: add prometheus.yml to the PATHs", document.Quote(g.name))
		}
	}
	return doubt{}
}

func checkDelayedOperand(r *round, x *read) doubt {
	var forbidden term.Use
	switch {
	case x.kind == acrossGroups, x.kind == charted:
		forbidden = term.Paired
	case x.kind == slowed, x.stage != nil && x.stage.subquery:
		// A long window moves too little in one interval to part from a condition beside it.
		forbidden = term.Combined
	case x.stage != nil && r.meetsFresherValue(x.stage):
		forbidden = term.Combined
	}
	if x.site.place.Has(forbidden) {
		return because("an old value of %s would meet a fresh one", brief(x.site.Term))
	}
	return doubt{}
}

func checkBrittle(_ *round, x *read) doubt {
	// A rule that is found by its name may have been staged since it was added.
	approximate := x.stage != nil || x.from.label.Kind == effect.Approximate
	counts := x.stage != nil && x.stage.counts
	if place := x.site.place; approximate && place.Has(term.Magnified) || counts && place.Has(term.Compared) {
		return because("a small error in %s could change a result wholly", brief(x.site.Term))
	}
	return doubt{}
}

func checkSampling(r *round, x *read) doubt {
	if x.stage == nil || x.stage.subquery {
		return doubt{}
	}
	name := x.from.view.Source.Metric()
	if m := r.workload.Metrics[name]; m.SparsestInterval == 0 || m.Partial {
		return unmeasured("a series of %s could be sampled too seldom for a short window", name)
	}
	return doubt{}
}

// checkHistory makes the second step of a warm-up use what the first one warmed.
func checkHistory(r *round, x *read) doubt {
	if x.kind == exact || x.kind == charted || r.WarmUp {
		return doubt{}
	}
	for _, p := range x.producers() {
		m := r.workload.Metrics[p.name]
		switch {
		case p.fresh && len(r.warming) > 0:
			return because("a new rule would have no history, and %s is warming up: switch to it first, or pass --warm-up", r.warming[0])
		case p.fresh || x.stage == nil:
		case m.Absent || m.History > 0 && m.History < x.stage.window:
			return because("%s has %s of history, and needs %s", p.name, model.Duration(m.History), model.Duration(x.stage.window))
		}
	}
	return doubt{}
}

// longestWarmUp is the longest time range that a new rule is added for.
const longestWarmUp = 400 * 24 * time.Hour

func checkPanel(r *round, x *read) doubt {
	p := x.site.in.panel
	if p == nil {
		return doubt{}
	}
	switch m := r.workload.Metrics[x.from.name]; {
	case slices.ContainsFunc(p.requests, func(sent request) bool { return sent.Filtered }):
		return because("a viewer of %s can filter by labels that a recorded series lacks", p.name())
	case !x.site.Trails() || x.Span.ReadsRequest():
		return because("%s depends on the time range or the step of %s, or on later samples", brief(x.site.Term), p.name())
	case x.site.IsSorted() && slices.ContainsFunc(p.requests, func(sent request) bool { return sent.Step == 0 }):
		return because("%s shows the order of %s, which recorded series lack", p.name(), brief(x.site.Term))
	case p.reach() > longestWarmUp:
		return because("%s shows fixed dates, or more than a year", p.name())
	case x.from.fresh && !r.WarmUp:
		return because("no rule has the history that %s shows: --warm-up adds one", p.name())
	case x.from.fresh, m.History >= p.reach() && m.History > 0 && !m.Partial:
		return doubt{}
	case m.Writers == promql.UnknownWriters:
		return unmeasured("the history of %s is not known", x.from.name)
	default:
		return because("%s has %s of history, and %s shows %s", x.from.name, model.Duration(m.History), p.name(), model.Duration(p.reach()))
	}
}

func checkSeries(r *round, x *read) doubt {
	if !x.from.proposed {
		return doubt{}
	}
	switch size := r.bound.of(x.from.root.Normal).series; {
	case size.high <= r.room:
		return doubt{}
	case math.IsInf(size.high, 1):
		return unmeasured("%s could have any number of series", brief(x.from.root.Term))
	default:
		d := because("%s could have %s series, over --max-new-series", brief(x.from.root.Term), human.Cost(size.high))
		d.measurable = r.estimate.Of(x.from.root.Normal).Series <= r.room
		return d
	}
}

// checkWorstCase judges a read by itself. Those that share their producer's
// selection are judged with it, by [round.vetoLosers]. A rule for panels has no
// worst case that saves: nobody need look at them.
func checkWorstCase(r *round, x *read) doubt {
	if x.kind == charted || x.from.proposed && x.multiple > 0 || r.leastGain(x) >= 0 {
		return doubt{}
	}
	return r.mayLose(x.site.Term)
}

func (r *round) mayLose(t *term.Term) doubt {
	d := because("to record %s could read more samples than it saves", brief(t))
	size := r.bound.of(t.Normal)
	d.measurable = size.samples.low < size.samples.high || math.IsInf(size.series.high, 1)
	return d
}

func checkGroupSize(r *round, x *read) doubt {
	if g := r.groups[x.from.at.group]; x.from.proposed && r.roomIn(g) < len(x.producers()) {
		return groupIsFull(g)
	}
	return doubt{}
}

func groupIsFull(g *group) doubt {
	return because("the group %s would have more rules than --max-group-rules", document.Quote(g.name))
}

// mimirGroupRules is the default of Mimir's ruler_max_rules_per_rule_group.
const mimirGroupRules = 20

// roomIn returns how many rules a group may gain.
func (r *round) roomIn(g *group) int {
	switch {
	case r.MaxGroupRules > 0:
		return r.MaxGroupRules - len(g.rules)
	case g.source.Ruler == rulefile.Mimir:
		return mimirGroupRules - len(g.rules)
	default:
		return math.MaxInt
	}
}

func brief(t *term.Term) string { return human.Clip(t.Normal.Brief(), 80) }
