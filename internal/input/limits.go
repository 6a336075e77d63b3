package input

import (
	"fmt"
	"sync/atomic"

	"github.com/planselect/planselect/internal/input/document"
)

// Limits on all PATHs together. Those on one file are in package document.
const (
	// maxBytes and maxValues bound the files that hold queries or settings, whose
	// text and trees stay in memory. A value takes about 200 bytes there.
	maxBytes  = 512 << 20
	maxValues = 8_000_000
	// maxQueries is the most that package promql takes.
	maxQueries = 100_000
	// maxExprBytes bounds the expressions, with their variables filled in.
	maxExprBytes = 32 << 20
)

func pastTotal(path, what, limit string) error {
	return fmt.Errorf("%s: %s: the limit for all PATHs together is %s", path, what, limit)
}

// total sums the sizes of files that are read in parallel.
type total struct{ bytes, values atomic.Int64 }

func (t *total) add(path string, size document.Size) error {
	if t.bytes.Add(int64(size.Bytes+size.AliasBytes)) > maxBytes {
		return pastTotal(path, "too much text", fmt.Sprint(maxBytes>>20, " MiB"))
	}
	if t.values.Add(int64(size.Values)) > maxValues {
		return pastTotal(path, "too many keys and values", fmt.Sprint(maxValues))
	}
	return nil
}

// checkQueries refuses the queries so far, the last of which came from path, if
// they are past a limit.
func (m *merger) checkQueries(path string) error {
	if len(m.entries)+len(m.Skips) > maxQueries {
		return pastTotal(path, "too many queries", fmt.Sprint(maxQueries))
	}
	if m.exprBytes > maxExprBytes {
		return pastTotal(path, "the expressions are too long", fmt.Sprint(maxExprBytes>>20, " MiB"))
	}
	if m.overBudget != nil {
		return fmt.Errorf("%s: %w", path, m.overBudget)
	}
	return nil
}
