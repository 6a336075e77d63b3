package render_test

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"html"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/internal/testutil/testenv"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

// awkward holds text that some format would read as its own syntax.
var awkward = []string{
	`</script><script>window.ran = true</script>`,
	`<img src=x onerror="window.ran = true"> <!--`,
	`"double" 'single' \N \l back\`,
	"two\nlines\r\x1b[2J\u2028",
	"延迟 задержка مهلة 🚀",
	"&lt; &amp; #quot; `code` **bold** $$x$$ %%{init: {}}%% fa:fa-car",
	`"]; q0 -> q0; end --> {{.}}`,
}

// planOf plans a query for each name. The i-th costs i+1 by itself, and all
// read one shared run. A name is also in the text of its query's group and operator.
func planOf(t testing.TB, names []string) *report.Plan {
	t.Helper()
	var b memo.Builder
	scan := b.Group(memo.Group{Key: "all orders"})
	b.Add(memo.Candidate{Group: scan, Op: "scan", Cost: 1, Placement: memo.Placement{Materialization: memo.Shared}})
	for i, name := range names {
		root := b.Group(memo.Group{Key: "all " + name})
		b.Add(memo.Candidate{Group: root, Op: name, Cost: float64(i + 1), Inputs: []memo.Input{{Group: scan}}})
		b.AddQuery(memo.Query{Name: name, Source: fmt.Sprintf("shop.sql:%d", i+1), Root: root, Schedule: memo.Schedule{Interval: time.Second}})
	}
	return solve(t, &b)
}

// planOfRules plans a rule for each expression.
func planOfRules(t testing.TB, exprs ...string) *report.Plan {
	t.Helper()
	file := "groups:\n- name: g\n  rules:\n"
	for i, expr := range exprs {
		file += fmt.Sprintf("  - {record: r%d, expr: %q}\n", i, expr)
	}
	problem, err := pipeline.Load(t.Context(), []string{"-"}, strings.NewReader(file))
	require.NoError(t, err)
	result, err := selection.Select(t.Context(), problem.Memo, selection.Options{Solver: selection.Builtin})
	require.NoError(t, err)
	return report.New(problem, result)
}

func solve(t testing.TB, b *memo.Builder) *report.Plan {
	t.Helper()
	m, err := b.Freeze()
	require.NoError(t, err)
	result, _ := selection.Select(t.Context(), m, selection.Options{Solver: selection.Builtin})
	require.NotEqual(t, selection.Unknown, result.Status)
	return report.New(&pipeline.Problem{Memo: m}, result)
}

func written(t testing.TB, format func(*report.Plan, io.Writer) error, p *report.Plan) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, format(p, &out))
	return out.String()
}

// assertEachNameShows checks the lines of text in a picture of the awkward names.
func assertEachNameShows(t *testing.T, lines []string) {
	counts := map[string]int{}
	for _, line := range lines {
		counts[line]++
	}
	for _, name := range awkward {
		assert.Equal(t, 2, counts[human.Line(name)], "%q as a query and an operator", name)
		assert.Equal(t, 1, counts[human.Line("all "+name)], "%q in a group", name)
	}
}

func TestGraphvizDrawsAwkwardNamesAsText(t *testing.T) {
	var complaints bytes.Buffer
	dot := exec.Command(testenv.Program(t, "dot"), "-Tsvg")
	dot.Stdin, dot.Stderr = strings.NewReader(written(t, (*report.Plan).WriteDOT, planOf(t, awkward))), &complaints
	svg, err := dot.Output()
	require.NoError(t, err, complaints.String())

	var picture struct {
		Lines []string `xml:"g>g>text"`
	}
	require.NoError(t, xml.Unmarshal(svg, &picture))
	assertEachNameShows(t, picture.Lines)
}

func TestPicturesLabelTheOperandsOfARunWithSeveral(t *testing.T) {
	plan := planOfRules(t, "b - a")
	root := plan.Runs[*plan.Queries[0].Root]
	require.Contains(t, plan.Runs[root.Inputs[1]].GroupName, "a")
	assert.Contains(t, written(t, (*report.Plan).WriteDOT, plan), fmt.Sprintf(`r%d -> r%d [label="$2"`, root.Inputs[1], root.ID))
	assert.Contains(t, written(t, (*report.Plan).WriteMermaid, plan), fmt.Sprintf(`r%d -->|"#36;2"| r%d`, root.Inputs[1], root.ID))
}

func TestMermaidLabelsHoldNoMarkupAndDecodeToTheNames(t *testing.T) {
	node := regexp.MustCompile(`^  [rq]\d+\(?\["((?:[^"#<>&%$*_:;\\` + "`" + `]|#\d+;|<br>)+)"\]\)?:::\w+$`)
	other := regexp.MustCompile(`^(flowchart BT|  %% Cost [\w ]+|  r\d+ --> [rq]\d+|  classDef [\w :#,]+)\n$`)
	var lines []string
	for line := range strings.Lines(written(t, (*report.Plan).WriteMermaid, planOf(t, awkward))) {
		match := node.FindStringSubmatch(strings.TrimSuffix(line, "\n"))
		if match == nil {
			assert.Regexp(t, other, line)
			continue
		}
		for part := range strings.SplitSeq(match[1], "<br>") {
			lines = append(lines, html.UnescapeString(strings.ReplaceAll(part, "#", "&#")))
		}
	}
	assertEachNameShows(t, lines)
}
