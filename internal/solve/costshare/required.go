package costshare

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// require makes the root being written start at a choice whose trees are those
// of top that pass through a meeting choice. It reports whether there are any.
//
// Each choice above a meeting one gets a twin, whose trees all do. An option of
// the twin is one of the original's, with one operand replaced by its twin.
func (u *unfolder) require(top term) bool {
	p, first := u.p, u.root.choices.first
	twins := slices.Repeat([]term{noTerm}, u.root.choices.len())
	for _, c := range u.meeting {
		twins[^c] = c
	}
	var operands []term
	for c := range twins {
		choice := p.choices[int(first)+c]
		for o := choice.first; o < choice.end && twins[c] == noTerm; o++ {
			option, latency := p.options[o], 0.0
			if u.timed {
				latency = p.latency[o]
			}
			for k, t := range p.operandsOf(&option) {
				if t < 0 && twins[^t] != noTerm {
					operands = append(operands[:0], p.operandsOf(&option)...)
					operands[k] = twins[^t]
					u.addOption(option.cost, latency, p.edges[o], operands)
				}
			}
		}
		if len(u.pending) > 0 {
			twins[c] = u.endChoice()
		}
	}
	if twins[^top] == noTerm {
		return false
	}
	u.addOption(0, 0, rungraph.None, []term{twins[^top]})
	u.endChoice()
	return true
}

// onlyRequiredRun returns the run that the root just written requires, if there
// is just one and several of its flows reach it. That run gets a root of its own,
// after those of the graph.
//
// Every plan has the run, but the relaxation would not see it: under a / b, a mix
// can meet it half of the time in each operand, and pay for half of it. What two
// flows reach is an item, as is all under it, so the new root pays for nothing twice.
func (u *unfolder) onlyRequiredRun() (rungraph.NodeID, bool) {
	if len(u.meeting) < 2 || u.cut {
		return rungraph.None, false
	}
	only := rungraph.NodeID(rungraph.None)
	for _, seen := range u.visits {
		if !u.g.Nodes[seen.node].IsRunOf(u.current.Required[0]) {
			continue
		}
		if only != rungraph.None && only != seen.node {
			return rungraph.None, false
		}
		only = seen.node
	}
	return only, u.staked[only] && u.g.Nodes[only].Cycle == 0
}
