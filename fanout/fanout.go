// Package fanout arranges a distributed read of many blocks as a tree.
//
// A READ leaf reads a few blocks, and a MERGE combines the results of its
// children. Every [Strategy] uses the fewest leaves and the least height that
// the [Limits] allow; they differ in how evenly they spread the work.
package fanout

import (
	"fmt"
	"slices"
)

// Limits bounds the width of a tree's nodes.
type Limits struct {
	// MaxReads is the most blocks in one READ. It is at least 1.
	MaxReads int
	// MaxMerges is the most children of one MERGE. It is at least 2.
	MaxMerges int
}

// DefaultLimits returns 4 blocks to a READ and 20 children to a MERGE.
func DefaultLimits() Limits { return Limits{MaxReads: 4, MaxMerges: 20} }

// Validate reports a limit under which no tree can be built.
func (l Limits) Validate() error {
	if l.MaxReads < 1 {
		return fmt.Errorf("max reads is %d, but a READ takes at least 1 block", l.MaxReads)
	}
	if l.MaxMerges < 2 {
		return fmt.Errorf("max merges is %d, but a MERGE takes at least 2 children", l.MaxMerges)
	}
	return nil
}

// Options tunes [Build]. The zero value is greedy, at the default limits.
type Options[B any] struct {
	Strategy Strategy
	// Limits is [DefaultLimits] if both of its fields are zero.
	Limits Limits
	// Size returns a block's bytes, and is called once for each block. Without
	// it all blocks weigh the same.
	Size func(B) int64
}

// Build returns the root of a tree that reads each block once, or nil if there
// are no blocks. It neither changes nor keeps the slice.
func Build[B any](blocks []B, opts Options[B]) (*Node[B], error) {
	limits := opts.Limits
	if limits == (Limits{}) {
		limits = DefaultLimits()
	}
	if err := limits.Validate(); err != nil {
		return nil, err
	}
	if opts.Strategy > Weighted {
		return nil, fmt.Errorf("unknown strategy %d", opts.Strategy)
	}
	sizes, err := measure(blocks, opts.Size)
	if err != nil || len(blocks) == 0 {
		return nil, err
	}
	var root Node[B]
	switch {
	case opts.Strategy == Greedy:
		root = greedy(slices.Clone(blocks), limits)
	case opts.Strategy == Weighted && sizes != nil:
		root = weighted(blocks, sizes, limits)
	default:
		root = balanced(slices.Clone(blocks), limits)
	}
	return &root, nil
}

// MaxNumbered is the most blocks that [Numbered] makes.
const MaxNumbered = 10_000_000

// Numbered returns the blocks 1 to n, for a caller that has only a count.
func Numbered(n int) ([]int, error) {
	if n < 0 || n > MaxNumbered {
		return nil, fmt.Errorf("the count of blocks is %d, not between 0 and %d", n, MaxNumbered)
	}
	blocks := make([]int, n)
	for i := range blocks {
		blocks[i] = i + 1
	}
	return blocks, nil
}

// measure returns the blocks' sizes, of which no sum overflows.
func measure[B any](blocks []B, size func(B) int64) ([]int64, error) {
	if size == nil {
		return nil, nil
	}
	sizes := make([]int64, len(blocks))
	var total int64
	for i, block := range blocks {
		if sizes[i] = size(block); sizes[i] < 0 {
			return nil, fmt.Errorf("block %d has the negative size %d", i+1, sizes[i])
		}
		if total += sizes[i]; total < 0 {
			return nil, fmt.Errorf("the sizes of blocks 1 to %d add up to more than 2^63 - 1", i+1)
		}
	}
	return sizes, nil
}

// ceilDiv returns ⌈n/d⌉ for n ≥ 1, without overflow for a huge d.
func ceilDiv(n, d int) int { return (n-1)/d + 1 }
