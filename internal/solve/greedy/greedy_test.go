package greedy_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/solve/greedy"
	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/internal/testutil/memotest"
)

func TestTheEndOfTimeStopsPlanningButLosesNoWholePlan(t *testing.T) {
	m, err := memotest.Locations(1, 2000, 100, 60, 2)
	require.NoError(t, err)
	g, err := rungraph.Build(t.Context(), m, reduce.Off(nil).BuildOptions())
	require.NoError(t, err)
	planner := greedy.New(g)
	whole := planner.Plan(t.Context(), nil)
	require.NotNil(t, whole)

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	require.Nil(t, planner.Plan(ended, nil), "the graph must be large enough to be interrupted")
	for name, keep := range map[string]func(context.Context, rungraph.Choice) rungraph.Choice{"Plan": planner.Plan, "Repair": planner.Repair} {
		kept := keep(ended, whole)
		require.NotNil(t, kept, name)
		require.Equal(t, g.EdgesTaken(whole), g.EdgesTaken(kept), name)
	}
}
