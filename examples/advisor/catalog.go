package main

import (
	"maps"
	"math/rand/v2"
	"slices"
)

// A link is a foreign key. A join of two tables keeps one row for each row of from.
type link struct{ from, to string }

var links = []link{
	{"items", "orders"}, {"items", "parts"}, {"items", "suppliers"},
	{"orders", "customers"}, {"customers", "nations"},
}

// A query joins some tables, in the order in which its author wrote them, and
// sums the rows by the keys of one.
type query struct {
	name   string
	tables []string
	by     string
	// perHour is how often it is asked.
	perHour float64
}

// A workload is all that changes from one day to the next.
type workload struct {
	rows    map[string]float64
	queries []query
}

func firstDay() workload {
	return workload{
		rows: map[string]float64{"items": 600_000, "orders": 150_000, "parts": 20_000, "customers": 15_000, "suppliers": 1000, "nations": 25},
		queries: []query{
			{"sales by nation", []string{"items", "orders", "customers", "nations"}, "nations", 40},
			{"sales by customer", []string{"customers", "orders", "items"}, "customers", 21},
			{"sales by part", []string{"items", "parts"}, "parts", 35},
			{"sales by supplier", []string{"parts", "items", "suppliers"}, "suppliers", 12},
			{"parts by customer", []string{"parts", "items", "orders", "customers"}, "customers", 18.2},
			{"orders by nation", []string{"nations", "customers", "orders"}, "nations", 90},
			{"orders by customer", []string{"orders", "customers"}, "customers", 118},
			{"order totals", []string{"orders", "items"}, "orders", 8},
		},
	}
}

// drifted returns the next day's workload, with each figure moved by up to 2%.
func (w workload) drifted(random *rand.Rand) workload {
	factor := func() float64 { return 0.98 + 0.04*random.Float64() }
	next := workload{rows: maps.Clone(w.rows), queries: slices.Clone(w.queries)}
	for _, table := range slices.Sorted(maps.Keys(w.rows)) {
		next.rows[table] *= factor()
	}
	for i := range next.queries {
		next.queries[i].perHour *= factor()
	}
	return next
}

// joinRows estimates a join of linked tables: it is as long as the longest.
func (w workload) joinRows(tables []string) float64 {
	rows := 0.0
	for _, table := range tables {
		rows = max(rows, w.rows[table])
	}
	return rows
}

// linked reports whether two sets of tables can be joined without a cross product.
func linked(a, b []string) bool {
	return slices.ContainsFunc(links, func(l link) bool {
		return slices.Contains(a, l.from) && slices.Contains(b, l.to) || slices.Contains(b, l.from) && slices.Contains(a, l.to)
	})
}
