// Command advisor is a small view advisor built on planselect. It explores the
// join orders of eight queries, picks views within a budget, and replans each day
// as the figures drift. docs/embedding.md walks through it.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/planselect/planselect/explain"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

const (
	megabyte = 1e6
	budget   = 5.4 * megabyte
	// minImprovement is the least gain for which the views are changed.
	minImprovement = 0.01
	days           = 14
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	m, merges, err := optimize(firstDay(), budget)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "The memo has %d groups and %d candidates, after %d merges.\n", m.NumGroups(), m.NumCandidates(), merges)

	best, err := selection.Select(ctx, m, selection.Options{})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "\nWithin %.1f MB the plan is %v at %.3f ms a second.\n", budget/megabyte, best.Status, best.Cost)
	fmt.Fprintf(out, "It keeps %s.\n", strings.Join(viewsOf(m, best.Plan), ", "))

	if err := printWhyNot(ctx, out, m, best, 4); err != nil {
		return err
	}
	if err := printFrontier(ctx, out, m); err != nil {
		return err
	}
	fmt.Fprintln(out, "\nReplanning:")
	return replan(ctx, best.Plan, 2, func(d day) { fmt.Fprintln(out, d) })
}

// viewsOf names the views that a plan keeps.
func viewsOf(m *memo.Memo, plan memo.Plan) []string {
	var names []string
	for _, run := range plan.Runs {
		if name, ok := strings.CutPrefix(m.Candidate(run.Candidate).Op, "refresh "); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func printWhyNot(ctx context.Context, out io.Writer, m *memo.Memo, best selection.Result, q memo.QueryID) error {
	e, err := explain.Query(ctx, m, best, q, 2, selection.Options{})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "\nThe part of %q is %.3f. Why not:\n", m.Query(q).Name, best.Breakdown.Queries[q].Cost)
	for _, a := range e.Alternatives {
		fmt.Fprintf(out, "  %s: %v\n", a.Label, a.Verdict)
	}
	return nil
}

func printFrontier(ctx context.Context, out io.Writer, m *memo.Memo) error {
	points, err := selection.Frontier(ctx, m, nil, selection.Options{})
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "\nWhat a budget buys:")
	for _, p := range points {
		fmt.Fprintf(out, "  %6.3f MB  cost %6.3f  views %d\n", p.Budget/megabyte, p.Cost, len(viewsOf(m, p.Plan)))
	}
	return nil
}
