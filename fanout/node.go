package fanout

import (
	"fmt"
	"iter"
	"math"
	"strings"
)

// Node is a READ, which has blocks, or a MERGE, which has children. A nil node
// is the empty tree, and every method accepts it.
type Node[B any] struct {
	Blocks   []B
	Children []Node[B]
}

// IsRead reports whether n is a leaf.
func (n *Node[B]) IsRead() bool { return n != nil && len(n.Children) == 0 }

// All yields n and the nodes under it, each parent before its children.
func (n *Node[B]) All() iter.Seq[*Node[B]] {
	return func(yield func(*Node[B]) bool) { _ = n == nil || n.walk(yield) }
}

func (n *Node[B]) walk(yield func(*Node[B]) bool) bool {
	if !yield(n) {
		return false
	}
	for i := range n.Children {
		if !n.Children[i].walk(yield) {
			return false
		}
	}
	return true
}

// Depth returns the number of nodes on the longest path from n to a leaf: 0
// for the empty tree and 1 for a lone READ.
func (n *Node[B]) Depth() int {
	if n == nil {
		return 0
	}
	below := 0
	for i := range n.Children {
		below = max(below, n.Children[i].Depth())
	}
	return below + 1
}

// Weight returns the total size of the blocks under n. A nil size counts them.
func (n *Node[B]) Weight(size func(B) int64) int64 {
	weight, _ := n.weigh(size)
	return weight
}

// Imbalance returns the largest difference in [Node.Weight] between two
// siblings anywhere under n.
func (n *Node[B]) Imbalance(size func(B) int64) int64 {
	_, imbalance := n.weigh(size)
	return imbalance
}

// HeaviestRead returns the largest [Node.Weight] of a leaf under n.
func (n *Node[B]) HeaviestRead(size func(B) int64) int64 {
	var heaviest int64
	for node := range n.All() {
		if node.IsRead() {
			heaviest = max(heaviest, node.Weight(size))
		}
	}
	return heaviest
}

func (n *Node[B]) weigh(size func(B) int64) (weight, imbalance int64) {
	if n == nil {
		return 0, 0
	}
	if n.IsRead() {
		if size == nil {
			return int64(len(n.Blocks)), 0
		}
		for _, block := range n.Blocks {
			weight += size(block)
		}
		return weight, 0
	}
	lightest, heaviest := int64(math.MaxInt64), int64(0)
	for i := range n.Children {
		w, below := n.Children[i].weigh(size)
		weight, imbalance = weight+w, max(imbalance, below)
		lightest, heaviest = min(lightest, w), max(heaviest, w)
	}
	return weight, max(imbalance, heaviest-lightest)
}

// String writes a READ as "[1,2]" and a MERGE as its children in brackets,
// leaving out the brackets of a MERGE at the root: "[[1] [2,3]] [[4,5] [6,7]]".
func (n *Node[B]) String() string {
	if n == nil {
		return ""
	}
	var b strings.Builder
	n.write(&b)
	if n.IsRead() {
		return b.String()
	}
	return b.String()[1 : b.Len()-1]
}

func (n *Node[B]) write(b *strings.Builder) {
	b.WriteByte('[')
	for i, block := range n.Blocks {
		if i > 0 {
			b.WriteByte(',')
		}
		fmt.Fprint(b, block)
	}
	for i := range n.Children {
		if i > 0 {
			b.WriteByte(' ')
		}
		n.Children[i].write(b)
	}
	b.WriteByte(']')
}
