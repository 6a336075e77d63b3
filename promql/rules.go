package promql

import (
	"slices"
	"time"
)

// Rule names a sharing rule.
type Rule string

// The sharing rules.
const (
	TumblingWindows Rule = "tumbling-windows"
	TwoLevelWindows Rule = "two-level-windows"
	WidenedScan     Rule = "widened-scan"
	LongerScan      Rule = "longer-scan"
	Ranking         Rule = "ranking"
	RollUp          Rule = "roll-up"
	Sizes           Rule = "sizes"
	WiderSelection  Rule = "wider-selection"
)

// sharingRules both names the rules and runs them: a rule is on exactly if it
// is here and the workload does not disable it. They run in this order, and each
// sees the groups that those before it added.
var sharingRules = []sharingRule{
	{name: TumblingWindows, cuts: tumblingCuts},
	{name: TwoLevelWindows, cuts: twoLevelCuts},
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
	// cuts adds ways to cover a state's range with windows to those of earlier
	// rules. Windows of the exact width make it up at every evaluation.
	cuts func(earlier []cut, s *state, exact time.Duration) []cut
	// narrow says how to get a scan from one with more series or labels.
	narrow func(scan, wider *node) (step, bool)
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

func (rules ruleSet) cuts(s *state, exact time.Duration) []cut {
	var cuts []cut
	for _, r := range rules {
		if r.cuts != nil {
			cuts = r.cuts(cuts, s, exact)
		}
	}
	return cuts
}

func (rules ruleSet) narrow(scan, wider *node) (step, bool) {
	for _, r := range rules {
		if r.narrow == nil {
			continue
		}
		if s, ok := r.narrow(scan, wider); ok {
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
