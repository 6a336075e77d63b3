package promql

import (
	"slices"

	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/memo"
)

// addResults gives each result group the candidates that need no sharing rule.
// The first is exact, and is the one that the baseline runs.
func addResults(sp *space) {
	for n := range sp.nodes.all {
		switch {
		case n.isScan():
		case n.isVerbatim():
			addVerbatim(sp, n)
		case n.expr.Kind == normal.Subquery:
			op := Subquery{Window: windowOf(n.expr), Step: n.expr.Step}
			sp.add(sp.candidate(n.group, Payload{Operator: op}, subqueryWork(n), memo.Input{Group: n.inputs[0].id}))
		default:
			addExact(sp, n)
			for _, family := range sketchesOf(n) {
				if slices.Contains(sp.deployment.Sketches, family) {
					askForSketches(sp, n, family)
				}
			}
		}
	}
	addEstimates(sp)
}

func addExact(sp *space, n *node) {
	family := seriesFamily(n)
	if isQuantile(n) {
		family = Sort
	}
	if family != "" {
		sp.states.readExactly(n, family)
		return
	}
	inputs := make([]memo.Input, len(n.inputs))
	for i, in := range n.inputs {
		inputs[i] = memo.Input{Group: in.id, Passes: passes(n)}
	}
	sp.add(sp.candidate(n.group, Payload{Operator: n.evaluation()}, evaluationWork(sp.times, n), inputs...))
	if isDistinctCount(n) {
		sp.states.readExactly(n, HashSet)
	}
}
