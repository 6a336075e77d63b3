package against

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/recording"
	"github.com/planselect/planselect/internal/testutil/testenv"
	"github.com/planselect/planselect/internal/tools/measure/uniform"
)

func loadPaths(t *testing.T, paths ...string) *input.Input {
	t.Helper()
	in, err := input.Load(t.Context(), paths, nil)
	require.NoError(t, err)
	return in
}

// project is the rule files of one folder of the corpus, and a folder that describes a server for them.
func project(t *testing.T, dir string) (files []string, server string) {
	in := loadPaths(t, dir)
	for _, f := range in.RuleFiles {
		files = append(files, f.Path)
	}
	if files = slices.Compact(files); len(files) == 0 {
		return nil, ""
	}
	in, server = loadPaths(t, files...), t.TempDir()
	made, err := uniform.New(t.Context(), in, 30)
	require.NoError(t, err)
	require.NoError(t, made.Describe(t.Context(), in, server))
	return files, server
}

// mistakes spoil an expression, and report whether they could.
var mistakes = map[string]func(parser.Node) bool{
	"a changed window": func(node parser.Node) bool {
		window, ok := node.(*parser.MatrixSelector)
		if !ok || window.Range < time.Minute {
			return false
		}
		window.Range *= 3
		return true
	},
	"a dropped matcher": func(node parser.Node) bool {
		selector, ok := node.(*parser.VectorSelector)
		if !ok || len(selector.LabelMatchers) < 2 || selector.LabelMatchers[0].Name == model.MetricNameLabel || selector.LabelMatchers[0].Value == ".*" {
			return false
		}
		selector.LabelMatchers = selector.LabelMatchers[1:]
		return true
	},
}

// spoil makes a mistake in one rule that was written, and returns its text and how to undo that.
func spoil(in *input.Input, mistake func(parser.Node) bool, unchanged map[string]bool, rng *rand.Rand) (string, func()) {
	rules := rulesOf(in, time.Minute)
	for _, i := range rng.Perm(len(rules)) {
		it, done := rules[i], false
		if it.parse(); unchanged[it.text] || it.tree == nil {
			continue
		}
		parser.Inspect(it.tree, func(node parser.Node, _ []parser.Node) error {
			done = done || mistake(node)
			return nil
		})
		if done {
			node := it.group.Rules[it.position].Expr.Node
			node.Value = effect.Of(it.text).Mark(it.tree.String())
			return it.text + " became " + node.Value, func() { node.Value = it.text }
		}
	}
	return "", nil
}

func TestWhatRulesWritesForThePublicCorpusPassesAndFailsOnceSpoilt(t *testing.T) {
	root := testenv.Corpus(t, "prometheus")
	folders, err := os.ReadDir(root)
	require.NoError(t, err)
	// Nothing has a price, so that every rewrite that saves anything is made.
	eager := recording.Options{MaxNewSeries: 1_000_000}
	loose := eager
	loose.AcrossGroups, loose.StageFrom, loose.SlowFrom = true, time.Hour, 6*time.Hour
	var same, effects int
	for _, folder := range folders {
		t.Run(folder.Name(), func(t *testing.T) {
			files, server := project(t, filepath.Join(root, folder.Name()))
			if files == nil {
				return
			}
			before := loadPaths(t, append(files, server)...)
			for name, o := range map[string]recording.Options{"default": eager, "opt-in": loose} {
				result, err := recording.Plan(t.Context(), before, o)
				require.NoError(t, err)
				out := filepath.Join(t.TempDir(), "out")
				require.NoError(t, result.Write(t.Context(), out, nil))
				after := loadPaths(t, out, server)
				report, err := Compare(t.Context(), before, after, Options{Seed: 1})
				require.NoError(t, err)
				assert.Empty(t, report.Mismatches, "%s: %s", name, textOf(t, report))
				t.Logf("%s: %d same, %d with an effect, not checked: %v", name, report.Same, len(report.Effects), report.NotChecked)
				same, effects = same+report.Same, effects+len(report.Effects)
				assertMistakesFail(t, before, after)
			}
		})
	}
	assert.Positive(t, same)
	assert.Positive(t, effects)
}

func assertMistakesFail(t *testing.T, before, after *input.Input) {
	t.Helper()
	unchanged := map[string]bool{}
	for _, it := range rulesOf(before, time.Minute) {
		unchanged[it.text] = true
	}
	for name, mistake := range mistakes {
		if edit, undo := spoil(after, mistake, unchanged, rand.New(rand.NewPCG(1, 1))); undo != nil {
			report, err := Compare(t.Context(), before, after, Options{Seed: 1})
			require.NoError(t, err)
			assert.NotEmpty(t, report.Mismatches, "%s: %s", name, edit)
			undo()
		}
	}
}
