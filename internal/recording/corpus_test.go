package recording

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input"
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
	loose.AcrossGroups, loose.StageFrom = true, time.Hour
	settings := map[string]Options{"default": DefaultOptions(), "eager": eager(), "loose": loose}
	files, times := publicRuleFiles(t), minutes(8, 3)
	type tally struct{ files, rules, withResults, compared int }
	tallies := map[string]tally{}
	for path, text := range files {
		t.Run(path, func(t *testing.T) {
			data := sync.OnceValue(func() *memstore.Store { return seriesFor(t, text, 1, times) })
			original := sync.OnceValue(func() outcome { return evaluate(t, text, data(), times) })
			for name, o := range settings {
				out, report := plan(t, o, text)
				if len(report.Changes) == 0 {
					require.Equal(t, text, out)
					continue
				}
				requireSettled(t, o, out)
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
