package main

import (
	"context"
	"fmt"
	"regexp"
	"time"
)

const (
	hardLimit  = 10 * time.Second
	earlyLimit = 2 * time.Second
	// earlyExcess is how far over the best known cost an early plan may be, for the
	// problems that earlyFamilies names.
	earlyExcess = 0.05
)

var earlyFamilies = regexp.MustCompile(`^(index|slots|joins|views|facility)-`)

func (b *bench) planProblem(ctx context.Context, p problem, limit time.Duration) (ours, other outcome, err error) {
	path, err := b.unpack(p, ".json", ".yaml")
	if err != nil {
		return ours, other, err
	}
	return b.planBoth(ctx, "--time-limit", limit.String(), path)
}

func (b *bench) hard(ctx context.Context) (string, error) {
	problems, err := b.hardProblems()
	if err != nil || len(problems) == 0 {
		return "", err
	}
	t := newTable("problem", "time or gap", "over the best known", "memory", "target", "verdict", "compared: time or gap", "compared: over the best known")
	ours, other, reached := curve{name: "planselect"}, curve{name: "compared"}, 0
	for _, p := range problems {
		o, compared, err := b.planProblem(ctx, p, hardLimit)
		if err != nil {
			return "", err
		}
		t.add(p.name, o.timeOrGap(), p.excess(o), o.memory(), p.target.text, p.verdict(o), b.ifCompared(compared.timeOrGap()), b.ifCompared(p.excess(compared)))
		ours.add(o)
		other.add(compared)
		if p.verdict(o) == met {
			reached++
		}
	}
	text := fmt.Sprintf("%s\nOf %d problems, %d meet their target and %d are proved.", t, len(problems), reached, len(ours.times))
	text += b.ifCompared(fmt.Sprintf(" The compared program proves %d.", len(other.times))) + "\n"
	if b.rewrites() {
		err = drawProved("docs/performance-hard.svg", len(problems), hardLimit, ours, other)
	}
	return text, err
}

func (b *bench) early(ctx context.Context) (string, error) {
	problems, err := b.hardProblems()
	if err != nil || len(problems) == 0 {
		return "", err
	}
	once := *b
	once.repeats = 1
	t := newTable("problem", "over the best known", "time or gap", "within "+percent(earlyExcess), "compared: over the best known")
	judged, within := 0, 0
	for _, p := range problems {
		o, compared, err := once.planProblem(ctx, p, earlyLimit)
		if err != nil {
			return "", err
		}
		verdict := ""
		if earlyFamilies.MatchString(p.name) {
			judged++
			verdict = "**no**"
			if o.hasPlan() && o.Cost <= p.bestKnown*(1+earlyExcess) {
				within++
				verdict = "yes"
			}
		}
		t.add(p.name, p.excess(o), o.timeOrGap(), verdict, b.ifCompared(p.excess(compared)))
	}
	return fmt.Sprintf("%s\nOf %d index, slots, joins, views and facility problems, %d are within %s of the best known cost.\n",
		t, judged, within, percent(earlyExcess)), nil
}
