package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

const repeatedRules = `kind: PrometheusRule
spec:
  groups:
  - name: é
    rules:
    - alert: A
      expr: |
        max(rate(m[1h])) > 1 or
        max(rate(m[1h])) < 0
`

func TestRulesNeverWriteOverTheirInput(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, dir := range []string{"in/old", "soft", "hard"} {
		require.NoError(t, os.MkdirAll(dir, 0o700))
	}
	require.NoError(t, os.WriteFile("in/a.yaml", []byte(repeatedRules), 0o600))
	require.NoError(t, os.WriteFile("in/old/a.yaml", []byte("version: 1"), 0o600))
	require.NoError(t, os.Symlink("in", "alias"))
	require.NoError(t, os.Symlink("../in/a.yaml", "soft/a.yaml"))
	require.NoError(t, os.Link("in/a.yaml", "hard/a.yaml"))
	for _, args := range []string{
		"in --out in", "in/a.yaml --out in/../in/", "in --out alias", "in --out soft", "in --out hard", "in --out in/old", "soft --out in",
	} {
		o := execute(t.Context(), "", strings.Fields("rules "+args)...)
		require.Equal(t, exitFailure, o.code, args)
		require.Contains(t, o.stderr, "never written over", args)
	}
	text, err := os.ReadFile("in/a.yaml")
	require.NoError(t, err)
	require.Equal(t, repeatedRules, string(text))
}

func TestRulesKeepAFilesEncodingAndLineEndings(t *testing.T) {
	rewrite := func(text string) string {
		in, out := filepath.Join(t.TempDir(), "a.yaml"), t.TempDir()
		require.NoError(t, os.WriteFile(in, []byte(text), 0o600))
		succeed(t, "", "rules", in, "--out", out)
		written, err := os.ReadFile(filepath.Join(out, "a.yaml"))
		require.NoError(t, err)
		return string(written)
	}
	clean := rewrite(repeatedRules)
	require.Contains(t, clean, "- record: ")
	for _, e := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		saved := func(text string) string {
			encoded, err := e.NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			require.NoError(t, err)
			return encoded
		}
		require.Equal(t, saved(clean), rewrite(saved(repeatedRules)))
	}
}
