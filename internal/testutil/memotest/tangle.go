package memotest

import (
	"fmt"
	"math/rand/v2"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/memo"
)

// Tangle returns a memo too large to enumerate, whose operators have up to three
// inputs. Some of those overlap and some do not, and a third of the memos have cycles.
func Tangle(seed uint64) (*memo.Memo, error) {
	const groups, leaves = 14, 6
	r := rand.New(rand.NewPCG(seed, 4))
	var b memo.Builder
	for g := range groups {
		b.Group(memo.Group{Key: fmt.Sprint("g", g)})
	}
	for g := range groups {
		for i := range 1 + r.IntN(3) {
			c := memo.Candidate{Group: memo.GroupID(g), Op: fmt.Sprint("op", g, ".", i), Cost: float64(r.IntN(20))}
			for inputs := 1 + r.IntN(3); g < groups-leaves && len(c.Inputs) < inputs; {
				from := g + 1
				if seed%3 == 0 && i > 0 && r.IntN(4) == 0 {
					from = 0
				}
				in := memo.Input{Group: memo.GroupID(from + r.IntN(groups-from))}
				in.Edge.Cost = float64(r.IntN(2))
				c.Inputs = append(c.Inputs, in)
			}
			if r.IntN(5) == 0 {
				c.Placement.Materialization = memo.Kept
			}
			b.Add(c)
		}
	}
	for range 1 + r.IntN(3) {
		b.AddQuery(memo.Query{Root: memo.GroupID(r.IntN(4))})
	}
	candidates.Share(&b, func(c *memo.Candidate) bool {
		c.Cost += 2
		return r.IntN(4) == 0
	})
	return b.Freeze()
}
