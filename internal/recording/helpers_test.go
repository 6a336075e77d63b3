package recording

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input"
)

// eager takes every change that saves anything.
func eager() Options { return Options{MaxNewSeries: math.MaxInt32} }

// save writes texts to a new folder, in which they sort as they are given.
func save(t testing.TB, texts ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i, text := range texts {
		require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), []byte(text), 0o600))
	}
	return dir
}

func load(t testing.TB, paths ...string) *input.Input {
	t.Helper()
	in, err := input.Load(t.Context(), paths, nil)
	if empty, ok := errors.AsType[*input.NoQueriesError](err); ok {
		in, err = empty.Input, nil
	}
	require.NoError(t, err)
	return in
}

func planPaths(t testing.TB, o Options, paths ...string) *Result {
	t.Helper()
	result, err := Plan(t.Context(), load(t, paths...), o)
	require.NoError(t, err)
	return result
}

// plan rewrites one rule file, with any other files beside it.
func plan(t testing.TB, o Options, text string, others ...string) (string, Report) {
	t.Helper()
	result := planPaths(t, o, save(t, append([]string{text}, others...)...))
	return string(result.Files[0].Data), result.Report
}

// requireSettled requires that a run on text change nothing.
func requireSettled(t testing.TB, o Options, text string, others ...string) Report {
	t.Helper()
	again, report := plan(t, o, text, others...)
	require.Equal(t, text, again)
	require.Empty(t, report.Changes)
	return report
}

func checksOf(report Report) []string {
	return each(report.HeldBack, func(h Held) string { return h.Check })
}

// statistics describes metrics of 6,000 series as a server would: with few values
// of each label, sampled every 15s, and with no churn. Nothing else writes x.
func statistics(metrics ...string) string {
	text := "version: 2\nmetrics:\n  x: {other_writers: false}\n"
	for _, name := range metrics {
		text += fmt.Sprintf(`  %q:
    series: 6000
    sample_interval: 15s
    sparsest_interval: 15s
    labels: {job: 2, code: 3, pod: 4, i: 2, j: 2, le: 5}
    selectors:
    - {window: 30d, series: 6000, samples: 1036800000}
    - {match: '{code="500"}', series: 600}
`, name)
	}
	return text
}

// history is the statistics of a name that only its rules have written for so long.
func history(name, length string) string {
	return fmt.Sprintf("version: 2\nmetrics: {%q: {history: %s, other_writers: false}}", name, length)
}

var measured = statistics("a", "b")

// groupOf writes a group from lines of "name = expr". A name that starts with a
// capital is an alert's, and more keys of the rule can follow " ; ".
func groupOf(name, keys string, lines ...string) string {
	text := "- name: " + name + "\n"
	if keys != "" {
		text += "  " + keys + "\n"
	}
	text += "  rules:\n"
	for _, line := range lines {
		name, rest, _ := strings.Cut(line, " = ")
		expr, more, _ := strings.Cut(rest, " ; ")
		kind := "record"
		if name != strings.ToLower(name) {
			kind = "alert"
		}
		text += fmt.Sprintf("  - %s: %s\n    expr: %q\n    %s\n", kind, name, expr, more)
	}
	return text
}

func fileOf(lines ...string) string { return "groups:\n" + groupOf("g", "interval: 1m", lines...) }

var (
	addedNames = regexp.MustCompile(`[\w:]+_ps[0-9a-f]{6}`)
	freshRead  = regexp.MustCompile(`last_over_time\(([^()]*)\[1ms\]\)`)
)

// linesOf is the reverse of groupOf, with added rules named new1, new2 and so on,
// and with <r> for what r recorded in this evaluation.
func linesOf(t *testing.T, text string) (lines []string) {
	short := map[string]string{}
	for _, g := range loadable(t, text) {
		for _, r := range g.Rules {
			line := r.Record + r.Alert + " = " + freshRead.ReplaceAllString(strings.Join(strings.Fields(r.Expr), " "), "<$1>")
			lines = append(lines, addedNames.ReplaceAllStringFunc(line, func(name string) string {
				if short[name] == "" {
					short[name] = fmt.Sprint("new", len(short)+1)
				}
				return short[name]
			}))
		}
	}
	return lines
}
