package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// compare times both programs on the coupled files, the public rules and
// dashboards, and each suite of e-graphs.
func (b *bench) compare(ctx context.Context) (string, error) {
	if b.other == "" {
		b.leaveOut("all rows", "-compare names no program")
		return "", nil
	}
	if !b.hasCorpus("all rows") {
		return "", nil
	}
	t := newTable("input", "runs", "planselect", "compared", "compared ÷ planselect", "least ratio of a run", "dearer or unproved")
	for _, pattern := range []string{"coupled/*.yaml", "prometheus", "egraphs/*"} {
		inputs, err := filepath.Glob(filepath.Join(b.corpus, pattern))
		if err != nil {
			return "", err
		}
		for _, input := range inputs {
			name, _ := filepath.Rel(b.corpus, input)
			paths := []string{input}
			if pattern == "egraphs/*" {
				paths, _ = filepath.Glob(filepath.Join(input, "*.json"))
			}
			if len(paths) == 0 || filepath.Base(name) == "traps" || !b.only.MatchString(name) {
				continue
			}
			cells, err := b.compareOn(ctx, paths)
			if err != nil {
				return "", err
			}
			t.add(slices.Concat([]string{name}, cells)...)
		}
	}
	return t.String(), nil
}

func (b *bench) compareOn(ctx context.Context, paths []string) (cells []string, err error) {
	var (
		ourTime, otherTime time.Duration
		least              = math.Inf(1)
		worse              int
	)
	for _, path := range paths {
		ours, other, err := b.planBoth(ctx, path)
		if err != nil {
			return nil, err
		}
		ourTime += ours.elapsed
		otherTime += other.elapsed
		least = min(least, other.elapsed.Seconds()/ours.elapsed.Seconds())
		if other.proved() && (!ours.proved() || ours.Cost > other.Cost*(1+1e-9)) {
			worse++
		}
	}
	return []string{
		strconv.Itoa(len(paths)), seconds(ourTime), seconds(otherTime),
		fmt.Sprintf("%.2f", otherTime.Seconds()/ourTime.Seconds()), fmt.Sprintf("%.2f", least), strconv.Itoa(worse),
	}, nil
}
