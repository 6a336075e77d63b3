// Command bench measures what docs/performance.md shows, and rewrites its
// figures. Run it from the root of the repository, on an idle machine:
//
//	go run ./internal/tools/bench
//
// Given workloads as arguments, it prints their table and rewrites nothing.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/planselect/planselect/internal/solve/highs"
	"github.com/planselect/planselect/internal/tools/figures"
)

var (
	limit   = flag.Duration("limit", 10*time.Second, "time limit of the plain model")
	repeats = flag.Int("repeats", 3, "runs of the tuned model, of which the median counts")
	seed    = flag.Uint64("seed", 1, "seed of the generated workloads")
)

const (
	page    = "docs/performance.md"
	picture = "docs/performance.svg"
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(context.Background(), flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, paths []string) error {
	if _, err := highs.Load(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "planselect-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "planselect")
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", program, "./cmd/planselect").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}

	var rows []*row
	for _, path := range paths {
		rows = append(rows, &row{name: filepath.Base(path), paths: []string{path}})
	}
	if len(paths) == 0 {
		if rows, err = standardRows(ctx, dir); err != nil {
			return err
		}
	}
	if err := measure(ctx, program, rows); err != nil {
		return err
	}
	text := table(rows)
	if fmt.Print(text); len(paths) > 0 {
		return nil
	}
	latency, err := selectLatency(ctx)
	if err != nil {
		return err
	}
	fmt.Print("\n", latency)
	if err := figures.Replace(page, "table", text); err != nil {
		return err
	}
	if err := figures.Replace(page, "latency", latency); err != nil {
		return err
	}
	return drawPlot(picture, rows)
}
