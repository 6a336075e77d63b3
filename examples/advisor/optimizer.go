package main

import (
	"slices"
	"strings"
	"time"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/memo"
)

// Costs are in milliseconds of one core.
const (
	readRow  = 0.0001
	hashRow  = 0.0004
	writeRow = 0.001
	rowBytes = 40
)

// optimizer fills a memo with the ways to answer a workload.
type optimizer struct {
	workload
	b memo.Builder
	// tables holds, for the group of each scan and join, the tables under it in order.
	tables map[memo.GroupID][]string
	// joins lists the groups of joins, some of which have since been merged.
	joins  []memo.GroupID
	merges int
}

// optimize returns the memo of a workload, and how many merges its rules made.
func optimize(w workload, budget float64) (*memo.Memo, int, error) {
	o := &optimizer{workload: w, tables: map[memo.GroupID][]string{}}
	for _, q := range w.queries {
		o.addQuery(q)
	}
	o.explore()
	for _, g := range o.distinctJoins() {
		o.offerView(strings.Join(o.tables[g], "_"), g, o.rowsOf(g), len(o.tables[g]))
	}
	// Views that are refreshed together can compute a join once between them.
	candidates.Share(&o.b, nil)
	o.b.LimitHeldBytes(budget)
	m, err := o.b.Freeze()
	return m, o.merges, err
}

func (o *optimizer) addQuery(q query) {
	joined := o.scan(q.tables[0])
	for _, table := range q.tables[1:] {
		joined = o.join(joined, o.scan(table))
	}
	sum := o.b.Group(memo.Group{Key: q.name})
	o.b.Add(memo.Candidate{Group: sum, Op: "sum by " + q.by, Inputs: []memo.Input{{Group: joined}}, Cost: hashRow * o.rowsOf(joined)})
	o.offerView(strings.ReplaceAll(q.name, " ", "_"), sum, o.rows[q.by], len(q.tables))
	// A weight says how often, but not when, so two queries share no run but a view.
	o.b.AddQuery(memo.Query{Name: q.name, Root: sum, Schedule: memo.Schedule{Interval: time.Hour}, Weight: q.perHour})
}

func (o *optimizer) scan(table string) memo.GroupID {
	g := o.b.Group(memo.Group{Key: table})
	o.tables[g] = []string{table}
	o.b.Add(memo.Candidate{Group: g, Op: "scan " + table, Cost: readRow * o.rows[table]})
	return g
}

// join returns the group of a join. As in any optimizer that works by rules, a new
// group is known only by the expression that first gave it, so two may be equal.
func (o *optimizer) join(probe, build memo.GroupID) memo.GroupID {
	if g, ok := o.b.Lookup("join", probe, build); ok {
		return g
	}
	key := "(" + strings.Join(o.tables[probe], " ") + ") ⋈ (" + strings.Join(o.tables[build], " ") + ")"
	tables := slices.Sorted(slices.Values(slices.Concat(o.tables[probe], o.tables[build])))
	g := o.b.Group(memo.Group{Key: key, Name: strings.Join(tables, " ⋈ ")})
	o.tables[g], o.joins = tables, append(o.joins, g)
	o.addJoin(g, probe, build)
	return g
}

func (o *optimizer) addJoin(g, probe, build memo.GroupID) {
	cost := readRow*o.rowsOf(probe) + hashRow*o.rowsOf(build)
	o.b.Add(memo.Candidate{Group: g, Op: "join", Inputs: []memo.Input{{Group: probe}, {Group: build}}, Cost: cost})
}

func (o *optimizer) rowsOf(g memo.GroupID) float64 { return o.joinRows(o.tables[g]) }

func (o *optimizer) distinctJoins() []memo.GroupID {
	groups := make([]memo.GroupID, len(o.joins))
	for i, g := range o.joins {
		groups[i] = o.b.Find(g)
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// offerView lets a plan keep a group's rows, which are as wide as those of so many tables.
func (o *optimizer) offerView(name string, of memo.GroupID, rows float64, width int) {
	const week = 7 * 24 * time.Hour
	candidates.OfferView(&o.b, candidates.View{
		Name: name, Of: of, Bytes: rows * rowBytes * float64(width), ScanCost: readRow * rows,
		Refresh: time.Hour, Upkeep: writeRow * rows,
		// Creating a view is like writing it ten times, and it should last a week.
		Setup: 10 * writeRow * rows / week.Seconds(),
	})
}
