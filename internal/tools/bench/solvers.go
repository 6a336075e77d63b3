package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/planselect/planselect/selection"
)

// rival is a MIP solver's own program, with its default settings but a gap of 0.
type rival struct {
	name, program string
	args          func(b *bench, model string) []string
	// The expressions find, in its log, that it proved the optimum, and the two figures.
	optimal, cost, bound *regexp.Regexp
}

const highsOptions = "highs.txt"

var rivals = []rival{
	{
		name: "HiGHS", program: "highs",
		args: func(b *bench, model string) []string {
			return []string{"--options_file", highsOptions, "--time_limit", fmt.Sprint(b.solverLimit.Seconds()), model}
		},
		optimal: regexp.MustCompile(`(?m)^ +Status +Optimal`),
		cost:    regexp.MustCompile(`(?m)^ +Primal bound +(\S+)`),
		bound:   regexp.MustCompile(`(?m)^ +Dual bound +(\S+)`),
	},
	{
		name: "SCIP", program: "scip",
		args: func(b *bench, model string) []string {
			return []string{"-c", fmt.Sprintf("set limits time %v read %s optimize quit", b.solverLimit.Seconds(), model)}
		},
		optimal: regexp.MustCompile(`(?m)^SCIP Status +:.*\[optimal solution found\]`),
		cost:    regexp.MustCompile(`(?m)^Primal Bound +: +(\S+)`),
		bound:   regexp.MustCompile(`(?m)^Dual Bound +: +(\S+)`),
	},
}

// find looks where the scripts install the program, and then on PATH.
func (r rival) find() (string, error) {
	if cache, err := os.UserCacheDir(); err == nil {
		if path, err := exec.LookPath(filepath.Join(cache, "planselect", r.program, "bin", r.program)); err == nil {
			return path, nil
		}
	}
	return exec.LookPath(r.program)
}

// overrun is how long after its limit a rival is killed.
const overrun = 30 * time.Second

// solve returns no run if the rival is not installed.
func (r rival) solve(ctx context.Context, b *bench, model string) (outcome, error) {
	program, err := r.find()
	if errors.Is(err, exec.ErrNotFound) {
		return outcome{}, nil
	}
	limited, cancel := context.WithTimeout(ctx, b.solverLimit+overrun)
	defer cancel()
	command := exec.CommandContext(limited, program, r.args(b, filepath.Base(model))...)
	command.Dir = b.scratch
	start := time.Now()
	log, err := command.Output()
	elapsed := time.Since(start)
	if ctx.Err() != nil {
		return outcome{}, ctx.Err()
	}
	if !r.cost.Match(log) && limited.Err() == nil {
		return outcome{}, errors.Join(fmt.Errorf("%v reported no result: %s", command, log), err)
	}
	o := r.read(log)
	o.elapsed = elapsed
	return o, nil
}

func (r rival) read(log []byte) outcome {
	figure := func(pattern *regexp.Regexp) float64 {
		if match := pattern.FindSubmatch(log); match != nil {
			if value, err := strconv.ParseFloat(string(match[1]), 64); err == nil {
				return value
			}
		}
		return math.NaN()
	}
	const infinite = 1e20
	o := outcome{Status: selection.Unknown.String(), Cost: figure(r.cost), Bound: max(figure(r.bound), 0)}
	switch {
	case r.optimal.Match(log):
		o.Status = selection.Optimal.String()
	case o.Cost < infinite:
		o.Status = selection.Feasible.String()
	}
	return o
}

// speedUp returns the time of the quickest rival that proved the optimum, over
// ours. It reports false if none did.
func speedUp(ours outcome, theirs []outcome) (_ float64, ok bool) {
	quickest := math.Inf(1)
	for _, o := range theirs {
		if o.proved() {
			quickest, ok = min(quickest, o.elapsed.Seconds()), true
		}
	}
	return quickest / ours.elapsed.Seconds(), ok
}

func geometricMean(values []float64) float64 {
	var logs float64
	for _, value := range values {
		logs += math.Log(value)
	}
	return math.Exp(logs / float64(len(values)))
}

func (b *bench) solvers(ctx context.Context) (string, error) {
	problems, err := b.hardProblems()
	if err != nil || len(problems) == 0 {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(b.scratch, highsOptions), []byte("mip_rel_gap = 0\nmip_abs_gap = 0\n"), 0o600); err != nil {
		return "", err
	}
	curves := []curve{{name: "planselect"}}
	t := newTable("problem", "planselect")
	for _, r := range rivals {
		if _, err := r.find(); err != nil {
			b.leaveOut(r.name, "it is not installed")
		}
		curves = append(curves, curve{name: r.name})
		t.heads = append(t.heads, r.name)
	}
	t.heads = append(t.heads, "quicker solver ÷ planselect")

	var ratios []float64
	for _, p := range problems {
		runs, err := b.race(ctx, p)
		if err != nil {
			return "", fmt.Errorf("%s: %w", p.name, err)
		}
		if runs == nil {
			continue
		}
		cells, ratioCell := []string{p.name}, ""
		for i, o := range runs {
			curves[i].add(o)
			cells = append(cells, o.timeOrGap())
		}
		if ratio, ok := speedUp(runs[0], runs[1:]); ok {
			ratios = append(ratios, ratio)
			ratioCell = fmt.Sprintf("%.1f", ratio)
			if !runs[0].proved() {
				ratioCell = "**under " + ratioCell + "**"
			}
		}
		t.add(append(cells, ratioCell)...)
	}
	text := t.String()
	if len(ratios) > 0 {
		text += fmt.Sprintf("\nOver the %d problems that a solver proves in %v s, the ratio's geometric mean is %.1f, and its least value %.1f.\n",
			len(ratios), b.solverLimit.Seconds(), geometricMean(ratios), slices.Min(ratios))
	}
	if b.rewrites() {
		err = drawProved("docs/performance-solvers.svg", len(t.rows), b.solverLimit, curves...)
	}
	return text, err
}

// race returns our run and then each rival's, or nil if the problem has no textbook ILP.
func (b *bench) race(ctx context.Context, p problem) ([]outcome, error) {
	model, err := b.unpack(p, ".lp")
	if err != nil || model == "" {
		return nil, err
	}
	path, err := b.unpack(p, ".json")
	if err != nil {
		return nil, err
	}
	ours, err := b.medianPlan(ctx, b.ours, "--time-limit", b.solverLimit.String(), path)
	if err != nil {
		return nil, err
	}
	runs := []outcome{ours}
	for _, r := range rivals {
		o, err := r.solve(ctx, b, model)
		if err != nil {
			return nil, err
		}
		const tolerance = 1e-6
		if o.hasPlan() && ours.Bound > o.Cost*(1+tolerance) {
			return nil, fmt.Errorf("our bound %v is above the cost %v that %s found", ours.Bound, o.Cost, r.name)
		}
		runs = append(runs, o)
	}
	return runs, nil
}
