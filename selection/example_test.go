package selection_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

// Two SQL reports read one table. Alone, each would hash it. Together they are
// cheaper on one sort, which both can stream from.
func Example() {
	type operator struct{ name string } // the caller's own type

	var b memo.Builder
	orders := b.Group(memo.Group{Key: "orders"})
	b.Add(memo.Candidate{Group: orders, Op: "scan", Cost: 10, Payload: operator{"Scan"}})
	// A sort changes properties only, so it reads its own group.
	sorted := []string{"sorted by customer"}
	b.Add(memo.Candidate{
		Group: orders, Op: "sort by customer", Cost: 40, Payload: operator{"Sort"},
		Inputs: []memo.Input{{Group: orders}}, Properties: memo.Properties{Tags: sorted},
	})
	for _, name := range []string{"revenue", "largest order"} {
		report := b.Group(memo.Group{Key: name})
		b.Add(memo.Candidate{
			Group: report, Op: "hash " + name, Cost: 30, Payload: operator{"HashAggregate"},
			Inputs: []memo.Input{{Group: orders}},
		})
		b.Add(memo.Candidate{
			Group: report, Op: "stream " + name, Cost: 5, Payload: operator{"StreamAggregate"},
			Inputs: []memo.Input{{Group: orders, Require: memo.Requirement{Tags: sorted}}},
		})
		b.AddQuery(memo.Query{Name: name, Root: report, Schedule: memo.Schedule{Interval: 10 * time.Second}})
	}
	// Offer each operator that both reach as a shared one too, at a price.
	candidates.Share(&b, func(c *memo.Candidate) bool {
		c.Cost += 2
		return true
	})
	m, err := b.Freeze()
	if err != nil {
		log.Fatal(err)
	}

	result, err := selection.Select(context.Background(), m, selection.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v at %.1f a second\n", result.Status, result.Cost)

	// Producers come first, so one loop rebuilds the caller's trees.
	trees := make([]string, len(result.Plan.Runs))
	for id, run := range result.Plan.Runs {
		var inputs []string
		for _, producer := range run.Inputs {
			inputs = append(inputs, trees[producer])
		}
		op, _ := m.Candidate(run.Candidate).Payload.(operator)
		trees[id] = fmt.Sprintf("%s[%v](%s)", op.name, run.Context.Kind, strings.Join(inputs, ", "))
	}
	for q, root := range result.Plan.Roots {
		fmt.Printf("%s: %s\n", m.Query(memo.QueryID(q)).Name, trees[root])
	}
	// Output:
	// optimal at 6.2 a second
	// revenue: StreamAggregate[query](Sort[shared](Scan[shared]()))
	// largest order: StreamAggregate[query](Sort[shared](Scan[shared]()))
}
