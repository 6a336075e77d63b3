package internal

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/testutil/testenv"
)

const module = "github.com/planselect/planselect/"

// folders are in the order of doc.go.
var folders = []string{"text", "solve", "prom", "input", "report", "verify", "recording", "testutil", "tools"}

// linked lists, for each package of the module, all that it links.
func linked(t *testing.T) map[string][]string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...").Output()
	require.NoError(t, err)
	deps := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "./")) {
		paths := strings.Fields(line)
		deps[paths[0]] = paths[1:]
	}
	return deps
}

// rank is the place of a package's folder, or -1 if the package is not under internal.
func rank(path string) int {
	rest, ok := strings.CutPrefix(path, "./internal/")
	if !ok {
		return -1
	}
	folder, _, _ := strings.Cut(rest, "/")
	return slices.Index(folders, folder)
}

func TestEveryFolderIsListedAndSaysWhatItIsFor(t *testing.T) {
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	var found []string
	for _, entry := range entries {
		if entry.IsDir() {
			found = append(found, entry.Name())
			assert.FileExists(t, filepath.Join(entry.Name(), "doc.go"))
		}
	}
	require.ElementsMatch(t, folders, found)
}

func TestNoImportPointsBackUpEvenThroughAPublicPackage(t *testing.T) {
	checked := 0
	for path, deps := range linked(t) {
		if rank(path) < 0 {
			continue
		}
		checked++
		for _, dep := range deps {
			assert.LessOrEqual(t, rank(dep), rank(path), "%s links %s", path, dep)
		}
	}
	require.Greater(t, checked, len(folders))
}

func TestTheProgramLinksNoTestHelpAndNoTool(t *testing.T) {
	deps := linked(t)["./cmd/planselect"]
	require.Contains(t, deps, "./selection")
	for _, dep := range deps {
		assert.Less(t, rank(dep), slices.Index(folders, "testutil"), dep)
	}
}

func TestTheEngineLinksNothingOfPrometheus(t *testing.T) {
	deps := linked(t)
	for _, path := range []string{"./memo", "./candidates", "./costs", "./milp", "./selection", "./explain", "./diagram"} {
		require.NotEmpty(t, deps[path], path)
		for _, dep := range deps[path] {
			assert.NotContains(t, dep, "prometheus", "%s links it", path)
		}
	}
}

func TestTheCheckOfAPlanLinksNothingOfTheSolver(t *testing.T) {
	deps := linked(t)["./costs"]
	require.Contains(t, deps, "./memo")
	for _, dep := range deps {
		assert.Less(t, rank(dep), slices.Index(folders, "solve"), dep)
	}
}
