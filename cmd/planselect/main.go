// Command planselect picks the cheapest joint plan for many recurring queries.
//
// Each command is one type in one file. Its fields are its flags, Help gives an
// example, and Run may ask for a context.Context, which Ctrl-C cancels, and the
// [streams]. The error that Run returns picks the exit code: see [exitCode].
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/planselect/planselect/internal/report/human"
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/selection"
)

type commands struct {
	Plan    planCmd    `cmd:"" help:"Find the cheapest joint plan."`
	Explain explainCmd `cmd:"" help:"Show one query's plan, and why not its alternatives."`
	Size    sizeCmd    `cmd:"" help:"Count the memo and its model."`
	Export  exportCmd  `cmd:"" help:"Write the memo, or its model as LP or MPS."`
	Fanout  fanoutCmd  `cmd:"" help:"Arrange the READs and MERGEs of a distributed scan as a tree."`
	Stats   statsCmd   `cmd:"" help:"Ask a Prometheus for the statistics that the queries need."`
	Verify  verifyCmd  `cmd:"" help:"Run the plan on generated series, and compare it with Prometheus."`
	Rules   rulesCmd   `cmd:"" help:"Rewrite rule files so that stock Prometheus reads fewer samples."`
	Version versionCmd `cmd:"" help:"Print the version, and which HiGHS was found."`
}

// streams are a command's standard streams. Results go to stdout, and all else
// to stderr.
type streams struct {
	stdin          io.Reader
	stdout, stderr io.Writer
}

// warn prints one line to stderr.
func (s streams) warn(format string, args ...any) {
	fmt.Fprintf(s.stderr, "planselect: "+format+"\n", args...)
}

// warnOf prints the first few of many warnings, each on one line.
func (s streams) warnOf(warnings []string) {
	const most = 10
	for _, warning := range warnings[:min(len(warnings), most)] {
		s.warn("%s", human.Line(warning))
	}
	if len(warnings) > most {
		s.warn("and %d more; plan --format json lists all", len(warnings)-most)
	}
}

const (
	exitOK         = 0
	exitFailure    = 1
	exitUsage      = 2
	exitInfeasible = 3
	exitNotProved  = 4
)

var errNotProved = errors.New("the plan is valid but not proved optimal")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one ends the program at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], streams{os.Stdin, os.Stdout, os.Stderr}))
}

func run(ctx context.Context, args []string, std streams) int {
	parser := kong.Must(&commands{},
		kong.Name("planselect"),
		kong.Description("Pick the cheapest joint plan for many recurring queries, and prove it optimal."),
		kong.Writers(std.stdout, std.stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(std))
	command, err := parser.Parse(args)
	if err != nil {
		std.warn("%v\n%s", err, usageHint(parser, err))
		return exitUsage
	}
	if err := command.Run(); err != nil {
		std.warn("%v", err)
		return exitCode(err)
	}
	return exitOK
}

// usageHint points to the help of the command that a usage error is about. With
// no command, it lists them.
func usageHint(parser *kong.Kong, err error) string {
	if failure, ok := errors.AsType[*kong.ParseError](err); ok && failure.Context.Selected() != nil {
		return `Run "planselect ` + failure.Context.Selected().Name + ` --help" for usage.`
	}
	hint := "\nCommands:\n"
	for _, command := range parser.Model.Children {
		hint += fmt.Sprintf("  %-9s%s\n", command.Name, command.Help)
	}
	return hint + "\nRun \"planselect <command> --help\" for its flags and an example."
}

// exitCode classifies what Run returned. A command reports bad flags from a
// Validate method instead, which makes them a usage error.
func exitCode(err error) int {
	if _, ok := errors.AsType[*selection.Conflict](err); ok {
		return exitInfeasible
	}
	// size and export solve nothing, but can meet a query that has no plan at all.
	if _, ok := errors.AsType[*rungraph.UnanswerableError](err); ok {
		return exitInfeasible
	}
	if errors.Is(err, errNotProved) {
		return exitNotProved
	}
	return exitFailure
}
