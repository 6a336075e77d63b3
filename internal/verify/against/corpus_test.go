package against

import (
	"flag"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/input/rulefile"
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

// describeServer returns a folder with the statistics of a server that has always run the input's rules.
func describeServer(t *testing.T, server *uniform.Server, in *input.Input) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, server.Describe(t.Context(), in, dir))
	return dir
}

// rewrite returns the folder that "planselect rules" writes.
func rewrite(t *testing.T, in *input.Input, o recording.Options) string {
	t.Helper()
	result, err := recording.Plan(t.Context(), in, o)
	require.NoError(t, err)
	out := filepath.Join(t.TempDir(), "out")
	require.NoError(t, result.Write(t.Context(), out, nil))
	return out
}

// mistakes spoil an expression, and report whether they could.
var mistakes = map[string]func(parser.Node, []parser.Node) bool{
	"a changed window": func(node parser.Node, _ []parser.Node) bool {
		window, ok := node.(*parser.MatrixSelector)
		if !ok || window.Range < time.Minute {
			return false
		}
		window.Range *= 3
		return true
	},
	// Only one on a label that is summed away: the other side of a join may repeat any other.
	"a dropped matcher": func(node parser.Node, above []parser.Node) bool {
		selector, ok := node.(*parser.VectorSelector)
		if !ok {
			return false
		}
		i := slices.IndexFunc(selector.LabelMatchers, func(m *labels.Matcher) bool {
			return m.Name != model.MetricNameLabel && m.Value != ".*" && slices.ContainsFunc(above, func(node parser.Node) bool {
				sum, ok := node.(*parser.AggregateExpr)
				return ok && sum.Op == parser.SUM && slices.Contains(sum.Grouping, m.Name) == sum.Without
			})
		})
		if i >= 0 {
			selector.LabelMatchers = slices.Delete(selector.LabelMatchers, i, i+1)
		}
		return i >= 0
	},
}

// spoil makes a mistake in one rule that was written, and returns its text and how to undo that.
func spoil(in *input.Input, mistake func(parser.Node, []parser.Node) bool, unchanged map[string]bool, rng *rand.Rand) (string, func()) {
	rules := rulesOf(in, time.Minute)
	for _, i := range rng.Perm(len(rules)) {
		it, done := rules[i], false
		if it.parse(); unchanged[it.text] || it.tree == nil {
			continue
		}
		parser.Inspect(it.tree, func(node parser.Node, above []parser.Node) error {
			done = done || mistake(node, above)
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

var wholeCorpus = flag.Bool("whole-corpus", false, "check every project of the corpus, which takes minutes")

// deployments returns the paths in the corpus that each stand for one server. The
// files of a collection are taken one by one: together, a single selector that
// matches any name would rule out every rewrite.
func deployments(t *testing.T, root string) []string {
	if !*wholeCorpus {
		return []string{filepath.Join(root, "thanos")}
	}
	folders, err := filepath.Glob(filepath.Join(root, "*"))
	require.NoError(t, err)
	var paths []string
	for _, folder := range folders {
		if name := filepath.Base(folder); name != "sloth" && name != "awesome-prometheus-alerts" {
			paths = append(paths, folder)
			continue
		}
		for _, file := range loadPaths(t, folder).RuleFiles {
			if slices.ContainsFunc(file.Groups, func(g rulefile.Group) bool { return len(g.Rules) > 0 }) {
				paths = append(paths, file.Path)
			}
		}
	}
	return slices.Compact(paths)
}

func TestWhatRulesWritesForThePublicCorpusPassesAndFailsOnceSpoilt(t *testing.T) {
	// Nothing has a price, so that every rewrite that saves anything is made.
	eager := recording.Options{MaxNewSeries: 1_000_000}
	loose := eager
	loose.AcrossGroups, loose.Dashboards, loose.StageFrom, loose.SlowFrom = true, true, time.Hour, 6*time.Hour
	warmUp := loose
	warmUp.WarmUp = true

	root := testenv.Corpus(t, "prometheus")
	var same, effects, unchecked, caught int
	for _, path := range deployments(t, root) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			in := loadPaths(t, path)
			if len(in.RuleFiles) == 0 {
				return
			}
			server, err := uniform.New(t.Context(), in, 20)
			require.NoError(t, err)
			statistics := describeServer(t, server, in)
			before := loadPaths(t, path, statistics)
			warming := rewrite(t, before, warmUp)
			warmed := loadPaths(t, warming, describeServer(t, server, loadPaths(t, warming)))
			for _, out := range []string{rewrite(t, before, eager), warming, rewrite(t, warmed, loose)} {
				after := loadPaths(t, out, statistics)
				report, err := Compare(t.Context(), before, after, Options{Seed: 1})
				require.NoError(t, err)
				require.Empty(t, report.Mismatches, textOf(t, report))
				same, effects, unchecked = same+report.Same, effects+len(report.Effects), unchecked+len(report.NotChecked)
				// Each mistake runs every changed rule again, so the largest output is spared.
				// So is a warm-up, whose new rules nothing reads yet.
				if ran := report.Same + len(report.Effects); ran > 0 && len(report.Effects) < 100 && out != warming {
					caught += assertMistakesFail(t, before, after)
				}
			}
		})
	}
	t.Logf("%d with the same result, %d within their effect, %d not checked; %d mistakes caught", same, effects, unchecked, caught)
	assert.Positive(t, min(same, effects, caught))
}

// assertMistakesFail spoils new files in each way, and returns how many it could.
func assertMistakesFail(t *testing.T, before, after *input.Input) int {
	t.Helper()
	made := 0
	assertFails := func(mistake string) {
		report, err := Compare(t.Context(), before, after, Options{Seed: 1})
		require.NoError(t, err)
		assert.NotEmpty(t, report.Mismatches, mistake)
		made++
	}
	unchanged := map[string]bool{}
	for _, it := range rulesOf(before, time.Minute) {
		unchanged[it.text] = true
	}
	for name, mistake := range mistakes {
		if edit, undo := spoil(after, mistake, unchanged, rand.New(rand.NewPCG(1, 1))); undo != nil {
			assertFails(name + ": " + edit)
			undo()
		}
	}
	g := &after.RuleFiles[0].Groups[0]
	g.Rules = g.Rules[1:]
	assertFails("a missing rule")
	return made
}
