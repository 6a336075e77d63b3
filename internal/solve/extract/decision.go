package extract

import "math"

// decision is one side of a branch: a class is used or not, or a node is chosen or not.
type decision struct {
	// column is that of the node or class in the relaxation.
	column int32
	taken  bool
	// value is the column's in the solution that was branched on.
	value float64
}

func (d decision) opposite() decision {
	d.taken = !d.taken
	return d
}

// distance is how far the decision moves its column.
func (d decision) distance() float64 {
	if d.taken {
		return 1 - d.value
	}
	return d.value
}

func (d decision) apply(g *graph, r restriction) {
	node, class := none, d.column-int32(len(g.nodes))
	if class < 0 {
		node, class = d.column, g.nodes[d.column].class
	}
	switch {
	case d.taken:
		r.required[class] = true
		for _, n := range g.members[class] {
			r.banned[n] = r.banned[n] || node != none && n != node
		}
	case node != none:
		r.banned[node] = true
	default:
		for _, n := range g.members[class] {
			r.banned[n] = true
		}
	}
}

// pseudoCosts predict what a decision adds to the bound from what it added
// before, per unit of distance (Bénichou and others, Math. Programming 1, 1971).
type pseudoCosts struct {
	// byColumn has two entries per column: not taken, and taken.
	byColumn []mean
	overall  [2]mean
}

type mean struct{ sum, count float64 }

func (m *mean) add(value float64) {
	m.sum += value
	m.count++
}

func newPseudoCosts(g *graph) pseudoCosts {
	return pseudoCosts{byColumn: make([]mean, 2*(len(g.nodes)+g.classes()))}
}

func (d decision) side() int32 {
	if d.taken {
		return 1
	}
	return 0
}

// minFraction is the distance from 0 and 1 below which a value counts as whole.
const minFraction = 0.02

func (c *pseudoCosts) learn(d decision, gain float64) {
	if d.distance() > minFraction {
		c.byColumn[2*d.column+d.side()].add(gain / d.distance())
		c.overall[d.side()].add(gain / d.distance())
	}
}

// predict takes the mean over all columns as one more observation.
func (c *pseudoCosts) predict(d decision) float64 {
	own, all := c.byColumn[2*d.column+d.side()], c.overall[d.side()]
	if all.sum == 0 {
		return d.distance()
	}
	return d.distance() * (own.sum + all.sum/all.count) / (own.count + 1)
}

// choose returns the decision to branch on, on the side that the solution leans
// to. It prefers classes, which split the plans more evenly than nodes do. It
// reports false if every required class has one node left, so that there is one plan.
func (c *pseudoCosts) choose(r *relaxation) (_ decision, ok bool) {
	var (
		best  decision
		score = math.Inf(-1)
		nodes []int32
	)
	consider := func(column int32) {
		d := decision{column: column, taken: r.x[column] > 0.5, value: r.x[column]}
		if product := c.predict(d) * c.predict(d.opposite()); product > score {
			best, score, ok = d, product, true
		}
	}
	for class := range int32(r.g.classes()) {
		nodes = r.allowed(nodes[:0], r.g, class)
		if use := r.x[r.classColumn(class)]; !r.required[class] && len(nodes) > 0 && min(use, 1-use) > minFraction {
			consider(r.classColumn(class))
		}
	}
	if ok {
		return best, true
	}
	for _, class := range marked(r.required) {
		if nodes = r.allowed(nodes[:0], r.g, class); len(nodes) > 1 {
			for _, n := range nodes {
				consider(n)
			}
		}
	}
	return best, ok
}
