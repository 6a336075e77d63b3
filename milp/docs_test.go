package milp_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/milp"
)

func TestTheManualShowsTheExamplesModel(t *testing.T) {
	in, err := input.Load(t.Context(), []string{"../examples/windows.json"}, nil)
	require.NoError(t, err)
	model, err := milp.Build(t.Context(), in.Memo, milp.Plain)
	require.NoError(t, err)
	var lp strings.Builder
	require.NoError(t, model.WriteLP(&lp))
	_, rest, _ := strings.Cut(lp.String(), "Minimize\n")
	rows, _, found := strings.Cut(rest, "Bounds\n")
	require.True(t, found)

	page, err := os.ReadFile("../docs/formulation.md")
	require.NoError(t, err)
	require.Contains(t, string(page), rows)
}
