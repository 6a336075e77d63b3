package reduce

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/memo"
)

// resolveAccuracy drops the edges to approximate runs that no query could use
// there. Then it treats a run as exact if each query that still reaches it
// accepts it in any plan. Few accuracy rows are left after that.
func resolveAccuracy(g *rungraph.Graph) *rungraph.Graph {
	if !slices.ContainsFunc(g.Nodes, func(n rungraph.Node) bool { return n.Approximate }) {
		return g
	}
	survey := surveyAccuracy(g)
	if slices.Contains(survey.useless, true) {
		g = g.Without(survey.useless)
		if g == nil {
			return nil
		}
		survey = surveyAccuracy(g)
	}
	return g.WithNodes(func(v rungraph.NodeID, n *rungraph.Node) { n.Approximate = n.Approximate && survey.binding[v] })
}

type accuracySurvey struct {
	g      *rungraph.Graph
	traits []rungraph.Trait
	// useless is by edge, and binding by node.
	useless, binding []bool
	seen             []bool // by visit.index
}

// A visit reaches a node freely, or under an input that stops the query's error.
type visit struct {
	node    rungraph.NodeID
	blocked bool
}

func (v visit) index() int {
	if v.blocked {
		return 2*int(v.node) + 1
	}
	return 2 * int(v.node)
}

func surveyAccuracy(g *rungraph.Graph) *accuracySurvey {
	s := &accuracySurvey{
		g: g, traits: g.Traits(),
		useless: make([]bool, len(g.Edges)), binding: make([]bool, len(g.Nodes)), seen: make([]bool, 2*len(g.Nodes)),
	}
	for e := range g.Edges {
		s.useless[e] = g.Nodes[g.Edges[e].To].Approximate
	}
	s.allowUnderPins()
	// Roots that are alike in target and in the most approximate runs that they
	// could depend on are surveyed together.
	type kind struct {
		target memo.Accuracy
		most   int
	}
	most, alike := g.MostApproximations(s.traits), map[kind][]*rungraph.Root{}
	for i := range g.Roots {
		if r := &g.Roots[i]; s.traits[r.Node]&rungraph.Inexact != 0 {
			k := kind{r.Accuracy, most[r.Node]}
			alike[k] = append(alike[k], r)
		}
	}
	for k, roots := range alike {
		s.visitFrom(roots, k.most)
	}
	return s
}

// allowUnderPins keeps every edge that a pin can reach, as a pin accepts any error.
func (s *accuracySurvey) allowUnderPins() {
	g, walker := s.g, rungraph.NewWalker(s.g)
	for _, r := range g.Roots {
		if g.Nodes[r.Node].Kind != rungraph.Pin {
			continue
		}
		inexact := func(v rungraph.NodeID) bool { return v == r.Node || s.traits[v]&rungraph.Inexact != 0 }
		for _, v := range walker.Reach(r.Node, inexact) {
			for _, slot := range g.SlotsOf(v) {
				clear(s.useless[slot.First:slot.End])
			}
		}
	}
}

// visitFrom finds the approximate runs that some roots of one target can use.
func (s *accuracySurvey) visitFrom(roots []*rungraph.Root, most int) {
	g, r := s.g, roots[0]
	var visits []visit
	for _, r := range roots {
		visits = append(visits, visit{node: r.Node})
	}
	for i := 0; i < len(visits); i++ {
		for _, slot := range g.SlotsOf(visits[i].node) {
			for e := slot.First; e < slot.End; e++ {
				next := visit{g.Edges[e].To, visits[i].blocked || !slot.Passes(r.Accuracy.Metric)}
				if s.traits[next.node]&rungraph.Inexact == 0 {
					continue
				}
				if g.Nodes[next.node].Approximate && (next.blocked || g.Capacity(r, next.node) == 0) {
					s.binding[next.node] = true
					continue
				}
				s.useless[e] = false
				if !s.seen[next.index()] {
					s.seen[next.index()] = true
					visits = append(visits, next)
				}
			}
		}
	}
	// If too many could be too much for one run, then every run counts towards that.
	countBinds := slices.ContainsFunc(visits, func(v visit) bool { return g.Nodes[v.node].Approximate && g.Capacity(r, v.node) < most })
	for _, v := range visits {
		s.seen[v.index()] = false
		s.binding[v.node] = s.binding[v.node] || countBinds
	}
}
