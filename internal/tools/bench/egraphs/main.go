// Command egraphs times "planselect plan" beside the textbook ILP on each e-graph
// under a folder, and prints the table of docs/egraphs.md. Run it from the root of
// the repository:
//
//	go run ./internal/tools/bench/egraphs FOLDER
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/planselect/planselect/internal/input/egraph"
	"github.com/planselect/planselect/internal/solve/extract"
	"github.com/planselect/planselect/internal/solve/highs"
	"github.com/planselect/planselect/internal/tools/figures"
	"github.com/planselect/planselect/memo"
)

var (
	limit    = flag.Duration("limit", 10*time.Second, "time limit for each file and solver")
	skip     = flag.String("skip", "traps", "name of a folder to leave out")
	write    = flag.Bool("write", false, "put the table into docs/egraphs.md")
	textbook = flag.Bool("textbook", false, "solve one file by the textbook ILP, and print its status and cost")
)

func main() {
	log.SetFlags(0)
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: egraphs [-limit 10s] [-skip NAME] [-write] FOLDER")
	}
	run := compare
	if *textbook {
		run = solveTextbook
	}
	if err := run(flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func compare(folder string) error {
	if _, err := highs.Load(); err != nil {
		return err
	}
	paths, err := graphsIn(folder)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "egraphs")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	planselect := filepath.Join(scratch, "planselect.exe")
	if out, err := exec.Command("go", "build", "-o", planselect, "github.com/planselect/planselect/cmd/planselect").CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w: %s", err, out)
	}

	var results []result
	for _, path := range paths {
		// Each side is a process, so a solver that overruns cannot slow the next.
		r := result{suite: filepath.Base(filepath.Dir(path))}
		if r.ours, err = measure(planselect, "plan", "--format=json", "--time-limit="+limit.String(), "--", path); err != nil {
			return err
		}
		if r.textbook, err = measure(self, "-textbook", "-limit="+limit.String(), "--", path); err != nil {
			return err
		}
		log.Printf("%s/%s: planselect %v; textbook %v", r.suite, filepath.Base(path), r.ours, r.textbook)
		if r.contradictory() {
			return fmt.Errorf("%s: the two proofs disagree", path)
		}
		results = append(results, r)
	}
	text := table(results)
	fmt.Print(text)
	if !*write {
		return nil
	}
	return figures.Replace("docs/egraphs.md", "results", text)
}

func graphsIn(folder string) (paths []string, err error) {
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == *skip:
			return fs.SkipDir
		case filepath.Ext(path) == ".json":
			paths = append(paths, path)
		}
		return nil
	})
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("%s holds no .json file", folder)
	}
	return paths, err
}

// measure runs a command that prints an answer. One that finds the graph
// infeasible prints that too, so the exit code alone is no failure.
func measure(program string, args ...string) (outcome, error) {
	command := exec.Command(program, args...)
	command.Stderr = os.Stderr
	start := time.Now()
	out, runErr := command.Output()
	o := outcome{elapsed: time.Since(start)}
	if err := json.Unmarshal(out, &o.answer); err != nil {
		return o, fmt.Errorf("%v: %w", command, errors.Join(runErr, err))
	}
	o.cpu = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	return o, nil
}

func solveTextbook(path string) error {
	ctx, cancel := context.WithTimeout(context.Background(), *limit)
	defer cancel()
	library, err := highs.Load()
	if err != nil {
		return err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	g, err := egraph.Parse(path, data)
	if err != nil {
		return err
	}
	s, err := library.Solve(ctx, extract.Textbook(graphOf(g.Memo)), highs.Options{})
	if err != nil {
		return err
	}
	a := answer{Status: s.Status.String()}
	if s.Values != nil {
		a.Cost = s.Objective
	}
	return json.NewEncoder(os.Stdout).Encode(a)
}

// graphOf gives a class to each group of an e-graph's memo, and a node to each candidate.
func graphOf(m *memo.Memo) *extract.Graph {
	g := &extract.Graph{Classes: m.NumGroups(), Roots: []int32{int32(m.Query(0).Root)}}
	for id := range memo.CandidateID(m.NumCandidates()) {
		c := m.Candidate(id)
		var children []int32
		for i := range c.Inputs {
			children = append(children, int32(c.Inputs[i].Group))
		}
		g.AddNode(int32(c.Group), c.Cost, children...)
	}
	return g
}
