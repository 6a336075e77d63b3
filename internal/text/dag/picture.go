package dag

import (
	"strconv"
	"strings"

	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/memo"
)

// Picture is a plan to draw. Each format escapes users' text in one place, so
// that it stays text.
type Picture struct {
	// Caption is in our own words, on one line.
	Caption string
	Runs    []Run
	Queries []Query
}

// Query is a node above the runs. Root is nil if there is no plan.
type Query struct {
	Name string
	Root *memo.RunID
}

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

func styleOf(run *Run) style {
	switch {
	case run.Placement.Materialization == memo.Kept || run.Placement.Timing == memo.IngestionTime:
		return keptStyle
	case len(run.Readers) > 1:
		return sharedStyle
	default:
		return ownStyle
	}
}

// Style is "kept", "shared" or "own", by which a picture colours the run.
func (r *Run) Style() string { return styleOf(r).name }

// Summary gives the run's cost and its facts on one line.
func (r *Run) Summary() string {
	return strings.Join(append([]string{"cost " + human.Cost(r.Cost)}, r.Facts()...), ", ")
}

// operand labels the edge to one of a run's inputs, where their order matters.
func operand(run *Run, position int) string {
	if len(run.Inputs) == 1 {
		return ""
	}
	return "$" + strconv.Itoa(position+1)
}

// label returns the lines of a run's node.
func label(run *Run) []string {
	summary := run.Summary()
	if len(run.Readers) > 1 {
		summary += ", " + human.Count(len(run.Readers), "query", "queries")
	}
	lines := []string{human.Clip(run.Label, labelWidth)}
	if !strings.HasSuffix(run.Label, run.GroupName) {
		lines = append(lines, human.Clip(run.GroupName, labelWidth))
	}
	return append(lines, summary)
}
