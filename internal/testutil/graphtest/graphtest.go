// Package graphtest runs tests that are files: a tiny memo, and the text that
// some step of the solver is expected to make of it. The flag -update rewrites
// the expected text.
package graphtest

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/memofile"
)

var update = flag.Bool("update", false, "rewrite the expected sections of the test files")

// Case is a txtar file. Its section memo.json is a memo file. If it has a section
// named require, the first query must use the candidate whose operator that names.
type Case struct {
	Memo     *memo.Memo
	Required map[memo.QueryID][]memo.CandidateID

	path    string
	archive *txtar.Archive
}

// Read reads a case.
func Read(t *testing.T, path string) *Case {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	require.NoError(t, err)
	c := &Case{path: path, archive: archive}
	c.Memo, err = memofile.Parse(path, c.section("memo.json").Data)
	require.NoError(t, err)
	for id := range memo.CandidateID(c.Memo.NumCandidates()) {
		i := c.index("require")
		if i >= 0 && c.Memo.Candidate(id).Op == strings.TrimSpace(string(archive.Files[i].Data)) {
			c.Required = map[memo.QueryID][]memo.CandidateID{0: {id}}
		}
	}
	return c
}

// Graph returns the run graph of the case.
func (c *Case) Graph(t *testing.T, o rungraph.Options) *rungraph.Graph {
	t.Helper()
	o.Required = c.Required
	g, err := rungraph.Build(t.Context(), c.Memo, o)
	require.NoError(t, err)
	return g
}

// Expect compares text with a section.
func (c *Case) Expect(t *testing.T, section, got string) {
	t.Helper()
	want := c.section(section)
	if *update {
		want.Data = []byte(got)
		require.NoError(t, os.WriteFile(c.path, txtar.Format(c.archive), 0o644))
	}
	if diff := cmp.Diff(string(want.Data), got); diff != "" {
		t.Errorf("%s, section %s (-want +got; -update rewrites it):\n%s", c.path, section, diff)
	}
}

func (c *Case) index(name string) int {
	return slices.IndexFunc(c.archive.Files, func(f txtar.File) bool { return f.Name == name })
}

// section adds an empty one if there is none.
func (c *Case) section(name string) *txtar.File {
	if c.index(name) < 0 {
		c.archive.Files = append(c.archive.Files, txtar.File{Name: name})
	}
	return &c.archive.Files[c.index(name)]
}
