package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/selection"
)

// outcome is one run of a whole command. The zero value stands for no run.
type outcome struct {
	Status  string     `json:"status"`
	Cost    float64    `json:"cost"`
	Bound   float64    `json:"bound"`
	Queries []struct{} `json:"queries"`

	elapsed   time.Duration
	peakBytes float64
}

// refused is the status of a run that printed no result.
const refused = "refused"

func (o outcome) proved() bool { return o.Status == selection.Optimal.String() }

func (o outcome) hasPlan() bool { return o.proved() || o.Status == selection.Feasible.String() }

func (o outcome) gap() float64 {
	if o.proved() {
		return 0
	}
	return 1 - o.Bound/o.Cost
}

// plan runs "planselect plan" once. Of our own program, a refusal is an error.
func (b *bench) plan(ctx context.Context, program string, args ...string) (outcome, error) {
	command := exec.CommandContext(ctx, program, slices.Concat([]string{"plan", "--format", "json"}, args)...)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	start := time.Now()
	// A run with no plan prints its status and fails, so the exit code says too little.
	text, err := command.Output()
	if command.ProcessState == nil || ctx.Err() != nil {
		return outcome{}, cmp.Or(ctx.Err(), err)
	}
	o := outcome{Status: refused, elapsed: time.Since(start), peakBytes: peakBytes(command.ProcessState)}
	if unread := json.Unmarshal(text, &o); unread != nil && program == b.ours {
		return o, fmt.Errorf("%v: %w: %s", command, cmp.Or(err, unread), &stderr)
	}
	return o, nil
}

// medianPlan repeats a run that ends in a proof, and returns the one of median time.
func (b *bench) medianPlan(ctx context.Context, program string, args ...string) (outcome, error) {
	var runs []outcome
	for len(runs) == 0 || len(runs) < b.repeats && runs[0].proved() {
		o, err := b.plan(ctx, program, args...)
		if err != nil {
			return o, err
		}
		runs = append(runs, o)
	}
	slices.SortFunc(runs, func(a, b outcome) int { return cmp.Compare(a.elapsed, b.elapsed) })
	return runs[len(runs)/2], nil
}

// planBoth is medianPlan by our program and, if there is one, by the other.
func (b *bench) planBoth(ctx context.Context, args ...string) (ours, other outcome, err error) {
	ours, err = b.medianPlan(ctx, b.ours, args...)
	if err == nil && b.other != "" {
		other, err = b.medianPlan(ctx, b.other, args...)
	}
	return ours, other, err
}

func (o outcome) timeOrGap() string {
	switch {
	case o.Status == "":
		return "not run"
	case o.proved():
		return seconds(o.elapsed)
	case o.hasPlan():
		return "gap " + percent(o.gap())
	default:
		return o.Status
	}
}

func (o outcome) memory() string {
	if o.peakBytes == 0 {
		return ""
	}
	return human.Bytes(o.peakBytes)
}
