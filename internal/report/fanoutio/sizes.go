// Package fanoutio reads block sizes, and writes a fan-out tree over numbered
// blocks as text, JSON or Mermaid.
package fanoutio

import (
	"bytes"
	"strconv"

	"github.com/planselect/planselect/fanout"
	"github.com/planselect/planselect/internal/input/document"
)

// ParseSizes reads one byte count a line. Blank lines are skipped, and so is
// whatever follows a '#'. The result is not nil.
func ParseSizes(path string, text []byte) ([]int64, error) {
	sizes, at := []int64{}, document.Position{Path: path}
	for line := range bytes.Lines(text) {
		at.Line++
		line, _, _ = bytes.Cut(line, []byte("#"))
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		size, err := strconv.ParseInt(string(line), 10, 64)
		if err != nil || size < 0 {
			return nil, at.Errorf("%.40q is not a size: write a whole number of bytes, from 0 to 2^63 - 1", line)
		}
		if len(sizes) == fanout.MaxNumbered {
			return nil, at.Errorf("more than %d blocks", fanout.MaxNumbered)
		}
		sizes = append(sizes, size)
	}
	return sizes, nil
}
