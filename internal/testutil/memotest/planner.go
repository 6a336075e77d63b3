package memotest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/memo"
)

// vary gives a candidate of a random memo some of what a query planner would.
func (g *generator) vary(c *memo.Candidate) {
	if g.chance(0.15) {
		c.Setup = g.cost()
	}
	if g.chance(0.03) {
		c.Readers = memo.Readers{Only: []memo.QueryID{}}
	}
	if g.chance(0.1) {
		c.Properties.Tags = []string{"clustered"}
	}
	atQueryTime := c.Placement.Timing == memo.QueryTime
	if c.Placement.Materialization == memo.Kept {
		c.Storage.Bytes = pick(g, 0.0, 10, 30)
		if atQueryTime {
			c.Storage.Refresh = g.refresh()
		}
	}
	c.Inputs = slices.Clone(c.Inputs)
	for i := range c.Inputs {
		if atQueryTime && g.chance(0.12) {
			c.Inputs[i].Times = pick(g, 1, 1, 2.5, 10)
		}
	}
	if len(c.Inputs) > 0 && g.chance(0.25) {
		c.Inputs[0].PassesTags = true
	}
}

// refresh often gives the interval of a query, which a view must not share with.
func (g *generator) refresh() time.Duration {
	return pick(g, 0, 10*time.Second, 10*time.Second, time.Minute)
}

func (g *generator) varyQuery(q *memo.Query) {
	if g.chance(0.25) {
		q.Weight = pick(g, 0.1, 1, 30)
	}
	if q.MaxLatency > 0 && g.chance(0.1) {
		q.MaxLatency = memo.ZeroLatency
	}
}

func (g *generator) addViewsAndMerges() {
	p := g.planner
	for i := range pick(p, 0, 0, 1, 2) {
		candidates.OfferView(&g.b, candidates.View{
			Name: fmt.Sprint("v", i), Of: memo.GroupID(p.IntN(g.groups)), Bytes: pick(p, 10.0, 30), Price: p.cost() / 1000,
			Refresh: p.refresh(), Upkeep: p.cost() / 10, Setup: p.cost() / 10, ScanCost: p.cost() / 10, ScanLatency: p.duration() / 2,
		})
	}
	if p.chance(0.1) {
		g.b.Merge(memo.GroupID(p.IntN(g.groups)), memo.GroupID(p.IntN(g.groups)))
	}
}

// PinKept returns m with one or two of its kept candidates pinned. It reports
// false if m has none, or if those that the seed picks cannot be pinned.
func PinKept(m *memo.Memo, seed uint64) (*memo.Memo, bool) {
	var kept []memo.CandidateID
	for id := range memo.CandidateID(m.NumCandidates()) {
		if m.Candidate(id).Placement.Materialization == memo.Kept && m.Origin(id) == id {
			kept = append(kept, id)
		}
	}
	r := rand.New(rand.NewPCG(seed, 8))
	r.Shuffle(len(kept), func(i, j int) { kept[i], kept[j] = kept[j], kept[i] })
	pinned, err := m.WithPinned(kept[:min(len(kept), 1+r.IntN(2))]...)
	return pinned, err == nil && len(kept) > 0
}
