package stats

import "github.com/planselect/planselect/internal/prom/normal"

func by(names ...string) normal.Grouping { return normal.NewGrouping(names, false) }

func complement(g normal.Grouping) normal.Grouping {
	return normal.Grouping{Labels: g.Labels, Without: !g.Without}
}

// intersection returns the labels that both groupings keep.
func intersection(a, b normal.Grouping) normal.Grouping {
	return complement(complement(a).Union(complement(b)))
}
