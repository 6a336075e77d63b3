package document

import (
	"bytes"
	"fmt"
	"strconv"
)

// Position is a place in a file. Line counts from 1, and is 0 if unknown.
type Position struct {
	Path string
	Line int
}

// PositionAt returns the position of a byte offset in text.
func PositionAt(path string, text []byte, offset int64) Position {
	before := text[:min(max(offset, 0), int64(len(text)))]
	return Position{path, 1 + bytes.Count(before, []byte("\n"))}
}

// String returns "path:line", or the path alone.
func (p Position) String() string {
	if p.Line == 0 {
		return p.Path
	}
	return p.Path + ":" + strconv.Itoa(p.Line)
}

// Errorf returns an [*Error] at p.
func (p Position) Errorf(format string, args ...any) error {
	return &Error{p, fmt.Errorf(format, args...)}
}

// Error is a fault in a file.
type Error struct {
	At    Position
	Cause error
}

func (e *Error) Error() string { return e.At.String() + ": " + e.Cause.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }
