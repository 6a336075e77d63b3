package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/planselect/planselect/internal/text/human"
)

// streams are a command's standard streams. Results go to stdout, and all else
// to stderr.
type streams struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	// held is full during work that Ctrl-C waits for.
	held chan struct{}
}

// warn prints one line to stderr. Its arguments may hold users' text.
func (s streams) warn(format string, args ...any) {
	fmt.Fprintln(s.stderr, "planselect:", human.Line(fmt.Sprintf(format, args...)))
}

// warnOf prints the first few of many warnings, each on one line.
func (s streams) warnOf(warnings []string) {
	const most = 10
	for _, warning := range warnings[:min(len(warnings), most)] {
		s.warn("%s", warning)
	}
	if len(warnings) > most {
		s.warn("and %d more; plan --format json lists all", len(warnings)-most)
	}
}

// fail prints the error that ends a command. An error may have several lines,
// but a line break in one of the command's arguments is not taken for one.
func (s streams) fail(err error, args []string) {
	message := err.Error()
	for _, arg := range args {
		if strings.Contains(arg, "\n") {
			message = strings.ReplaceAll(message, arg, human.Line(arg))
		}
	}
	lines := strings.Split(message, "\n")
	s.warn("%s", lines[0])
	for _, line := range lines[1:] {
		fmt.Fprintln(s.stderr, human.Line(line))
	}
}
