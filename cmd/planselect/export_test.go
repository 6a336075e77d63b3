package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/solve/highs"
	"github.com/planselect/planselect/internal/testutil/testenv"
)

// highsProgram returns the highs program that was installed with the library.
func highsProgram(t *testing.T) string {
	library, err := highs.Load()
	if err != nil {
		testenv.Missing(t, err)
	}
	return testenv.Program(t, filepath.Join(filepath.Dir(library.Path), "..", "bin", "highs"))
}

func solveWithHiGHS(t *testing.T, program, format, model string) float64 {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "model."+format), []byte(model), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "options"), []byte("mip_rel_gap=0\nmip_abs_gap=0\n"), 0o600))
	command := exec.Command(program, "--options_file", "options", "model."+format)
	command.Dir = dir
	log, err := command.CombinedOutput()
	require.NoError(t, err, string(log))
	// The program reports on a model with no integer column in other words.
	match := regexp.MustCompile(`(?s)(?:Status +Optimal\s+Primal bound|Model status +: Optimal.*?Objective value +:) +(\S+)`).FindSubmatch(log)
	require.NotNil(t, match, string(log))
	cost, err := strconv.ParseFloat(string(match[1]), 64)
	require.NoError(t, err)
	return cost
}

func TestTheHiGHSProgramSolvesExportedModelsToThePlansCost(t *testing.T) {
	program := highsProgram(t)
	for _, path := range []string{shop, "fixture:A", "fixture:B", "fixture:C", "fixture:D"} {
		want := *decode[planJSON](t, succeed(t, "", "plan", path, "--format", "json")).Cost
		for model := range formulations {
			for _, format := range []string{"lp", "mps"} {
				exported := succeed(t, "", "export", path, "--format", format, "--model", model)
				assert.InEpsilon(t, want, solveWithHiGHS(t, program, format, exported), 1e-6, "%s, %s, %s", path, model, format)
			}
		}
	}
}

func TestAnExportedWorkloadPlansTheSame(t *testing.T) {
	for _, path := range []string{"fixture:B", "fixture:C", "../../examples"} {
		direct := decode[planJSON](t, succeed(t, "", "plan", path, "--format", "json"))
		memo := succeed(t, "", "export", path, "--format", "memo")
		assert.Equal(t, direct.Runs, decode[planJSON](t, succeed(t, memo, "plan", "-", "--format", "json")).Runs, path)
	}
}

func TestFixtureAHasOneChoiceOf26(t *testing.T) {
	size := decode[struct {
		Binaries  int
		Variables map[string]int
		GroupList []struct {
			Kind       string
			Candidates int
			EdgesOut   int `json:"edges_out"`
		} `json:"group_list"`
	}](t, succeed(t, "", "size", "fixture:A", "--format", "json"))
	assert.Equal(t, 26, size.Binaries)
	assert.Subset(t, size.Variables, map[string]int{"y": 26, "t": 0})
	var states [][2]int
	for _, g := range size.GroupList {
		if g.Kind == "state" {
			states = append(states, [2]int{g.Candidates, g.EdgesOut})
		}
	}
	assert.Equal(t, [][2]int{{26, 26}}, states)
}
