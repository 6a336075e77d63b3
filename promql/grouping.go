package promql

// Grouping is a set of labels, as PromQL's by and without clauses give it.
type Grouping struct {
	// Labels is sorted.
	Labels []string
	// Without makes the set every label but Labels.
	Without bool
}

// String returns "by (a, b)" or "without (a, b)".
func (g Grouping) String() string {
	if g.Without {
		return "without " + labelList(g.Labels)
	}
	return "by " + labelList(g.Labels)
}

// clause returns the grouping as it follows an aggregation's name.
func (g Grouping) clause() string {
	if !g.Without && len(g.Labels) == 0 {
		return ""
	}
	return " " + g.String()
}
