package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPathsAndFlagsMayComeInAnyOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a", "b", "-c"} {
		require.NoError(t, os.WriteFile(name, []byte("{version: 1, queries: [{name: '"+name+"', expr: up}]}"), 0o600))
	}
	for args, want := range map[string]string{
		"plan a --format json b":                     "a b",
		"plan b --format=json --require-optimal a":   "b a",
		"plan --format json a --workers 1 - b":       "a piped b",
		"plan a --require-optimal b --format json":   "a b",
		"plan a --format json b --workers 1 -- -c -": "a b -c piped",
	} {
		var names []string
		for _, q := range decode[planJSON](t, succeed(t, "{version: 1, queries: [{name: piped, expr: up}]}", strings.Fields(args)...)).Queries {
			names = append(names, q.Name)
		}
		assert.Equal(t, want, strings.Join(names, " "), args)
	}
	for args, want := range map[string]string{"plan a --format": "--format", "plan a --colour red b": "--colour", "plan --format json": "<path>"} {
		o := execute(t.Context(), "", strings.Fields(args)...)
		assert.Equal(t, exitUsage, o.code, args)
		assert.Contains(t, o.stderr, want, args)
	}
}

func TestAFileOfAnyNameOpensAndItsNameStaysTextOnTheTerminal(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, shown := range map[string]string{"caf\xe9.yaml": `caf\xe9.yaml`, "a\x1b[2J\r.yaml": `a\x1b[2J\r.yaml`, "two\nlines.yaml": `two\nlines.yaml`} {
		assert.Contains(t, execute(t.Context(), "", "plan", name).stderr, shown, "missing")
		if err := os.WriteFile(name, []byte("queries: ["), 0o600); err != nil {
			t.Logf("this file system has no such name: %v", err)
			continue
		}
		assert.Contains(t, execute(t.Context(), "", "plan", name).stderr, shown+":", "broken")
		require.NoError(t, os.WriteFile(name, []byte("{version: 1, queries: [{expr: up}, {expr: 'up{'}]}"), 0o600))
		assert.Contains(t, succeed(t, "", "plan", name), shown+":1", "planned")
		assert.Contains(t, execute(t.Context(), "", "size", name).stderr, shown+":1", "skipped")
	}
	assert.NotContains(t, execute(t.Context(), "", "plan", "--\x1b[2J").stderr, "\x1b")
}
