package recording

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/recording/term"
	"github.com/planselect/planselect/internal/testutil/testenv"
	"github.com/planselect/planselect/internal/verify/memstore"
)

// publicRuleFiles returns the text of each rule file of the corpus, by path.
func publicRuleFiles(t *testing.T) map[string]string {
	root, files := testenv.Corpus(t, "prometheus"), map[string]string{}
	in, err := input.Load(t.Context(), []string{root}, nil)
	require.NoError(t, err)
	for _, f := range in.RuleFiles {
		text, err := fs.ReadFile(os.DirFS(root), filepath.ToSlash(f.Relative))
		require.NoError(t, err)
		files[f.Relative] = string(text)
	}
	return files
}

// generousStatistics gives all the evidence that a file's rewrites could ask for:
// many series of each metric, two values of each label, and no other writers.
func generousStatistics(t *testing.T, text string) string {
	recorded, read, labels := map[string]bool{}, map[string]bool{}, map[string]int{}
	for _, g := range loadable(t, text) {
		for _, r := range g.Rules {
			recorded[r.Record] = true
			parsed, err := term.Parse(r.Expr)
			require.NoError(t, err)
			for part := range parsed.All() {
				read[part.Metric()] = true
				for _, label := range slices.Concat(part.Labels.Labels, part.Normal.Selector.Filters().Labels().Labels) {
					labels[label] = 2
				}
			}
		}
	}
	counts, err := json.Marshal(labels)
	require.NoError(t, err)
	statistics := "version: 2\ndefaults: {interval: 1m}\nmetrics:\n"
	for name := range recorded {
		if name != "" {
			statistics += fmt.Sprintf("  %q: {other_writers: false}\n", name)
		}
	}
	for name := range read {
		if name != "" && !recorded[name] {
			statistics += fmt.Sprintf("  %q: {series: 5000, sample_interval: 15s, sparsest_interval: 15s, labels: %s, "+
				"selectors: [{window: 31d, series: 5000, samples: 892800000}]}\n", name, counts)
		}
	}
	return statistics
}

func passesPromtool(t *testing.T, text string) bool {
	arguments := []string{"check", "rules"}
	for _, file := range ruleFiles(t, text) {
		path := filepath.Join(t.TempDir(), "rules.yaml")
		require.NoError(t, os.WriteFile(path, []byte(file), 0o600))
		arguments = append(arguments, path)
	}
	return exec.CommandContext(t.Context(), testenv.Program(t, "promtool"), arguments...).Run() == nil
}

func TestPublicRulesStayValidKeepTheirResultsAndSettle(t *testing.T) {
	loose := eager()
	loose.AcrossGroups, loose.StageFrom, loose.SlowFrom = true, time.Hour, 6*time.Hour
	settings := map[string]Options{"default": DefaultOptions(), "eager": eager(), "loose": loose}
	files, times := publicRuleFiles(t), minutes(8, 3)
	type tally struct{ files, rules, withResults, compared int }
	tallies := map[string]tally{}
	for path, text := range files {
		t.Run(path, func(t *testing.T) {
			statistics := generousStatistics(t, text)
			data := sync.OnceValue(func() *memstore.Store { return seriesFor(t, text, 1, times) })
			original := sync.OnceValue(func() outcome { return evaluate(t, text, data(), times) })
			for name, o := range settings {
				out, report := plan(t, o, text, statistics)
				if len(report.Changes) == 0 {
					require.Equal(t, text, out)
					continue
				}
				requireSettled(t, o, out, statistics)
				for _, lenient := range []bool{false, true} {
					_, faults := checkRules(t, text, lenient)
					_, faultsNow := checkRules(t, out, lenient)
					require.Len(t, faultsNow, len(faults), name)
				}
				require.True(t, passesPromtool(t, out) || !passesPromtool(t, text), name)
				sum := tallies[name]
				sum.files, sum.rules = sum.files+1, sum.rules+len(report.Changes)
				if name != "loose" {
					before := original()
					require.Empty(t, differences(before, evaluate(t, out, data(), times)), name)
					sum.compared, sum.withResults = sum.compared+len(before), sum.withResults+withResults(report, before)
				}
				tallies[name] = sum
			}
		})
	}
	t.Logf("of %d files: %+v", len(files), tallies)
	require.Greater(t, tallies["default"].withResults, tallies["default"].rules*3/4, "too few changed rules gave anything to compare")
}

// withResults counts the changed rules that recorded a sample or raised an alert.
func withResults(report Report, o outcome) (n int) {
	for _, c := range report.Changes {
		for key := range o {
			if strings.Contains(key, `name__="`+c.Name+`"`) || strings.Contains(key, `alertname="`+c.Name+`"`) {
				n++
				break
			}
		}
	}
	return n
}
