package memotest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/planselect/planselect/memo"
)

// Knot returns a memo on which bounds alone often fail, so that a search has to
// branch: queries choose among overlapping sets of views of nearly equal price.
// By its seed it has a tight budget, latency bounds, views that are computed from
// one another in cycles, and costs of any size from 1e-9 to 1e12 or of all of them.
//
// With 4 to 6 queries it can be enumerated. With 30 it takes a real search.
func Knot(seed uint64, queries int) (*memo.Memo, error) {
	k := knot{generator: &generator{Rand: rand.New(rand.NewPCG(seed, 6))}, views: 3 + queries/2}
	k.cycles, k.latency, k.whole = k.chance(0.3), k.chance(0.35), k.chance(0.3)
	k.unit, k.outliers = math.Pow(10, float64(k.IntN(19)-9)), k.chance(0.15)
	budgeted := k.chance(0.5)
	for v := range k.views {
		k.b.Group(memo.Group{Key: fmt.Sprint("view ", v)})
	}
	bytes := 0.0
	for v := range memo.GroupID(k.views) {
		bytes += k.addView(v)
	}
	for q := range queries {
		k.addReport(q, budgeted)
	}
	if budgeted {
		k.b.LimitHeldBytes(math.Round(bytes * (0.2 + 0.4*k.Float64())))
	}
	return k.b.Freeze()
}

type knot struct {
	*generator
	views int
	// whole makes costs multiples of the unit, and outliers puts a few far from it.
	whole, outliers bool
}

func (k knot) costBetween(least, most float64) float64 {
	cost := least + (most-least)*k.Float64()
	switch {
	case k.outliers && k.chance(0.1):
		return math.Pow(10, 21*k.Float64()-9)
	case k.whole:
		return k.unit * math.Round(cost)
	}
	return k.unit * cost
}

// addView returns the size of the view.
func (k knot) addView(v memo.GroupID) float64 {
	c := memo.Candidate{
		Group: v, Op: fmt.Sprint("maintain ", v), Cost: k.costBetween(20, 24),
		Placement: memo.Placement{Materialization: memo.Kept}, Storage: memo.Storage{Bytes: float64(10 + k.IntN(20))},
	}
	k.b.Add(c)
	if k.cycles && k.chance(0.7) {
		other := (v + memo.GroupID(1+k.IntN(k.views-1))) % memo.GroupID(k.views)
		c.Op, c.Cost, c.Inputs = fmt.Sprint("derive ", v), k.costBetween(8, 18), []memo.Input{{Group: other}}
		k.b.Add(c)
	}
	return c.Storage.Bytes
}

// addReport adds a query. Under a budget it can also do without any view.
func (k knot) addReport(q int, budgeted bool) {
	result := k.b.Group(memo.Group{Key: fmt.Sprint("report ", q)})
	for i, v := range k.Perm(k.views)[:pick(k.generator, 2, 2, 3)] {
		c := memo.Candidate{
			Group: result, Op: fmt.Sprint("read ", q, ".", i), Cost: k.costBetween(0, 4), Latency: k.duration(),
			Inputs: []memo.Input{{Group: memo.GroupID(v), Edge: memo.EdgePrice{Latency: k.duration()}}},
		}
		if k.chance(0.15) {
			c.Inputs = append(c.Inputs, memo.Input{Group: memo.GroupID(k.IntN(k.views))})
		}
		k.b.Add(c)
	}
	if budgeted || k.latency {
		k.b.Add(memo.Candidate{Group: result, Op: fmt.Sprint("compute ", q), Cost: k.costBetween(25, 60), Latency: time.Millisecond})
	}
	query := memo.Query{Name: fmt.Sprint("q", q), Root: result, Schedule: memo.Schedule{Interval: time.Second}}
	if k.latency && k.chance(0.7) {
		query.MaxLatency = time.Duration(3+k.IntN(5)) * time.Millisecond
	}
	k.b.AddQuery(query)
}
