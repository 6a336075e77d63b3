package milp

import (
	"slices"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/internal/solve/model"
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/memo"
)

// Size counts a model and the memo under it.
type Size struct {
	Groups     int
	Candidates int
	// Edges counts the admissible (producer, consumer, input) triples.
	Edges int
	// RuledOut counts the triples that properties or placements exclude (row G).
	RuledOut int
	Contexts int
	Runs     int

	Binaries   int
	Continuous int
	Rows       int
	Nonzeros   int
	// Variables counts columns by family. x, y, z and t are always listed.
	Variables []Count
	// RowFamilies counts rows by family. A to F are always listed.
	RowFamilies []Count
	// GroupList follows the memo's groups.
	GroupList []GroupSize
}

// Count is the size of one family of columns or rows.
type Count struct {
	Family string
	N      int
}

// GroupSize counts one group.
type GroupSize struct {
	ID         memo.GroupID
	Candidates int
	// EdgesOut counts the edges from the group's candidates to their readers.
	EdgesOut int
}

// Size counts the model. The memo's figures are the same in both formulations.
func (m *Model) Size() Size {
	p, size := m.program, memoSize(m.graph.Memo)
	contexts := map[int32]bool{}
	for _, n := range m.graph.Nodes {
		if n.Kind == rungraph.Run {
			size.Runs++
		}
		if n.Kind != rungraph.Settled {
			contexts[n.Context] = true
		}
	}
	for _, binary := range p.Integer {
		if binary {
			size.Binaries++
		}
	}
	// The column fixed at 1 is a constant, not a variable.
	variables := p.ColumnFamily[model.One+1:]
	size.Contexts, size.Continuous = len(contexts), len(variables)-size.Binaries
	size.Rows, size.Nonzeros = len(p.RowFamily), len(p.Value)
	size.Variables = tally(variables, "x", "y", "z", "t")
	size.RowFamilies = tally(p.RowFamily, "A", "B", "C", "D", "E", "F")
	return size
}

func memoSize(m *memo.Memo) Size {
	size := Size{Groups: m.NumGroups(), Candidates: m.NumCandidates(), GroupList: make([]GroupSize, m.NumGroups())}
	for g := range memo.GroupID(m.NumGroups()) {
		size.GroupList[g] = GroupSize{ID: g, Candidates: len(m.Members(g))}
	}
	for id := range memo.CandidateID(m.NumCandidates()) {
		for i, in := range m.Candidate(id).Inputs {
			edges := len(candidates.Producers(m, id, i))
			size.Edges += edges
			size.RuledOut += len(m.Members(in.Group)) - edges
			size.GroupList[in.Group].EdgesOut += edges
		}
	}
	return size
}

func tally(families []model.Family, always ...string) []Count {
	var counts []Count
	for _, family := range always {
		counts = append(counts, Count{Family: family})
	}
	for _, family := range families {
		i := slices.IndexFunc(counts, func(c Count) bool { return c.Family == string(family) })
		if i < 0 {
			i, counts = len(counts), append(counts, Count{Family: string(family)})
		}
		counts[i].N++
	}
	return counts
}
