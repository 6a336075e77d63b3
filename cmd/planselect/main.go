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
	"os"
	"reflect"

	"github.com/alecthomas/kong"

	"github.com/planselect/planselect/milp"
	"github.com/planselect/planselect/selection"
)

type commands struct {
	Plan     planCmd     `cmd:"" help:"Find the cheapest joint plan."`
	Explain  explainCmd  `cmd:"" help:"Show one query's plan, and why not its alternatives."`
	Frontier frontierCmd `cmd:"" help:"Show what each storage budget buys."`
	Size     sizeCmd     `cmd:"" help:"Count the memo and its model."`
	Export   exportCmd   `cmd:"" help:"Write the memo as text or JSON, or its model as LP or MPS."`
	Fanout   fanoutCmd   `cmd:"" help:"Arrange the READs and MERGEs of a distributed scan as a tree."`
	Stats    statsCmd    `cmd:"" help:"Ask a Prometheus for the statistics that the queries need."`
	Verify   verifyCmd   `cmd:"" help:"Check new rule files against the old ones, or a plan against Prometheus."`
	Rules    rulesCmd    `cmd:"" help:"Rewrite rule files so that stock Prometheus reads fewer samples."`
	Version  versionCmd  `cmd:"" help:"Print the version, and which HiGHS was found."`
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
	paceCollector()
	os.Exit(run(interruptible(), os.Args[1:], streams{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}))
}

func run(ctx context.Context, args []string, std streams) int {
	std.held = make(chan struct{}, 1)
	parser := kong.Must(&commands{},
		kong.Name("planselect"),
		kong.Description("Pick the cheapest joint plan for many recurring queries, and prove it optimal."),
		kong.Writers(std.stdout, std.stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
		kong.KindMapper(reflect.String, kong.MapperFunc(verbatim)),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(std))
	command, err := parser.Parse(pathsLast(parser.Model, args))
	if err != nil {
		std.warn("%v", err)
		fmt.Fprintln(std.stderr, usageHint(parser, err))
		return exitUsage
	}
	if err := untilInterrupted(ctx, std, func() error { return command.Run() }); err != nil {
		std.fail(err, args)
		return exitCode(err)
	}
	return exitOK
}

// exitCode classifies what Run returned. A command reports bad flags from a
// Validate method instead, which makes them a usage error.
func exitCode(err error) int {
	if _, ok := errors.AsType[*selection.Conflict](err); ok {
		return exitInfeasible
	}
	// size and export solve nothing, but can meet a query that has no plan at all.
	if _, ok := errors.AsType[*milp.UnanswerableError](err); ok {
		return exitInfeasible
	}
	if errors.Is(err, errNotProved) {
		return exitNotProved
	}
	return exitFailure
}
