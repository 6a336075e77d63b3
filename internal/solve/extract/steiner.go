package extract

import (
	"context"
	"math"
	"math/bits"
)

const (
	// maxSteinerEntries bounds the table of the dynamic program, at 256 MB.
	maxSteinerEntries = 1 << 25
	// The program's work is counted in merges. A step has steinerStep of them.
	steinerStep = 1 << 25
	// Relaxing an arc takes about as long as arcSteps merges, and a unit of a
	// part's work as long as rowSteps.
	arcSteps = 20
	rowSteps = 10
)

// steinerIsDue reports whether the part should turn to the dynamic program. Its
// work is known beforehand, so it is due once the other stages have done as much.
// The part then never takes much longer than by the better of the two.
func (p *part) steinerIsDue() bool {
	if !p.passes.has(SteinerProgram) || !p.g.isSteiner() {
		return false
	}
	roots, vertices := float64(len(p.g.roots())), float64(p.g.classes()+1)
	if math.Exp2(roots)*vertices > maxSteinerEntries {
		return false
	}
	work := math.Pow(3, roots)/2*vertices + arcSteps*math.Exp2(roots)*float64(len(p.g.nodes))
	return work <= steinerStep+rowSteps*float64(p.work)
}

// steiner is the stage for a Steiner graph with few roots. Let every leaf lead on
// to a sink, which all roots must then reach. The least cost of leading a set S of
// roots to the class v is, by Dreyfus and Wagner (Networks 1, 1971),
//
//	cost[S][v] = min( cost[T][v] + cost[S−T][v]  over the subsets T of S,
//	                  cost[S][u] + the node's cost  over the nodes of any u that read v )
//
// The second line is Dijkstra's algorithm, as Erickson, Monma and Veinott saw
// (Math. of Operations Research 12, 1987).
type steiner struct {
	g     *graph
	roots []int32
	// table holds cost[S] for the sets so far, each a number with a bit per root.
	table [][]float64
	// via holds, for the latest set, the node that leads to each class, or none
	// where paths merge.
	via   []int32
	queue queue
}

func (*steiner) name() string { return "Dreyfus-Wagner" }

func (s *steiner) step(ctx context.Context, p *part) stage {
	if s.g == nil {
		*s = steiner{g: p.g, roots: p.g.roots(), table: [][]float64{nil}, via: make([]int32, p.g.classes()+1)}
	}
	all := 1<<len(s.roots) - 1
	for work := 0; len(s.table) <= all && work < steinerStep && ctx.Err() == nil; {
		set := len(s.table)
		s.table = append(s.table, s.costs(set))
		p.raise(s.table[set][s.sink()])
		work += len(s.via)<<(bits.OnesCount(uint(set))-1) + arcSteps*len(s.g.nodes)
	}
	if len(s.table) > all {
		used := make([]bool, len(s.g.nodes))
		s.markTree(all, s.sink(), used)
		p.offer(p.searcher.prefer(func(n int32) bool { return used[n] }))
		p.exhaust()
	}
	return s
}

func (s *steiner) sink() int32 { return int32(s.g.classes()) }

// costs computes cost[set] from those of its subsets, and leaves its paths in via.
func (s *steiner) costs(set int) []float64 {
	costs := filled(len(s.via), math.Inf(1))
	if bits.OnesCount(uint(set)) == 1 {
		costs[s.roots[bits.TrailingZeros(uint(set))]] = 0
	}
	rest := set & (set - 1)
	for subset := rest; subset > 0; subset = (subset - 1) & rest {
		left, right := s.table[subset][:len(costs)], s.table[set^subset][:len(costs)]
		for v := range costs {
			if merged := left[v] + right[v]; merged < costs[v] {
				costs[v] = merged
			}
		}
	}
	s.extend(costs)
	return costs
}

func (s *steiner) extend(costs []float64) {
	for v, cost := range costs {
		s.via[v] = none
		if !math.IsInf(cost, 1) {
			s.queue.push(cost, int32(v))
		}
	}
	for len(s.queue) > 0 {
		cost, u := s.queue.pop()
		if cost > costs[u] || u == s.sink() {
			continue
		}
		for _, n := range s.g.members[u] {
			v := s.sink()
			if children := s.g.nodes[n].children; len(children) > 0 {
				v = children[0]
			}
			if through := cost + s.g.nodes[n].cost; through < costs[v] {
				costs[v], s.via[v] = through, n
				s.queue.push(through, v)
			}
		}
	}
}

// markTree marks the nodes by which a set of roots comes to v at the least cost.
func (s *steiner) markTree(set int, v int32, used []bool) {
	costs := s.costs(set)
	for s.via[v] != none {
		used[s.via[v]] = true
		v = s.g.nodes[s.via[v]].class
	}
	rest := set & (set - 1)
	for subset := rest; subset > 0; subset = (subset - 1) & rest {
		if s.table[subset][v]+s.table[set^subset][v] == costs[v] {
			s.markTree(subset, v, used)
			s.markTree(set^subset, v, used)
			return
		}
	}
}
