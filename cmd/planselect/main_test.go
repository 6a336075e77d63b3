package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/solve/highs"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/script")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"planselect": main})
}

// TestScriptsPrintWhatTheyShould runs testdata/script. Figures in expected
// output come from memo files, so that they do not move with PromQL's costs.
func TestScriptsPrintWhatTheyShould(t *testing.T) {
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	library, noHiGHS := highs.Load()
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Condition: func(name string) (bool, error) {
			if name != "highs" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return noHiGHS == nil, nil
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("TESTDATA", filepath.Join(root, "cmd", "planselect", "testdata"))
			env.Setenv("EXAMPLES", filepath.Join(root, "examples"))
			// A script has no home folder in which to find HiGHS.
			if noHiGHS == nil {
				env.Setenv("PLANSELECT_HIGHS", library.Path)
			}
			return nil
		},
	})
}

// outcome is what one run of the program left.
type outcome struct {
	code           int
	stdout, stderr string
}

func execute(ctx context.Context, stdin string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	code := run(ctx, args, streams{stdin: strings.NewReader(stdin), stdout: &stdout, stderr: &stderr})
	return outcome{code, stdout.String(), stderr.String()}
}

// succeed returns the standard output of a run that must exit with 0.
func succeed(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	o := execute(t.Context(), stdin, args...)
	require.Equal(t, exitOK, o.code, o.stderr)
	return o.stdout
}

func decode[T any](t *testing.T, text string) (v T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &v), text)
	return v
}

func TestEveryCommandHasAnExampleAndEveryFlagIsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/commands.md")
	require.NoError(t, err)
	for _, command := range kong.Must(&commands{}).Model.Children {
		require.Contains(t, command.Detail, "\tplanselect "+command.Name)
		require.Contains(t, string(manual), "\n## "+command.Name+"\n")
		for _, f := range command.Flags {
			require.Contains(t, string(manual), "--"+f.Name, "a flag of %s", command.Name)
		}
	}
}
