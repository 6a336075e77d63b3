package milp

import "github.com/planselect/planselect/memo"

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
