package promql

import (
	"context"
	"errors"
)

// Build turns a workload into a problem. A query whose expression does not
// parse or is past a limit is skipped, and it is an error if none is left.
func Build(_ context.Context, _ Workload) (*Problem, error) {
	return nil, errors.ErrUnsupported
}

// FanOut is the tree through which a scan reads its metric's blocks.
type FanOut struct{}

// String describes the tree.
func (*FanOut) String() string { return "" }
