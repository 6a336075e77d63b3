package milp_test

import (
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
		"fixture:A":                {size{54, 26, 1, 28}, size{4, 0, 0, 0}},
		"fixture:B":                {size{84, 56, 29, 115}, size{12, 4, 8, 16}},
		"fixture:C":                {size{251, 416, 273, 819}, size{24, 3, 36, 36}},
		"fixture:D":                {size{12, 10, 3, 17}, size{12, 2, 14, 18}},
		"../examples/windows.json": {size{6, 4, 2, 9}, size{6, 1, 4, 5}},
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
	}
	require.Empty(t, cmp.Diff(want, got), "-want +got")
}
