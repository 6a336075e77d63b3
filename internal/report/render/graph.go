// Package render draws a plan as DOT, Mermaid or one offline HTML page, and the
// changes of the rules command as such a page. Each format escapes users' text
// in one place, so that it stays text.
package render

import (
	"strconv"
	"strings"

	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/internal/report/human"
	"github.com/planselect/planselect/memo"
)

// labelWidth bounds a line of a node's label.
const labelWidth = 72

// style is how a node is marked.
type style struct{ name, fill, stroke, text string }

var (
	queryStyle  = style{"query", "#1b2029", "#1b2029", "#ffffff"}
	ownStyle    = style{"own", "#ffffff", "#9aa3b2", "#1b2029"}
	sharedStyle = style{"shared", "#e8f0fe", "#2563c9", "#1b2029"}
	keptStyle   = style{"kept", "#e3f6ee", "#14805e", "#1b2029"}
)

func styleOf(run *report.Run) style {
	switch {
	case run.Placement.Materialization == memo.Kept || run.Placement.Timing == memo.IngestionTime:
		return keptStyle
	case len(run.Readers) > 1:
		return sharedStyle
	default:
		return ownStyle
	}
}

func facts(run *report.Run) string {
	return strings.Join(append([]string{"cost " + human.Cost(run.Cost)}, run.Facts()...), ", ")
}

// operand labels the edge to one of a run's inputs, where their order matters.
func operand(run *report.Run, position int) string {
	if len(run.Inputs) == 1 {
		return ""
	}
	return "$" + strconv.Itoa(position+1)
}

// label returns the lines of a run's node.
func label(run *report.Run) []string {
	summary := facts(run)
	if len(run.Readers) > 1 {
		summary += ", " + human.Count(len(run.Readers), "query", "queries")
	}
	lines := []string{human.Clip(run.Label, labelWidth)}
	if !strings.HasSuffix(run.Label, run.GroupName) {
		lines = append(lines, human.Clip(run.GroupName, labelWidth))
	}
	return append(lines, summary)
}
