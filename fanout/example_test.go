package fanout_test

import (
	"fmt"
	"log"

	"github.com/planselect/planselect/fanout"
)

func ExampleBuild() {
	for _, strategy := range []fanout.Strategy{fanout.Greedy, fanout.Balanced} {
		root, err := fanout.Build([]int{1, 2, 3, 4, 5, 6, 7}, fanout.Options[int]{
			Strategy: strategy,
			Limits:   fanout.Limits{MaxReads: 2, MaxMerges: 3},
		})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%v: %v, imbalance %d\n", strategy, root, root.Imbalance(nil))
	}
	// Output:
	// greedy: [[1,2] [3,4] [5,6]] [[7]], imbalance 5
	// balanced: [[1] [2,3]] [[4,5] [6,7]], imbalance 1
}

func ExampleBuild_weighted() {
	bytes := map[string]int64{"a": 900, "b": 800, "c": 200, "d": 100}
	size := func(block string) int64 { return bytes[block] }
	root, err := fanout.Build([]string{"a", "b", "c", "d"}, fanout.Options[string]{
		Strategy: fanout.Weighted,
		Limits:   fanout.Limits{MaxReads: 2, MaxMerges: 20},
		Size:     size,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(root, root.HeaviestRead(size))
	// Output: [a,d] [b,c] 1000
}
