package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/selection"
)

const (
	largeQueries = 10_240
	// maxPlainQueries spares the plain model the sizes where it only fills the memory.
	maxPlainQueries = 3000
)

func (b *bench) large(ctx context.Context) (string, error) {
	t := newTable("workload", "queries", "time or gap", "memory", "compared: time or gap", "compared: memory")
	for _, f := range families {
		if !b.only.MatchString(f.name) {
			continue
		}
		path, err := b.save(f.generate(b.seed, largeQueries))
		if err != nil {
			return "", err
		}
		ours, other, err := b.planBoth(ctx, path)
		if err != nil {
			return "", err
		}
		t.add(f.name, humanize.Comma(largeQueries), ours.timeOrGap(), ours.memory(), b.ifCompared(other.timeOrGap()), other.memory())
	}
	return t.String(), nil
}

// row is one workload and what was measured on it.
type row struct {
	name  string
	paths []string
	// generate is nil for files that exist.
	generate func() (workload, error)

	tuned, builtin, plain outcome
}

func (b *bench) workloads(ctx context.Context) (string, error) {
	rows, err := b.workloadRows(ctx)
	if err != nil {
		return "", err
	}
	rows = slices.DeleteFunc(rows, func(r *row) bool { return !b.only.MatchString(r.name) })
	for _, r := range rows {
		if err := b.measureRow(ctx, r); err != nil {
			return "", err
		}
	}
	// The greedy plans are made in this process, so they wait until the memory of
	// all the others has been measured.
	t := newTable("workload", "queries", "tuned", "memory", "plain", "plain ÷ tuned", "built in", "greedy over optimum")
	for _, r := range rows {
		greedy, err := greedyCost(ctx, r.paths)
		if err != nil {
			return "", err
		}
		t.add(r.name, humanize.Comma(int64(len(r.tuned.Queries))), r.tuned.timeOrGap(), r.tuned.memory(),
			r.plain.timeOrGap(), r.plainRatio(), r.builtin.timeOrGap(), percent(greedy/r.tuned.Cost-1))
	}
	if b.rewrites() {
		err = drawGrowth("docs/performance.svg", rows)
	}
	return t.String(), err
}

func (b *bench) workloadRows(ctx context.Context) ([]*row, error) {
	var rows []*row
	for _, path := range b.paths {
		rows = append(rows, &row{name: filepath.Base(path), paths: []string{path}})
	}
	if len(rows) > 0 {
		return rows, nil
	}
	for _, f := range families {
		for _, queries := range []int{16, 64, 256, 1024, 4096} {
			rows = append(rows, &row{name: f.name, generate: func() (workload, error) { return f.generate(b.seed, queries), nil }})
		}
	}
	if !b.hasCorpus("the kube-prometheus rules, the public rules and dashboards, and their ten copies") {
		return rows, nil
	}
	public := filepath.Join(b.corpus, "prometheus")
	kube, err := filepath.Glob(filepath.Join(public, "kube-prometheus", "manifests", "*Rule.yaml"))
	return append(rows,
		&row{name: "kube-prometheus rules", paths: kube},
		&row{name: "public rules and dashboards", paths: []string{public}},
		&row{name: "ten copies of those", generate: func() (workload, error) { return renamedCopies(ctx, public, 10) }},
	), err
}

func (b *bench) measureRow(ctx context.Context, r *row) (err error) {
	if r.generate != nil {
		w, err := r.generate()
		if err != nil {
			return err
		}
		path, err := b.save(w)
		if err != nil {
			return err
		}
		r.paths = []string{path}
	}
	with := func(flags ...string) []string { return slices.Concat(flags, r.paths) }
	if r.tuned, err = b.medianPlan(ctx, b.ours, r.paths...); err != nil {
		return err
	}
	if r.builtin, err = b.plan(ctx, b.ours, with("--solver", "builtin")...); err != nil {
		return err
	}
	if len(r.tuned.Queries) <= maxPlainQueries {
		r.plain, err = b.plan(ctx, b.ours, with("--model", "plain", "--time-limit", b.plainLimit.String())...)
	}
	return err
}

func (r *row) plainRatio() string {
	ratio := fmt.Sprintf("%.1f", r.plain.elapsed.Seconds()/r.tuned.elapsed.Seconds())
	switch {
	case r.plain.Status == "":
		return ""
	case r.plain.proved():
		return ratio
	default:
		return "over " + ratio
	}
}

func greedyCost(ctx context.Context, paths []string) (float64, error) {
	problem, err := pipeline.Load(ctx, paths, nil)
	if err != nil {
		return 0, err
	}
	greedy, err := selection.Select(ctx, problem.Memo, selection.Options{Solver: selection.Greedy})
	return greedy.Cost, err
}
