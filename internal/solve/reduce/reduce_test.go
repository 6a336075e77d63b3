package reduce

import (
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/testutil/graphtest"
)

func reduced(t *testing.T, c *graphtest.Case, off Off) string {
	t.Helper()
	g := Graph(t.Context(), c.Graph(t, off.BuildOptions()), off, slog.New(slog.DiscardHandler))
	require.NotNil(t, g)
	return g.String()
}

// Each file in testdata is named after a reduction. It shows the graph that all
// the others leave, and the graph with that reduction as well.
func TestEachReductionChangesItsExample(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	var names []Name
	for _, path := range paths {
		name := Name(strings.TrimSuffix(filepath.Base(path), ".txtar"))
		names = append(names, name)
		t.Run(string(name), func(t *testing.T) {
			c := graphtest.Read(t, path)
			before, after := reduced(t, c, Off{name}), reduced(t, c, nil)
			require.NotEqual(t, before, after, "the reduction %s does nothing", name)
			c.Expect(t, "before", before)
			c.Expect(t, "after", after)
		})
	}
	for _, name := range Reductions() {
		assert.True(t, slices.Contains(names, name), "the reduction %s has no file testdata/%[1]s.txtar", name)
	}
}
