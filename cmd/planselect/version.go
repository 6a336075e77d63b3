package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/planselect/planselect/internal/solve/highs"
)

type versionCmd struct{}

func (*versionCmd) Help() string {
	return `Example:

	planselect version`
}

func (*versionCmd) Run(std streams) error {
	version := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	var solver string
	if library, err := highs.Load(); err != nil {
		solver = err.Error() + "\nUntil then, the built-in solver plans alone."
	} else {
		solver = "HiGHS " + library.Version + " at " + library.Path
	}
	_, err := fmt.Fprintf(std.stdout, "planselect %s, %s, %s/%s\n%s\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH, solver)
	return err
}
