package costshare

import "github.com/planselect/planselect/internal/solve/rungraph"

// Prune removes the options that a fixing rules out from the unfolding itself,
// and so from its relaxations, which stay valid and get quicker. The fixing is used up.
//
// Unlike [Relaxation.Restrict] it needs no memory, and every option that is left
// still stands for its edge.
func (u *Unfolding) Prune(f *Fixing) {
	u.size = 0
	for i := range u.roots {
		root := &u.roots[i]
		root.options = 0
		for c := root.choices.first; c < root.choices.end; c++ {
			u.keepOptions(&u.choices[c], func(o int32) bool { return f.usable[o] })
			root.options += int32(u.choices[c].len())
		}
		// A stake that no option needs still costs a little in each pass.
		u.size += int(root.options) + min(root.stakes.len(), int(root.options)+root.stakes.len()/4)
	}
}

// keepOptions removes options from a choice of a problem that records edges.
func (p *Problem) keepOptions(choice *span, keep func(option int32) bool) {
	end := choice.first
	for o := choice.first; o < choice.end; o++ {
		if !keep(o) {
			continue
		}
		p.options[end], p.edges[end] = p.options[o], p.edges[o]
		if p.latency != nil {
			p.latency[end] = p.latency[o]
		}
		end++
	}
	choice.end = end
}

// RuledOut marks the edges of the graph that no option stands for any more. If
// there is a fixing of u's own problem, only the options that it leaves count.
func (u *Unfolding) RuledOut(f *Fixing) []bool {
	g := u.g
	kept := make([]bool, len(g.Edges))
	if u.omitted != nil {
		kept = g.AtOrUnder(u.omitted)
	}
	for _, choice := range u.choices {
		for o := choice.first; o < choice.end; o++ {
			if e := u.edges[o]; e != rungraph.None && (f == nil || f.usable[o]) {
				kept[e] = true
			}
		}
	}
	// An edge with no alternative has no option of its own.
	ruledOut := make([]bool, len(g.Edges))
	for _, s := range g.Slots {
		for e := s.First; e < s.End && s.End-s.First > 1; e++ {
			ruledOut[e] = !kept[e]
		}
	}
	return ruledOut
}
