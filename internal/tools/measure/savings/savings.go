// Package savings measures, on a real Prometheus, what planselect says of some
// rule files and a dashboard: the samples that they read before and after
// "planselect rules", and the time that "planselect plan" puts on them.
package savings

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

//go:embed cases
var cases embed.FS

// Options tunes [Measure]. The zero value measures everything.
type Options struct {
	// Program is a planselect to run. Without it, the current folder's is built.
	Program string
	// Keep is a new folder to work in, which is then not removed.
	Keep string
	// Only restricts the run to the trials whose name holds it.
	Only string
}

func (o Options) includes(name string) bool { return strings.Contains(name, o.Only) }

// trial is one way to rewrite some files.
type trial struct {
	name  string
	files []string
	// optIn holds the flags for rewrites that change results. They are deployed in
	// two steps, with a warm-up.
	optIn []string
	// runsBackfill is set if the command that the warm-up prints is tried.
	runsBackfill bool
	// mostSamples and mostViewTime are targets, as shares of today's. 0 is none.
	mostSamples, mostViewTime float64
}

const dashboardFile = "api.json"

var trials = []trial{
	{name: "skew", files: []string{"skew.yml"}},
	{name: "churn", files: []string{"churn.yml"}},
	{name: "slo", files: []string{"slo.yml"}},
	{name: "slo, `--slower`", files: []string{"slo.yml"}, optIn: []string{"--slower"}},
	{name: "slo, `--stage`", files: []string{"slo.yml"}, optIn: []string{"--stage"}, runsBackfill: true},
	{name: "slo, `--stage --slower`", files: []string{"slo.yml"}, optIn: []string{"--stage", "--slower"}, mostSamples: 0.08},
	{
		name: "slo and dashboard, `--stage --slower --dashboards`", files: []string{"slo.yml", dashboardFile},
		optIn: []string{"--stage", "--slower", "--dashboards"}, mostViewTime: 0.15,
	},
}

// Result is all that one run measured.
type Result struct {
	rewrites  []rewrite
	baselines []baseline
}

// lab is a server, and a folder in which planselect runs against it.
type lab struct {
	*server
	program, dir string
}

// Measure fills a Prometheus on loopback and runs the trials on it.
func Measure(ctx context.Context, opts Options) (*Result, error) {
	dir := opts.Keep
	if dir == "" {
		var err error
		if dir, err = os.MkdirTemp("", "savings"); err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
	}
	l, err := newLab(ctx, dir, opts.Program)
	if err != nil {
		return nil, err
	}
	defer l.stop()

	var result Result
	if opts.includes("baseline") {
		log.Print("baseline")
		if result.baselines, err = l.measureBaselines(ctx); err != nil {
			return nil, err
		}
	}
	for i, t := range trials {
		if !opts.includes(t.name) {
			continue
		}
		log.Print(t.name)
		measured, err := l.measureRewrite(ctx, t, fmt.Sprint("trial-", i+1))
		if err != nil {
			// The other trials still tell something.
			measured = rewrite{trial: t, failure: err}
		}
		result.rewrites = append(result.rewrites, measured)
	}
	return &result, ctx.Err()
}

func newLab(ctx context.Context, dir, program string) (*lab, error) {
	files, err := fs.Sub(cases, "cases")
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return nil, err
	}
	l := &lab{dir: dir, program: cmp.Or(program, filepath.Join(dir, "planselect"))}
	if program == "" {
		log.Print("building planselect")
		if out, err := exec.CommandContext(ctx, "go", "build", "-o", l.program, "./cmd/planselect").CombinedOutput(); err != nil {
			return nil, fmt.Errorf("go build: %w: %s", err, out)
		}
	}
	log.Print("filling Prometheus")
	l.server, err = newServer(ctx, filepath.Join(dir, "data"), time.Now())
	return l, err
}

func (l *lab) paths(names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(l.dir, name)
	}
	return paths
}

// run returns what planselect writes to standard output.
func (l *lab) run(ctx context.Context, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, l.program, args...)
	var stderr strings.Builder
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("planselect %s: %w: %s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return out, nil
}

// deploy gives the server the history of the rules in some paths, measures their
// statistics into the named file, and returns the paths with that file.
func (l *lab) deploy(ctx context.Context, paths []string, statistics string) ([]string, error) {
	queries, err := load(ctx, paths)
	if err != nil {
		return nil, err
	}
	if err := l.backfill(ctx, queries); err != nil {
		return nil, err
	}
	text, err := l.run(ctx, append([]string{"stats", "--prometheus", l.URL, "--rate", "1000"}, paths...)...)
	if err != nil {
		return nil, err
	}
	file := l.paths(statistics)
	return append(file, paths...), os.WriteFile(file[0], text, 0o600)
}
