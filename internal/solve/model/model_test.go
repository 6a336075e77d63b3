package model

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/internal/testutil/graphtest"
)

// rows prints the rows of one family. A column is named by its family, and by
// the node that it selects or the edge that it takes.
func (m *Model) rows(family Family) string {
	names := make([]string, len(m.Cost))
	for c := range names {
		names[c] = fmt.Sprint(m.ColumnFamily[c], "_", c)
	}
	for _, s := range m.g.Slots {
		for e := s.First; e < s.End && s.End-s.First > 1; e++ {
			names[m.Y[e]] = fmt.Sprintf("%s[%d←%d]", m.ColumnFamily[m.Y[e]], s.Owner, m.g.Edges[e].To)
		}
	}
	for v, c := range slices.Backward(m.X) {
		if f := m.ColumnFamily[c]; f == familyRun || f == familyKeep {
			names[c] = fmt.Sprintf("%s[%d]", f, v)
		}
	}
	var out strings.Builder
	for row := range m.NumRows() {
		if m.RowFamily[row] != family {
			continue
		}
		columns, values := m.Row(row)
		for i, c := range columns {
			fmt.Fprintf(&out, "%+g %s ", values[i], names[c])
		}
		relation := "≤"
		if m.RowLower[row] == m.RowUpper[row] {
			relation = "="
		}
		fmt.Fprintf(&out, "%s %g\n", relation, m.RowUpper[row]+0)
	}
	return out.String()
}

// Each file in testdata is named after a family of rows.
func TestEachRowFamilyIsWrittenForItsExample(t *testing.T) {
	for _, family := range []Family{
		"A", "B", "C", "D", "E", "F", "keep", "budget",
		"depend", "forbid", "latency", "require", "readers", "accuracy", "count", "flow",
	} {
		t.Run(string(family), func(t *testing.T) {
			c := graphtest.Read(t, filepath.Join("testdata", string(family)+".txtar"))
			g := c.Graph(t, rungraph.Options{})
			plain, tuned := Plain(g).rows(family), Tuned(g).rows(family)
			require.NotEmpty(t, plain+tuned, "no row of the family %s is written", family)
			c.Expect(t, "graph", g.String())
			c.Expect(t, "plain", plain)
			c.Expect(t, "tuned", tuned)
		})
	}
}

func TestTheTunedModelBranchesOnSharedRunsAndNotOnEdges(t *testing.T) {
	g := graphtest.Read(t, "testdata/flow.txtar").Graph(t, rungraph.Options{})
	binaries := func(m *Model) (families []Family) {
		for c, integer := range m.Integer {
			if integer {
				families = append(families, m.ColumnFamily[c])
			}
		}
		return families
	}
	assert.Equal(t, []Family{familyRun}, binaries(Tuned(g)))
	assert.Equal(t, slices.Repeat([]Family{familyRoot}, 5), binaries(Plain(g)))
}
