// Package candidates places operators and connects them: it expands one
// operator into a candidate per placement, offers views, derives the admissible
// edges, and finds the candidates that another one dominates.
package candidates

import (
	"slices"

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
// set, and fills in its figures; a nil price accepts c's. Only the kept
// placements get c's Storage. Shared placements depend on the queries, so
// [Share] adds them last.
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
		placed := withPlacement(c, p)
		if price == nil || price(&placed) {
			added = append(added, b.Add(placed))
		}
	}
	return added
}

func withPlacement(c memo.Candidate, p memo.Placement) memo.Candidate {
	c.Placement, c.Inputs = p, slices.Clone(c.Inputs)
	if p.Materialization != memo.Kept {
		c.Storage = memo.Storage{}
	}
	if p.Timing == memo.IngestionTime {
		c.Storage.Refresh = 0
	}
	return c
}
