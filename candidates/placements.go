// Package candidates places operators and connects them: it expands one
// operator into a candidate per placement, derives the admissible edges, and
// finds the candidates that another one dominates.
package candidates

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/dominance"
	"github.com/planselect/planselect/memo"
)

// Deployment says which placements an engine has.
type Deployment struct {
	// Ingestion is set if the engine can compute as data arrives.
	Ingestion bool
	// Pipeline is the pipeline of the ingestion-time placements.
	Pipeline string
	// ResultsRetained is set if query-time results can outlive an evaluation.
	ResultsRetained bool
}

// Place adds a candidate for every placement of the deployment that price
// accepts, and returns those added. price gets a copy of c with the placement
// set, and fills in its figures; a nil price accepts c's. Shared placements
// depend on the queries, so [Share] adds them last.
func Place(b *memo.Builder, d Deployment, c memo.Candidate, price func(*memo.Candidate) bool) []memo.CandidateID {
	placements := []memo.Placement{{}}
	if d.ResultsRetained {
		placements = append(placements, memo.Placement{Materialization: memo.Kept})
	}
	if d.Ingestion {
		placements = append(placements,
			memo.Placement{Timing: memo.IngestionTime, Pipeline: d.Pipeline},
			memo.Placement{Timing: memo.IngestionTime, Materialization: memo.Kept, Pipeline: d.Pipeline})
	}
	var added []memo.CandidateID
	for _, p := range placements {
		if placed := withPlacement(c, p); price == nil || price(&placed) {
			added = append(added, b.Add(placed))
		}
	}
	return added
}

// Share adds a shared variant of each unmaterialized query-time candidate that
// two queries of one schedule group reach. Call it once the builder holds all
// other candidates and all queries. price gets the variant, and may change its
// figures or refuse it; a nil price accepts it as it is. An operator that is
// shared in its group already is left alone. An error is left for
// [memo.Builder.Freeze] to report.
func Share(b *memo.Builder, price func(*memo.Candidate) bool) {
	m, err := b.Freeze()
	if err != nil {
		return
	}
	offered := make([]bool, m.NumCandidates())
	for schedule, groups := range dominance.Contested(m) {
		for _, g := range groups {
			for _, id := range m.Members(g) {
				c := m.Candidate(id)
				offered[id] = offered[id] || c.Placement == memo.Placement{} && schedule.Aligned(c.Alignment)
			}
		}
	}
	type operator struct {
		group memo.GroupID
		op    string
	}
	byHand := map[operator]bool{}
	for id := range memo.CandidateID(m.NumCandidates()) {
		if c := m.Candidate(id); c.Placement.Materialization == memo.Shared {
			byHand[operator{c.Group, c.Op}] = true
		}
	}
	for id, ok := range offered {
		c := m.Candidate(memo.CandidateID(id))
		if !ok || byHand[operator{c.Group, c.Op}] {
			continue
		}
		shared := withPlacement(*c, memo.Placement{Materialization: memo.Shared})
		if price == nil || price(&shared) {
			b.Add(shared)
		}
	}
}

func withPlacement(c memo.Candidate, p memo.Placement) memo.Candidate {
	c.Placement, c.Inputs = p, slices.Clone(c.Inputs)
	return c
}
