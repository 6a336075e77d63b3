package main

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// pathsLast moves a command's PATHs behind its flags, so that they may be
// given in any order: kong reads a list of arguments only up to the next flag.
// What it cannot make sense of, it leaves for kong to report.
func pathsLast(app *kong.Application, args []string) []string {
	i := slices.IndexFunc(app.Children, func(c *kong.Node) bool { return len(args) > 0 && c.Name == args[0] })
	if i < 0 || len(app.Children[i].Positional) == 0 {
		return args
	}
	takesValue := map[string]bool{}
	for _, flag := range app.Children[i].Flags {
		takesValue["--"+flag.Name] = !flag.IsBool()
	}
	flags, paths := []string{args[0]}, []string{"--"}
	for rest := args[1:]; len(rest) > 0; {
		taken := 1
		switch arg := rest[0]; {
		case arg == "--":
			paths, taken = append(paths, rest[1:]...), len(rest)
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			paths = append(paths, arg)
		case !takesValue[arg]:
			flags = append(flags, arg)
		case len(rest) == 1:
			return args
		default:
			flags, taken = append(flags, arg, rest[1]), 2
		}
		rest = rest[taken:]
	}
	return append(flags, paths...)
}

// verbatim takes an argument byte for byte. kong's own decoder passes it through
// JSON, which changes a file name that is not UTF-8 into one that does not exist.
func verbatim(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	if err != nil {
		return err
	}
	target.SetString(token.String())
	return nil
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
