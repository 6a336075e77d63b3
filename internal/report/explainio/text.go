package explainio

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/planselect/planselect/explain"
	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/internal/text/dag"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/internal/text/tree"
	"github.com/planselect/planselect/memo"
)

const (
	// maxRunsShown cuts off the tree of a very large plan.
	maxRunsShown = 200
	textWidth    = 90
	namesWidth   = 40
)

// WriteText writes the query's plan as a tree, and then its alternatives.
func (e *Explanation) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	q := &e.plan.Queries[e.query]
	fmt.Fprintf(out, "Query   %s\n        %s\n", human.Line(q.Name), human.Line(q.Facts()))
	if q.Expr != "" && q.Expr != q.Name {
		fmt.Fprintf(out, "        %s\n", human.Clip(strings.Join(strings.Fields(q.Expr), " "), 4*textWidth))
	}
	fmt.Fprintf(out, "Status  %s: %s\n", e.plan.Status, e.plan.Proof())
	fmt.Fprintf(out, "Cost    %s\n\n", report.CostLine(float64(q.Cost), q.BaselineCost))

	t := runTree{out: out, plan: e.plan, query: e.query, shown: map[memo.RunID]bool{}}
	t.line("cost", "its part", "run")
	tree.Walk(*q.Root, t.write)
	if t.cut {
		t.line("", "", fmt.Sprintf("cut off after %d runs; plan --format json lists all", maxRunsShown))
	}
	e.writeAlternatives(out)
	return out.Flush()
}

type runTree struct {
	out   io.Writer
	plan  *report.Plan
	query memo.QueryID
	shown map[memo.RunID]bool
	cut   bool
}

func (t *runTree) line(cost, part, text string) {
	fmt.Fprintf(t.out, "%10s %10s  %s\n", cost, part, text)
}

// write prints a run, and returns the inputs to print under it.
func (t *runTree) write(id memo.RunID, at tree.Prefix) []memo.RunID {
	run := &t.plan.Runs[id]
	label := human.Clip(run.Label, textWidth)
	if t.shown[id] {
		t.line("", "", at.Branch+label+" (as above)")
		return nil
	}
	if len(t.shown) == maxRunsShown {
		t.cut = true
		return nil
	}
	t.shown[id] = true
	part := human.Cost(run.Share())
	if run.IsSource() {
		part = "-"
	}
	t.line(human.Cost(run.Cost), part, at.Branch+label)
	if note := t.note(run); note != "" {
		stem := "│ "
		if len(run.Inputs) == 0 {
			stem = "  "
		}
		t.line("", "", at.Indent+stem+note)
	}
	return run.Inputs
}

// note says how a run is placed, and with whom it is shared.
func (t *runTree) note(run *dag.Run) string {
	facts := slices.DeleteFunc(run.Facts(), func(fact string) bool { return fact == dag.SharedRole })
	if len(run.Readers) > 1 {
		own := slices.Index(run.Readers, t.query)
		facts = append(facts, "shared with "+human.Names(slices.Delete(t.plan.ReaderNames(run), own, own+1), namesWidth))
	}
	if len(facts) == 0 {
		return ""
	}
	return "(" + strings.Join(facts, ", ") + ")"
}

func (e *Explanation) writeAlternatives(out io.Writer) {
	if len(e.Alternatives)+e.Untried == 0 {
		fmt.Fprintln(out, "\nThere is no other way to compute this query.")
		return
	}
	fmt.Fprintln(out, "\nWhy not (the best whole plan with each alternative, against this one)")
	// Readers have the higher IDs, so results come before their inputs.
	ordered := slices.Clone(e.Alternatives)
	slices.SortStableFunc(ordered, func(a, b explain.Alternative) int {
		return cmp.Or(cmp.Compare(b.Replaces, a.Replaces), cmp.Compare(a.Extra, b.Extra))
	})
	width := 0
	for _, a := range ordered {
		width = max(width, len(a.String()))
	}
	for i, a := range ordered {
		if run := &e.plan.Runs[a.Replaces]; i == 0 || ordered[i-1].Replaces != a.Replaces {
			fmt.Fprintf(out, "  for %s\n", human.Clip(run.GroupName, textWidth))
		}
		fmt.Fprintf(out, "    %*s  %s\n", width, a.String(), human.Clip(a.Label, 2*textWidth))
		if a.Reason != "" {
			fmt.Fprintf(out, "    %*s    %s\n", width, "", human.Line(a.Reason))
		}
	}
	if e.Untried > 0 {
		fmt.Fprintf(out, "  %s not tried; raise --alternatives to see more\n", human.Count(e.Untried, "other was", "others were"))
	}
}
