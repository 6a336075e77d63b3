package main

import (
	"errors"
	"fmt"

	"github.com/planselect/planselect/fanout"
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/report/fanoutio"
)

type fanoutCmd struct {
	Blocks    *int            `placeholder:"N" help:"Number of blocks, all of one size."`
	Sizes     string          `placeholder:"FILE" help:"File with one byte count a line, or - for standard input."`
	MaxReads  int             `default:"4" help:"Most blocks in one READ."`
	MaxMerges int             `default:"20" help:"Most children of one MERGE."`
	Strategy  fanout.Strategy `default:"greedy" help:"One of greedy (also called classic), balanced and weighted."`
	Format    string          `default:"text" enum:"text,json,mermaid" help:"One of text, json and mermaid."`
}

func (*fanoutCmd) Help() string {
	return `Example:

	planselect fanout --blocks 7 --max-reads 2 --max-merges 3 --strategy balanced`
}

func (c *fanoutCmd) limits() fanout.Limits {
	return fanout.Limits{MaxReads: c.MaxReads, MaxMerges: c.MaxMerges}
}

func (c *fanoutCmd) Validate() error {
	if (c.Blocks == nil) == (c.Sizes == "") {
		return errors.New("give either --blocks or --sizes")
	}
	if c.Blocks != nil && (*c.Blocks < 0 || *c.Blocks > fanout.MaxNumbered) {
		return fmt.Errorf("--blocks is %d, not between 0 and %d", *c.Blocks, fanout.MaxNumbered)
	}
	return c.limits().Validate()
}

func (c *fanoutCmd) Run(std streams) error {
	tree, err := c.build(std)
	if err != nil {
		return err
	}
	switch c.Format {
	case "json":
		return tree.WriteJSON(std.stdout)
	case "mermaid":
		return tree.WriteMermaid(std.stdout)
	default:
		return tree.WriteText(std.stdout)
	}
}

func (c *fanoutCmd) build(std streams) (fanoutio.Tree, error) {
	if c.Blocks != nil {
		return fanoutio.Build(*c.Blocks, nil, c.Strategy, c.limits())
	}
	read := document.ReadFile
	if c.Sizes == "-" {
		read = func(path string) ([]byte, error) { return document.Read(path, std.stdin) }
	}
	text, err := read(c.Sizes)
	if err != nil {
		return fanoutio.Tree{}, err
	}
	sizes, err := fanoutio.ParseSizes(c.Sizes, text)
	if err != nil {
		return fanoutio.Tree{}, err
	}
	tree, err := fanoutio.Build(0, sizes, c.Strategy, c.limits())
	if err != nil {
		return fanoutio.Tree{}, fmt.Errorf("%s: %w", c.Sizes, err)
	}
	return tree, nil
}
