package memotest

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/planselect/planselect/memo"
)

// Locations returns a facility location problem: each query reads one of a few
// kept views, chosen at random. With reads that cost little beside the views it
// is a set cover, whose relaxation is fractional and whose proof takes long.
func Locations(seed uint64, queries, views, viewsPerQuery int, readCost float64) (*memo.Memo, error) {
	r := rand.New(rand.NewPCG(seed, 2))
	var b memo.Builder
	for i := range views {
		view := b.Group(memo.Group{Key: fmt.Sprint("view ", i)})
		b.Add(memo.Candidate{Group: view, Op: fmt.Sprint("maintain ", i), Cost: 1 + r.Float64()/10, Placement: memo.Placement{Materialization: memo.Kept}})
	}
	for q := range queries {
		result := b.Group(memo.Group{Key: fmt.Sprint("result ", q)})
		for _, view := range r.Perm(views)[:viewsPerQuery] {
			b.Add(memo.Candidate{Group: result, Op: fmt.Sprint("read for ", q), Cost: readCost * r.Float64(), Inputs: []memo.Input{{Group: memo.GroupID(view)}}})
		}
		b.AddQuery(memo.Query{Name: fmt.Sprint("q", q), Root: result, Schedule: memo.Schedule{Interval: time.Second}})
	}
	return b.Freeze()
}
