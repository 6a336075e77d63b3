package candidates

import (
	"fmt"

	"github.com/planselect/planselect/internal/solve/dominance"
	"github.com/planselect/planselect/memo"
)

// Share adds a shared variant of each unmaterialized query-time candidate that
// two queries of one schedule group reach, or two views of one refresh interval.
// Call it once the builder holds all other candidates and all queries. price
// gets the variant, and may change its figures or refuse it; a nil price accepts
// it as it is. An operator that is shared in its group already is left alone. An
// error is left for [memo.Builder.Freeze] to report.
func Share(b *memo.Builder, price func(*memo.Candidate) bool) {
	m, err := b.Freeze()
	if err != nil {
		// Later additions may complete the memo, which would then share nothing.
		b.Fail(fmt.Errorf("when Share was called: %w", err))
		return
	}
	// After a merge the frozen memo numbers its groups otherwise than the builder.
	built := make([]memo.GroupID, m.NumGroups())
	for g := range built {
		built[g] = b.Group(*m.Group(memo.GroupID(g)))
	}
	var shared memo.Candidate
	for id, ok := range shareable(m) {
		if !ok {
			continue
		}
		shared = withPlacement(*m.Candidate(memo.CandidateID(id)), memo.Placement{Materialization: memo.Shared})
		shared.Group, shared.Pinned = built[shared.Group], false
		for i := range shared.Inputs {
			shared.Inputs[i].Group = built[shared.Inputs[i].Group]
		}
		if price == nil || price(&shared) {
			b.Add(shared)
		}
	}
}

// shareable marks the candidates that Share offers to share.
func shareable(m *memo.Memo) []bool {
	offered := make([]bool, m.NumCandidates())
	for audience, groups := range dominance.Contested(m) {
		for _, g := range groups {
			for _, id := range m.Members(g) {
				// A copy that passes tags on is made again from its origin's variant.
				c, stated := m.Candidate(id), m.Origin(id) == id
				if stated && c.Placement == (memo.Placement{}) && audience.Schedule.Aligned(c.Alignment) {
					offered[id] = true
				}
			}
		}
	}
	for g := range memo.GroupID(m.NumGroups()) {
		sharedOps := map[string]bool{}
		for _, id := range m.Members(g) {
			if c := m.Candidate(id); c.Placement.Materialization == memo.Shared {
				sharedOps[c.Op] = true
			}
		}
		for _, id := range m.Members(g) {
			if len(sharedOps) > 0 && sharedOps[m.Candidate(id).Op] {
				offered[id] = false
			}
		}
	}
	return offered
}
