package promql

import (
	"slices"

	"github.com/planselect/planselect/memo"
)

// Rule names a sharing rule.
type Rule string

// The sharing rules.
const (
	TumblingWindows   Rule = "tumbling-windows"
	TwoLevelWindows   Rule = "two-level-windows"
	MultiLevelWindows Rule = "multi-level-windows"
	RetainedSteps     Rule = "retained-steps"
	WidenedScan       Rule = "widened-scan"
	LongerScan        Rule = "longer-scan"
	Ranking           Rule = "ranking"
	RollUp            Rule = "roll-up"
	Sizes             Rule = "sizes"
	WiderSelection    Rule = "wider-selection"
)

// sharingRules both names the rules and runs them: a rule is on exactly if it
// is here and the workload does not disable it. They run in this order, and each
// sees the groups that those before it added.
var sharingRules = []sharingRule{
	{name: TumblingWindows, cuts: tumblingCuts},
	{name: TwoLevelWindows, cuts: twoLevelCuts},
	{name: MultiLevelWindows, cuts: multiLevelCuts},
	{name: RetainedSteps, results: retainSteps},
	{name: WidenedScan, narrow: project},
	{name: LongerScan, scans: lengthenScans},
	{name: Ranking, results: shareRankings},
	{name: RollUp, results: rollUp},
	{name: Sizes, states: joinSizes, sharesSizes: true},
	{name: WiderSelection, results: widenResults, states: widenStates, scans: widenBuffers, narrow: filterScan, widens: true},
}

// sharingRule is what one rule does. It sets the fields that it needs.
type sharingRule struct {
	name Rule
	// results, states and scans each run once, before the groups of that kind
	// get the candidates that need no rule.
	results, states, scans pass
	// cuts adds ways to cover a state's range with windows, on one schedule, to
	// those of earlier rules.
	cuts func(sp *space, earlier []cut, s *state, schedule memo.Schedule) []cut
	// narrow says how to get a scan from one with more series or labels.
	narrow func(sp *space, scan, wider *node) (step, bool)
	// widens lets the other rules read a selection with fewer matchers.
	widens bool
	// sharesSizes lets an estimate read any sketch that is large enough.
	sharesSizes bool
}

// pass looks at the groups so far, and adds producers and derivations.
type pass func(*space)

// Rules returns every sharing rule.
func Rules() []Rule {
	names := make([]Rule, len(sharingRules))
	for i, r := range sharingRules {
		names[i] = r.name
	}
	return names
}

// ruleSet is the rules that are on.
type ruleSet []sharingRule

func rulesExcept(disabled []Rule) ruleSet {
	return slices.DeleteFunc(slices.Clone(sharingRules), func(r sharingRule) bool { return slices.Contains(disabled, r.name) })
}

// run runs one of the passes of each rule that has it.
func (rules ruleSet) run(sp *space, which func(sharingRule) pass) {
	for _, r := range rules {
		if run := which(r); run != nil {
			run(sp)
		}
	}
}

func (rules ruleSet) cuts(sp *space, s *state, schedule memo.Schedule) []cut {
	var cuts []cut
	for _, r := range rules {
		if r.cuts != nil {
			cuts = r.cuts(sp, cuts, s, schedule)
		}
	}
	return cuts
}

func (rules ruleSet) narrow(sp *space, scan, wider *node) (step, bool) {
	for _, r := range rules {
		if r.narrow == nil {
			continue
		}
		if s, ok := r.narrow(sp, scan, wider); ok {
			return s, true
		}
	}
	return step{}, false
}

func (rules ruleSet) widens() bool {
	return slices.ContainsFunc(rules, func(r sharingRule) bool { return r.widens })
}

func (rules ruleSet) sharesSizes() bool {
	return slices.ContainsFunc(rules, func(r sharingRule) bool { return r.sharesSizes })
}
