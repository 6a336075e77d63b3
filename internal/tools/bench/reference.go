package main

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// problem is a row of the hard set's reference.tsv.
type problem struct {
	name string
	// bestKnown may be below the true cost by its rounding.
	bestKnown, rounding float64
	target              target
}

// target is what a run with 10 s must reach. Each figure is a ceiling.
type target struct {
	text      string
	proved    bool
	time      time.Duration
	cost, gap float64
}

// hardProblems returns the rows that -only selects.
func (b *bench) hardProblems() ([]problem, error) {
	if !b.hasCorpus("all hard problems") {
		return nil, nil
	}
	file, err := os.Open(filepath.Join(b.corpus, "hard", "reference.tsv"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	problems, err := readReference(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return slices.DeleteFunc(problems, func(p problem) bool { return !b.only.MatchString(p.name) }), nil
}

func readReference(from io.Reader) ([]problem, error) {
	reader := csv.NewReader(from)
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	name, best, goal := slices.Index(rows[0], "name"), slices.Index(rows[0], "best_known"), slices.Index(rows[0], "target")
	if min(name, best, goal) < 0 {
		return nil, fmt.Errorf("the columns %v lack name, best_known or target", rows[0])
	}
	var problems []problem
	for _, row := range rows[1:] {
		p := problem{name: row[name]}
		if p.bestKnown, err = strconv.ParseFloat(row[best], 64); err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		p.rounding = 1e-9 * p.bestKnown
		if _, decimals, ok := strings.Cut(row[best], "."); ok {
			p.rounding += math.Pow10(-len(decimals)) / 2
		}
		if p.target, err = parseTarget(row[goal], p.bestKnown+p.rounding); err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		problems = append(problems, p)
	}
	return problems, nil
}

// parseTarget reads a list such as "cost 177, gap 10%" or "proved in 2 s".
func parseTarget(text string, bestKnown float64) (target, error) {
	t := target{text: text, time: math.MaxInt64, cost: math.Inf(1), gap: 1}
	for clause := range strings.SplitSeq(text, ", ") {
		var figure float64
		scans := func(format string) bool {
			_, err := fmt.Sscanf(clause, format, &figure)
			return err == nil
		}
		switch {
		case clause == "proved":
			t.proved, t.cost = true, bestKnown
		case clause == "the best known cost":
			t.cost = bestKnown
		case scans("proved in %g s"):
			t.proved, t.cost, t.time = true, bestKnown, time.Duration(figure*float64(time.Second))
		case scans("cost %g"):
			t.cost = figure * (1 + 1e-9)
		case scans("gap %g%%"):
			t.gap = figure / 100
		default:
			return t, fmt.Errorf("the target %q is of no known form", clause)
		}
	}
	return t, nil
}

// verdict returns "met", or in bold what the run lacks.
func (p problem) verdict(o outcome) string {
	switch t := p.target; {
	case !o.hasPlan():
		return "**no plan**"
	case o.Bound > p.bestKnown+p.rounding:
		return "**false bound**"
	case o.Cost > t.cost:
		return "**too dear**"
	case t.proved && !o.proved():
		return "**not proved**"
	case o.elapsed > t.time:
		return "**too slow**"
	case o.gap() > t.gap:
		return "**gap too wide**"
	default:
		return met
	}
}

const met = "met"

// excess returns how far a run's plan is over the best known cost.
func (p problem) excess(o outcome) string {
	switch {
	case !o.hasPlan():
		return "no plan"
	case math.Abs(o.Cost-p.bestKnown) <= p.rounding:
		return percent(0)
	default:
		return percent(o.Cost/p.bestKnown - 1)
	}
}

// unpack writes a problem's file to the scratch folder, from the first of the
// extensions that it has. It returns "" if it has none.
func (b *bench) unpack(p problem, extensions ...string) (string, error) {
	for _, extension := range extensions {
		packed, err := os.Open(filepath.Join(b.corpus, "hard", p.name+extension+".gz"))
		if os.IsNotExist(err) {
			continue
		}
		if err != nil {
			return "", err
		}
		path := filepath.Join(b.scratch, p.name+extension)
		err = gunzip(path, packed)
		packed.Close()
		return path, err
	}
	return "", nil
}

func gunzip(path string, packed io.Reader) error {
	text, err := gzip.NewReader(packed)
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if _, err := io.Copy(file, text); err != nil {
		file.Close()
		return err
	}
	return file.Close()
}
