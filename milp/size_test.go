package milp_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/milp"
)

// Growth in either model then shows in review.
func TestTheSizesOfBothModelsArePinned(t *testing.T) {
	type size struct{ Runs, Binaries, Continuous, Rows int }
	type both struct{ Plain, Tuned size }
	want := map[string]both{
	}
	got := map[string]both{}
	for _, path := range []string{"fixture:A", "fixture:B", "fixture:C", "fixture:D", "../examples/windows.json"} {
		problem, err := pipeline.Load(t.Context(), []string{path}, nil)
		require.NoError(t, err)
		measure := func(f milp.Formulation) size {
			m, err := milp.Build(t.Context(), problem.Memo, f)
			require.NoError(t, err)
			s := m.Size()
			return size{s.Runs, s.Binaries, s.Continuous, s.Rows}
		}
		got[path] = both{measure(milp.Plain), measure(milp.Tuned)}
		fmt.Printf("%q: {size{%d, %d, %d, %d}, size{%d, %d, %d, %d}},\n", path, got[path].Plain.Runs, got[path].Plain.Binaries, got[path].Plain.Continuous, got[path].Plain.Rows, got[path].Tuned.Runs, got[path].Tuned.Binaries, got[path].Tuned.Continuous, got[path].Tuned.Rows)
	}
	require.Empty(t, cmp.Diff(want, got), "-want +got")
}
