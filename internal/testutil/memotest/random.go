// Package memotest makes random memos, and solves small ones by brute force.
package memotest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/memo"
)

type generator struct {
	*rand.Rand
	b       memo.Builder
	groups  int
	queries int
	// unit and decades give the size and spread of the costs.
	unit, decades float64
	metric        memo.ErrorMetric

	cycles, placed, accuracy, latency, readers bool
	// planner draws what a query planner adds, and is nil in half of the memos.
	planner *generator
}

// Random returns the memo of a seed. Memos have cycles, sizes and tags, every
// placement, edge costs, keeps, mixed schedules and costs from 1e-12 to 1e12.
// Some have accuracy, latency, reader or budget constraints, or no plan. Those
// of an odd seed also have views, set-up costs, weights, loops, tags that are
// implied or passed on, forbidden candidates and merged groups.
func Random(seed uint64) (*memo.Memo, error) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	g.groups, g.queries = 2+g.IntN(4), 1+g.IntN(3)
	g.cycles, g.placed = g.chance(0.35), g.chance(0.9)
	g.accuracy, g.latency, g.readers = g.chance(0.4), g.chance(0.3), g.chance(0.25)
	g.metric = memo.ErrorMetric(1 + g.IntN(3))
	if g.unit, g.decades = math.Pow(10, float64(g.IntN(23)-12)), 2; g.chance(0.2) {
		g.unit, g.decades = 1e-12, 24
	}
	if seed%2 == 1 {
		g.planner = &generator{Rand: rand.New(rand.NewPCG(seed, 5)), unit: g.unit, decades: g.decades}
		g.b.Imply("clustered", "sorted")
	}
	for i := range g.groups {
		g.b.Group(memo.Group{Key: fmt.Sprint("g", i)})
	}
	for group := range memo.GroupID(g.groups) {
		for i := range 1 + g.IntN(3) {
			g.addCandidate(group, i)
		}
	}
	for q := range g.queries {
		g.addQuery(q)
	}
	if g.chance(0.2) {
		g.b.LimitHeldBytes(float64(g.IntN(5) * g.IntN(5) * 10))
	}
	if g.planner != nil {
		g.addViewsAndMerges()
	}
	if seed%8 == 0 || seed%8 == 3 {
		candidates.Share(&g.b, nil)
	}
	return g.b.Freeze()
}

func (g *generator) chance(p float64) bool { return g.Float64() < p }

func pick[T any](g *generator, items ...T) T { return items[g.IntN(len(items))] }

func (g *generator) cost() float64 {
	switch {
	case g.chance(0.1):
		return 0
	case g.chance(0.3):
		return g.unit * float64(1+g.IntN(4)) // ties
	}
	return g.unit * math.Pow(10, g.Float64()*g.decades)
}

func (g *generator) duration() time.Duration { return time.Duration(g.IntN(5)) * time.Millisecond }

func (g *generator) addCandidate(group memo.GroupID, i int) {
	c := memo.Candidate{Group: group, Op: fmt.Sprint("op", group, ".", i), Cost: g.cost(), Bytes: float64(g.IntN(4)), Latency: g.duration()}
	if g.placed {
		c.Properties.Numbers = []memo.Number{{Name: "k", Value: float64(1 + g.IntN(3))}}
		if g.chance(0.5) {
			c.Properties.Tags = []string{"sorted"}
		}
		if g.chance(0.1) {
			c.Alignment = pick(g, 10*time.Second, 15*time.Second)
		}
	}
	if g.placed && (i > 0 || g.chance(0.2)) {
		c.Placement = g.placement(group)
	}
	if g.accuracy && g.chance(0.35) {
		c.Cost /= 8
		c.Guarantees = []memo.Accuracy{{Metric: g.someMetric(), Epsilon: pick(g, 0.004, 0.01, 0.02), Delta: pick(g, 0, 0.005, 0.01)}}
	}
	for range pick(g, 0, 1, 1, 1, 1, 2, 2) {
		below := g.groups - int(group) - 1
		if g.cycles && i > 0 && g.chance(0.5) {
			c.Inputs = append(c.Inputs, g.input(memo.GroupID(g.IntN(g.groups))))
		} else if below > 0 {
			c.Inputs = append(c.Inputs, g.input(group+1+memo.GroupID(g.IntN(min(below, 2)))))
		}
	}
	g.add(c)
	if g.placed && c.Placement == (memo.Placement{}) && g.chance(0.3) {
		c.Placement.Materialization, c.Cost = memo.Shared, c.Cost*pick(g, 1, 1.1)
		g.add(c)
	} else if g.chance(0.1) {
		c.Op, c.Cost = c.Op+"'", c.Cost*pick(g, 0.5, 1, 2)
		g.add(c)
	}
}

