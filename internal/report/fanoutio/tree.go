package fanoutio

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/planselect/planselect/fanout"
	"github.com/planselect/planselect/internal/text/jsonout"
	"github.com/planselect/planselect/internal/text/tree"
)

// Tree is a fan-out tree over the blocks 1 to n.
type Tree struct {
	root     *fanout.Node[int]
	strategy fanout.Strategy
	// size is nil if only the count of blocks is known.
	size func(block int) int64
}

// Build arranges count blocks, or those of sizes if that is not nil.
func Build(count int, sizes []int64, strategy fanout.Strategy, limits fanout.Limits) (Tree, error) {
	t := Tree{strategy: strategy}
	if sizes != nil {
		count, t.size = len(sizes), func(block int) int64 { return sizes[block-1] }
	}
	blocks, err := fanout.Numbered(count)
	if err != nil {
		return Tree{}, err
	}
	t.root, err = fanout.Build(blocks, fanout.Options[int]{Strategy: strategy, Limits: limits, Size: t.size})
	return t, err
}

// WriteText writes a summary, and the tree with a line for each node.
func (t Tree) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, strings.Join(t.summary(), "\n"))
	if t.root != nil {
		fmt.Fprintln(out)
		tree.Walk(*t.root, func(n fanout.Node[int], at tree.Prefix) []fanout.Node[int] {
			fmt.Fprintln(out, at.Branch+t.label(&n))
			return n.Children
		})
	}
	return out.Flush()
}

// WriteMermaid writes a flowchart, with the summary as comments.
func (t Tree) WriteMermaid(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "flowchart TD")
	for _, line := range t.summary() {
		fmt.Fprintln(out, "  %% "+line)
	}
	next := 0
	var write func(n *fanout.Node[int], edge string)
	write = func(n *fanout.Node[int], edge string) {
		id := "n" + strconv.Itoa(next)
		next++
		fmt.Fprintf(out, "  %s%s[%q]\n", edge, id, t.label(n))
		for i := range n.Children {
			write(&n.Children[i], id+" --> ")
		}
	}
	if t.root != nil {
		write(t.root, "")
	}
	return out.Flush()
}

type jsonTree struct {
	Strategy          fanout.Strategy `json:"strategy"`
	Depth             int             `json:"depth"`
	Imbalance         int64           `json:"imbalance"`
	ImbalanceBytes    *int64          `json:"imbalance_bytes,omitempty"`
	HeaviestReadBytes *int64          `json:"heaviest_read_bytes,omitempty"`
	Root              *JSONNode       `json:"root"`
}

// JSONNode is a node as JSON shows it.
type JSONNode struct {
	Type     string      `json:"type"`
	Blocks   []int       `json:"blocks,omitempty"`
	Children []*JSONNode `json:"children,omitempty"`
}

// WriteJSON writes the tree and its measures as one line of JSON.
func (t Tree) WriteJSON(w io.Writer) error {
	out := jsonTree{Strategy: t.strategy, Depth: t.root.Depth(), Imbalance: t.root.Imbalance(nil), Root: ToJSON(t.root)}
	if t.size != nil {
		out.ImbalanceBytes, out.HeaviestReadBytes = new(t.root.Imbalance(t.size)), new(t.root.HeaviestRead(t.size))
	}
	return jsonout.WriteLine(w, out)
}

// ToJSON converts a tree. The empty tree is nil.
func ToJSON(n *fanout.Node[int]) *JSONNode {
	if n == nil {
		return nil
	}
	if n.IsRead() {
		return &JSONNode{Type: "READ", Blocks: n.Blocks}
	}
	merge := &JSONNode{Type: "MERGE"}
	for i := range n.Children {
		merge.Children = append(merge.Children, ToJSON(&n.Children[i]))
	}
	return merge
}

func (t Tree) summary() []string {
	var reads, merges int
	for n := range t.root.All() {
		if n.IsRead() {
			reads++
		} else {
			merges++
		}
	}
	lines := []string{
		fmt.Sprintf("%v: %s in %s and %s", t.strategy, blocks(t.root.Weight(nil)),
			english.Plural(reads, "READ", "READs"), english.Plural(merges, "MERGE", "MERGEs")),
		fmt.Sprintf("depth %d, imbalance %s", t.root.Depth(), blocks(t.root.Imbalance(nil))),
	}
	if t.size != nil {
		lines[1] += fmt.Sprintf(" and %s, heaviest READ %s", byteCount(t.root.Imbalance(t.size)), byteCount(t.root.HeaviestRead(t.size)))
	}
	return lines
}

func (t Tree) label(n *fanout.Node[int]) string {
	label := "MERGE " + blocks(n.Weight(nil))
	if n.IsRead() {
		label = "READ " + strings.Trim(n.String(), "[]")
	}
	if t.size != nil {
		label += " (" + byteCount(n.Weight(t.size)) + ")"
	}
	return label
}

func blocks(n int64) string    { return english.Plural(int(n), "block", "") }
func byteCount(n int64) string { return humanize.Bytes(uint64(n)) }
