package explain

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/planselect/planselect/internal/human"
	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/memo"
)

const (
	// maxRunsShown cuts off the tree of a very large plan.
	maxRunsShown = 200
	textWidth    = 90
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
	fmt.Fprintf(out, "Cost    %s, with an equal part of what it shares\n", report.CostLine(float64(q.Cost), q.BaselineCost))

	fmt.Fprintf(out, "\n%9s  %s\n", "cost", "run")
	t := tree{out: out, plan: e.plan, query: e.query, shown: map[memo.RunID]bool{}}
	t.write(*q.Root, "", "")
	if t.cut {
		fmt.Fprintf(out, "%9s  cut off after %d runs; plan --format json lists all\n", "", maxRunsShown)
	}
	e.writeAlternatives(out)
	return out.Flush()
}

type tree struct {
	out   io.Writer
	plan  *report.Plan
	query memo.QueryID
	shown map[memo.RunID]bool
	cut   bool
}

// write prints a run after branch, and what lies under it after indent.
func (t *tree) write(id memo.RunID, branch, indent string) {
	run := &t.plan.Runs[id]
	label := human.Clip(run.Label, textWidth)
	if t.shown[id] {
		fmt.Fprintf(t.out, "%9s  %s%s (as above)\n", "", branch, label)
		return
	}
	if len(t.shown) == maxRunsShown {
		t.cut = true
		return
	}
	t.shown[id] = true
	fmt.Fprintf(t.out, "%9s  %s%s\n", human.Cost(run.Cost), branch, label)
	if note := t.note(run); note != "" {
		stem := "│ "
		if len(run.Inputs) == 0 {
			stem = "  "
		}
		fmt.Fprintf(t.out, "%9s  %s%s%s\n", "", indent, stem, note)
	}
	for i, input := range run.Inputs {
		if i < len(run.Inputs)-1 {
			t.write(input, indent+"├─ ", indent+"│  ")
		} else {
			t.write(input, indent+"└─ ", indent+"   ")
		}
	}
}

// note says how a run is placed, and with whom it is shared.
func (t *tree) note(run *report.Run) string {
	facts := slices.DeleteFunc(run.Facts(), func(fact string) bool { return fact == report.SharedRole })
	if len(run.Readers) > 1 {
		own := slices.Index(run.Readers, t.query)
		facts = append(facts, "shared with "+human.Names(slices.Delete(t.plan.ReaderNames(run), own, own+1), textWidth))
	}
	if len(facts) == 0 {
		return ""
	}
	return "(" + strings.Join(facts, ", ") + ")"
}

func (e *Explanation) writeAlternatives(out io.Writer) {
	if len(e.alternatives)+e.untried == 0 {
		fmt.Fprintln(out, "\nThere is no other way to compute this query.")
		return
	}
	fmt.Fprintln(out, "\nWhy not (the best whole plan with each alternative, against this one)")
	// Readers have the higher IDs, so this is the order of the tree.
	ordered := slices.Clone(e.alternatives)
	slices.SortStableFunc(ordered, func(a, b alternative) int { return cmp.Compare(b.replaces, a.replaces) })
	for i, a := range ordered {
		if run := &e.plan.Runs[a.replaces]; i == 0 || ordered[i-1].replaces != a.replaces {
			fmt.Fprintf(out, "  for %s\n", human.Clip(run.GroupName, textWidth))
		}
		fmt.Fprintf(out, "    %s: %s\n", human.Clip(a.label, textWidth), human.Line(a.verdict))
	}
	if e.untried > 0 {
		fmt.Fprintf(out, "  %s not tried; raise --alternatives to see more\n", human.Count(e.untried, "other was", "others were"))
	}
}