func (g *generator) add(c memo.Candidate) {
	if c.Placement.Materialization == memo.Kept {
		c.Storage = memo.Storage{BytesPerSecond: float64(g.IntN(4)), Price: g.cost() / 100}
	}
	if g.readers && c.Placement.Materialization != memo.Unmaterialized && g.chance(0.6) {
		q := memo.QueryID(g.IntN(g.queries))
		switch kind := g.IntN(3); {
		case kind == 0:
			c.Readers.AtLeast = 2
		case kind == 1 && g.queries > 1:
			c.Readers.NotBoth = [][2]memo.QueryID{{q, (q + 1) % memo.QueryID(g.queries)}}
		default:
			c.Readers.Only = []memo.QueryID{q}
		}
	}
	if g.planner != nil {
		g.planner.vary(&c)
	}
	g.b.Add(c)
}

func (g *generator) placement(group memo.GroupID) memo.Placement {
	switch kind := g.IntN(10); {
	case kind < 2:
		return memo.Placement{}
	case kind < 4:
		return memo.Placement{Materialization: memo.Shared}
	case kind < 7 || group == 0:
		return memo.Placement{Materialization: memo.Kept}
	}
	return memo.Placement{
		Timing: memo.IngestionTime, Pipeline: pick(g, "a", "a", "b"),
		Materialization: pick(g, memo.Kept, memo.Kept, memo.Unmaterialized),
	}
}

func (g *generator) someMetric() memo.ErrorMetric {
	if g.chance(0.1) {
		return g.metric%3 + 1
	}
	return g.metric
}

func (g *generator) requirement() memo.Requirement {
	switch draw := g.Float64(); {
	case g.placed && draw < 0.12:
		return memo.Requirement{AtLeast: []memo.Number{{Name: "k", Value: 2}}}
	case g.placed && draw < 0.23:
		return memo.Requirement{Tags: []string{"sorted"}}
	}
	return memo.Requirement{}
}

func (g *generator) input(group memo.GroupID) memo.Input {
	in := memo.Input{Group: group, Require: g.requirement()}
	if g.chance(0.8) {
		in.Passes = []memo.ErrorMetric{g.metric}
	}
	if !g.placed {
		return in
	}
	if g.chance(0.2) {
		in.Keep = pick(g, 10*time.Second, 30*time.Second, time.Minute)
	}
	if g.chance(0.4) {
		in.Edge = memo.EdgePrice{CostPerByte: g.cost() / 4, Latency: g.duration(), SecondsPerByte: pick(g, 0, 1e-3)}
	}
	if g.chance(0.1) {
		in.Overrides = []memo.EdgeOverride{{When: memo.Requirement{Tags: []string{"sorted"}}, Price: memo.EdgePrice{Cost: g.cost()}}}
	}
	return in
}

func (g *generator) addQuery(i int) {
	q := memo.Query{Name: fmt.Sprint("q", i), Root: memo.GroupID(g.IntN(2)), Require: g.requirement()}
	tenSeconds := memo.Schedule{Interval: 10 * time.Second}
	q.Schedule = pick(g, tenSeconds, tenSeconds, tenSeconds, tenSeconds, memo.Schedule{},
		memo.Schedule{Interval: 30 * time.Second, Phase: 15 * time.Second},
		memo.Schedule{Interval: time.Minute, Steps: 3, Step: 10 * time.Second})
	if g.accuracy && g.chance(0.8) {
		q.Accuracy = memo.Accuracy{Metric: g.someMetric(), Epsilon: pick(g, 0.011, 0.021, 0.05), Delta: pick(g, 0.01, 0.02)}
	}
	if g.latency && g.chance(0.7) {
		q.MaxLatency = time.Duration(1+g.IntN(12)) * time.Millisecond
	}
	if g.planner != nil {
		g.planner.varyQuery(&q)
	}
	g.b.AddQuery(q)
}
