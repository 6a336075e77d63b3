package memotest

import (
	"fmt"
	"math/bits"
	"math/rand/v2"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/memo"
)

// Joins describes the memo of a SQL planner: scans, hash joins in every order,
// merge joins, sorts and aggregates, at random costs. One query over four
// tables with one sort order has 100 candidates.
type Joins struct {
	Tables, SortOrders int
	// Queries after the first each leave out one table.
	Queries int
}

// Memo returns the memo of a seed.
func (j Joins) Memo(seed uint64) (*memo.Memo, error) {
	r, all := rand.New(rand.NewPCG(seed, 3)), uint(1)<<j.Tables-1
	var b memo.Builder
	group := func(tables uint) memo.GroupID { return b.Group(memo.Group{Key: fmt.Sprintf("tables %b", tables)}) }
	add := func(g memo.GroupID, op string, delivers, needs []string, inputs ...memo.GroupID) {
		c := memo.Candidate{Group: g, Op: op, Cost: 1 + 99*r.Float64(), Properties: memo.Properties{Tags: delivers}}
		for _, in := range inputs {
			c.Inputs = append(c.Inputs, memo.Input{Group: in, Require: memo.Requirement{Tags: needs}})
		}
		b.Add(c)
	}
	order := func(i int) []string { return []string{fmt.Sprint("sorted by ", i)} }
	for tables := uint(1); tables <= all; tables++ {
		g := group(tables)
		if bits.OnesCount(tables) == 1 {
			add(g, fmt.Sprint("scan ", tables), nil, nil)
			add(g, fmt.Sprint("index scan ", tables), order(0), nil)
		}
		for left := (tables - 1) & tables; left > 0; left = (left - 1) & tables {
			right, key := tables&^left, order(r.IntN(j.SortOrders))
			if add(g, "hash join", nil, nil, group(left), group(right)); left < right {
				add(g, "merge join", key, key, group(left), group(right))
			}
		}
		for i := range j.SortOrders {
			add(g, "sort", order(i), nil, g)
		}
	}
	for q := range j.Queries {
		name, joined := fmt.Sprint("report ", q), group(all&^(1<<(q%(j.Tables+1))>>1))
		result := b.Group(memo.Group{Key: name})
		add(result, "hash "+name, nil, nil, joined)
		add(result, "stream "+name, nil, order(0), joined)
		b.AddQuery(memo.Query{Name: name, Root: result})
	}
	candidates.Share(&b, func(c *memo.Candidate) bool {
		c.Cost += 5
		return true
	})
	return b.Freeze()
}
