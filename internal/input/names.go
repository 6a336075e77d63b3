package input

import (
	"cmp"
	"slices"
	"strconv"
)

// uniqueNames returns a name for each entry. Of those that have one name, the
// first keeps it and the others get "#2", "#3" and so on. They count by path and
// line, so that the order of the PATHs does not rename them.
func uniqueNames(entries []entry) []string {
	order := make([]int, len(entries))
	written := make(map[string]bool, len(entries))
	for i, e := range entries {
		order[i], written[e.Name] = i, true
	}
	slices.SortStableFunc(order, func(i, j int) int {
		a, b := entries[i].at, entries[j].at
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	names := make([]string, len(entries))
	counts := make(map[string]int, len(entries))
	for _, i := range order {
		name := entries[i].Name
		counts[name]++
		names[i] = name
		for counts[name] > 1 {
			if names[i] = name + "#" + strconv.Itoa(counts[name]); !written[names[i]] {
				break
			}
			counts[name]++
		}
	}
	return names
}
