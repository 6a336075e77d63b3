package promql

// Rule names a sharing rule.
type Rule string

// The sharing rules.
const (
	TumblingWindows Rule = "tumbling-windows"
	TwoLevelWindows Rule = "two-level-windows"
	WidenedScan     Rule = "widened-scan"
	LongerScan      Rule = "longer-scan"
	WiderSelection  Rule = "wider-selection"
	RollUp          Rule = "roll-up"
	Ranking         Rule = "ranking"
	Sizes           Rule = "sizes"
)

// Rules returns every sharing rule.
func Rules() []Rule {
	return []Rule{TumblingWindows, TwoLevelWindows, WidenedScan, LongerScan, WiderSelection, RollUp, Ranking, Sizes}
}
