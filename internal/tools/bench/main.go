// Command bench measures what docs/performance.md shows. Run it from the root of
// the repository, on an idle machine:
//
//	go run ./internal/tools/bench [-sections hard,early] [-compare PROGRAM] [PATH...]
//
// Each section prints Markdown. If none of its rows was left out, it also replaces
// the part of the page that is marked with its name. Given workloads as arguments,
// the command prints their table alone.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/planselect/planselect/internal/solve/highs"
	"github.com/planselect/planselect/internal/tools/figures"
)

const page = "docs/performance.md"

// A section measures one table of the page. It returns "" if it has no rows.
type section struct {
	name, about string
	measure     func(*bench, context.Context) (markdown string, err error)
}

// The peak memory of a process starts from its parent's, so the sections that
// solve in this process come last.
var sections = []section{
	{"large", "10,240 coupled queries of either kind", (*bench).large},
	{"hard", "the hard problems in 10 s, against their targets", (*bench).hard},
	{"early", "the plans of the hard problems after 2 s", (*bench).early},
	{"solvers", "HiGHS and SCIP on the textbook ILPs of the hard problems", (*bench).solvers},
	{"compare", "the corpus, beside the program given by -compare", (*bench).compare},
	{"workloads", "generated and public workloads, beside the plain model", (*bench).workloads},
	{"latency", "one call on 100 candidates", (*bench).latency},
}

// bench holds the settings of a run, and what its sections have in common.
type bench struct {
	plainLimit, solverLimit time.Duration
	repeats                 int
	seed                    uint64
	only                    *regexp.Regexp
	write                   bool
	paths                   []string

	// ours is the program built from this tree, and other is "" or another build.
	ours, other string
	// corpus is "" or the folder of the public data.
	corpus  string
	scratch string
	// partial is set once the current section has left out a row.
	partial bool
}

func main() {
	log.SetFlags(0)
	b := &bench{corpus: os.Getenv("PLANSELECT_CORPUS"), only: regexp.MustCompile("")}
	chosen := sections
	flag.DurationVar(&b.plainLimit, "limit", 10*time.Second, "time limit of the plain model")
	flag.DurationVar(&b.solverLimit, "solver-limit", time.Minute, "time limit beside HiGHS and SCIP")
	flag.IntVar(&b.repeats, "repeats", 3, "runs of whatever is proved, of which the median counts")
	flag.Uint64Var(&b.seed, "seed", 1, "seed of the generated workloads")
	flag.StringVar(&b.other, "compare", "", "another planselect `program` to run too, such as the last release")
	flag.BoolVar(&b.write, "write", true, "rewrite "+page+" and its plots")
	flag.TextVar(b.only, "only", regexp.MustCompile(""), "measure only the rows whose name matches this `regexp`")
	flag.Func("sections", "the `names` of the sections to run, with commas (default: all)"+sectionList(), func(names string) (err error) {
		chosen, err = sectionsNamed(strings.Split(names, ","))
		return err
	})
	flag.Parse()
	if b.paths = flag.Args(); len(b.paths) > 0 {
		chosen, _ = sectionsNamed([]string{"workloads"})
	}
	b.write = b.write && len(b.paths) == 0 && b.only.String() == ""

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx, chosen)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func sectionList() (text string) {
	for _, s := range sections {
		text += fmt.Sprintf("\n  %-10s %s", s.name, s.about)
	}
	return text
}

func sectionsNamed(names []string) ([]section, error) {
	for _, name := range names {
		if !slices.ContainsFunc(sections, func(s section) bool { return s.name == name }) {
			return nil, fmt.Errorf("there is no section %q", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return !slices.Contains(names, s.name) }), nil
}

func (b *bench) run(ctx context.Context, chosen []section) (err error) {
	if _, err := highs.Load(); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "planselect-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	b.ours = filepath.Join(b.scratch, "planselect.exe")
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", b.ours, "./cmd/planselect").CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w: %s", err, out)
	}
	for _, s := range chosen {
		if err := b.runSection(ctx, s); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

func (b *bench) runSection(ctx context.Context, s section) error {
	b.partial = false
	fmt.Printf("## %s: %s\n\n", s.name, s.about)
	text, err := s.measure(b, ctx)
	if err != nil {
		return err
	}
	fmt.Println(text)
	if b.rewrites() {
		// A page that does not show this section is no reason to lose the others.
		if err := figures.Replace(page, s.name, text); err != nil {
			log.Print(err)
		}
	}
	return nil
}

// rewrites reports whether the current section may replace what the docs show.
func (b *bench) rewrites() bool { return b.write && !b.partial }

func (b *bench) leaveOut(rows, reason string) {
	fmt.Printf("Left out: %s, as %s. The docs keep their figures for this section.\n\n", rows, reason)
	b.partial = true
}

// hasCorpus reports whether the corpus is there, and if not, says which rows need it.
func (b *bench) hasCorpus(rows string) bool {
	if b.corpus == "" {
		b.leaveOut(rows, "PLANSELECT_CORPUS is not set")
	}
	return b.corpus != ""
}
