package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os/exec"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/selection"
)

// row is one workload and what was measured on it.
type row struct {
	name string
	// family is empty for a workload that is not in the plot.
	family string
	paths  []string
	// generate is nil for files that exist.
	generate func() (workload, error)

	tuned, builtin, plain outcome
	greedyCost            float64
}

// outcome is one run of the whole command.
type outcome struct {
	Status  string     `json:"status"`
	Cost    float64    `json:"cost"`
	Bound   float64    `json:"bound"`
	Queries []struct{} `json:"queries"`

	elapsed   time.Duration
	peakBytes float64
}

func (o outcome) proved() bool { return o.Status == selection.Optimal.String() }

// maxPlainQueries spares the plain model the sizes where it only fills the memory.
const maxPlainQueries = 3000

// measure puts off its own large allocations, since a child's peak memory
// starts from its parent's.
func measure(ctx context.Context, program string, rows []*row) (err error) {
	for _, r := range rows {
		if err := r.write(); err != nil {
			return err
		}
		tuned := make([]outcome, max(*repeats, 1))
		for i := range tuned {
			if tuned[i], err = r.plan(ctx, program); err != nil {
				return err
			}
		}
		slices.SortFunc(tuned, func(a, b outcome) int { return cmp.Compare(a.elapsed, b.elapsed) })
		r.tuned = tuned[len(tuned)/2]
		log.Printf("%s, %d queries: %v", r.name, len(r.tuned.Queries), r.tuned.elapsed.Round(time.Millisecond))
		if r.builtin, err = r.plan(ctx, program, "--solver", "builtin"); err != nil {
			return err
		}
		if len(r.tuned.Queries) <= maxPlainQueries {
			if r.plain, err = r.plan(ctx, program, "--model", "plain", "--time-limit", limit.String()); err != nil {
				return err
			}
		}
	}
	for _, r := range rows {
		problem, err := pipeline.Load(ctx, r.paths, nil)
		if err != nil {
			return err
		}
		greedy, err := selection.Select(ctx, problem.Memo, selection.Options{Solver: selection.Greedy})
		if err != nil {
			return err
		}
		r.greedyCost = greedy.Cost
	}
	return nil
}

func (r *row) plan(ctx context.Context, program string, flags ...string) (outcome, error) {
	command := exec.CommandContext(ctx, program, slices.Concat([]string{"plan", "--format", "json"}, flags, r.paths)...)
	start := time.Now()
	text, err := command.Output()
	if err != nil {
		return outcome{}, fmt.Errorf("%v: %w", command, err)
	}
	o := outcome{elapsed: time.Since(start), peakBytes: peakBytes(command.ProcessState)}
	err = json.Unmarshal(text, &o)
	return o, err
}
