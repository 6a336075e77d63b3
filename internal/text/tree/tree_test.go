package tree_test

import (
	"fmt"

	"github.com/planselect/planselect/internal/text/tree"
)

func ExampleWalk() {
	inputs := map[string][]string{"join": {"filter", "sort"}, "filter": {"scan orders"}, "sort": {"scan users"}}
	tree.Walk("join", func(op string, at tree.Prefix) []string {
		fmt.Println(at.Branch + op)
		return inputs[op]
	})
	// Output:
	// join
	// ├─ filter
	// │  └─ scan orders
	// └─ sort
	//    └─ scan users
}
