// Command measure redraws the tables that set what planselect reports against
// what Prometheus counts. Run it from the root of the repository.
//
// With no argument it fills a real Prometheus, and redraws docs/savings.md. With
// rule files as arguments it redraws the table of docs/rules.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"

	"github.com/planselect/planselect/internal/tools/figures"
	"github.com/planselect/planselect/internal/tools/measure/savings"
)

func main() {
	var opts savings.Options
	flag.StringVar(&opts.Program, "program", "", "measure this planselect, and do not build one")
	flag.StringVar(&opts.Keep, "keep", "", "work in this new `folder`, and leave the data, statistics and rules there")
	flag.StringVar(&opts.Only, "only", "", "measure only the rows whose name holds this `text`, and leave the docs alone")
	flag.Parse()
	log.SetFlags(log.Ltime)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	if flag.NArg() > 0 {
		err = redrawRules(ctx, flag.Args())
	} else {
		err = redrawSavings(ctx, opts)
	}
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func redrawRules(ctx context.Context, paths []string) error {
	table, err := rulesTable(ctx, paths)
	if err != nil {
		return err
	}
	fmt.Print(table)
	return figures.Replace("docs/rules.md", "measured", table)
}

// redrawSavings writes what it measured even where that misses a target.
func redrawSavings(ctx context.Context, opts savings.Options) error {
	result, err := savings.Measure(ctx, opts)
	if err != nil {
		return err
	}
	for _, table := range result.Tables() {
		fmt.Println(table.Text)
		if opts.Only != "" {
			continue
		}
		if err := figures.Replace("docs/savings.md", table.Name, table.Text); err != nil {
			return err
		}
	}
	if missed := result.Missed(); len(missed) > 0 {
		return fmt.Errorf("missed:\n  %s", strings.Join(missed, "\n  "))
	}
	return nil
}
