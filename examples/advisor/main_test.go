package main

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/internal/testutil/testenv"
	"github.com/planselect/planselect/selection"
)

func TestTheTutorialShowsWhatTheProgramPrints(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	tutorial, err := os.ReadFile("../../docs/embedding.md")
	require.NoError(t, err)
	for paragraph := range strings.SplitSeq(out.String(), "\n\n") {
		require.True(t, strings.Contains(string(tutorial), paragraph), "the tutorial lacks:\n%s", paragraph)
	}
}

func TestNoViewChangesForASmallGainUnlessTheBudgetForcesIt(t *testing.T) {
	first, _, err := optimize(firstDay(), budget)
	require.NoError(t, err)
	best, err := selection.Select(t.Context(), first, selection.Options{})
	require.NoError(t, err)
	seen := map[string]int{}
	for seed := range uint64(12) {
		plan := best.Plan
		require.NoError(t, replan(t.Context(), plan, seed, func(d day) {
			old, err := d.memo.Carry(plan)
			require.NoError(t, err)
			cold, err := selection.Select(t.Context(), d.memo, selection.Options{Start: plan})
			require.NoError(t, err)
			plan = d.Plan
			_, invalid := costs.PlanCost(d.memo, old)
			switch views := viewsOf(d.memo, d.Plan); {
			case invalid != nil:
				require.ErrorContains(t, invalid, "over the limit")
				seen["forced"]++
			case !slices.Equal(views, viewsOf(d.memo, old)):
				require.Less(t, d.Cost, d.Changes.StartCost*(1-minImprovement))
				seen["gained"]++
			case !slices.Equal(views, viewsOf(d.memo, cold.Plan)):
				seen["spared"]++
			}
			require.GreaterOrEqual(t, cold.Cost, d.Cost*(1-minImprovement))
		}))
	}
	t.Log(seen)
	require.Len(t, seen, 3)
}

func TestItImportsOnlyPublicPackagesAndNothingOfPrometheus(t *testing.T) {
	list := func(field string) string {
		out, err := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "list", "-f", field, ".").Output()
		require.NoError(t, err)
		require.Contains(t, string(out), "planselect/selection")
		return string(out)
	}
	require.NotContains(t, list("{{.Imports}}"), "internal")
	require.NotContains(t, list("{{.Deps}}"), "prometheus")
}

func TestItBuildsStaticallyWithoutHiGHS(t *testing.T) {
	program := filepath.Join(t.TempDir(), "advisor")
	build := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "build", "-tags", "nohighs", "-o", program, ".")
	build.Env = append(os.Environ(), "GOOS=linux")
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
	file, err := elf.Open(program)
	require.NoError(t, err)
	defer file.Close()
	require.Nil(t, file.Section(".interp"), "it needs a dynamic linker")
}
