package extract

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// parse reads a graph such as "*a 1 b c; b 2; c 0". Each node is its class, with
// a star if that is a root, its cost and its children. Classes are letters.
func parse(t *testing.T, text string) *Graph {
	g := &Graph{Classes: 26}
	for line := range strings.SplitSeq(text, "; ") {
		fields := strings.Fields(line)
		name, isRoot := strings.CutPrefix(fields[0], "*")
		cost, err := strconv.ParseFloat(fields[1], 64)
		require.NoError(t, err)
		n := Node{Class: int32(name[0] - 'a'), Cost: cost}
		for _, child := range fields[2:] {
			n.Children = append(n.Children, int32(child[0]-'a'))
		}
		g.Nodes = append(g.Nodes, n)
		if isRoot {
			g.Roots = append(g.Roots, n.Class)
		}
	}
	return g
}

// format writes what is left of a graph as parse reads it, in the original order.
func format(original *Graph, g *graph) string {
	name := func(c int32) string { return string('a' + original.Nodes[g.nodes[g.members[c][0]].origin].Class) }
	var lines []string
	for _, n := range slices.SortedFunc(slices.Values(g.nodes), func(a, b node) int { return int(a.origin - b.origin) }) {
		var children []string
		for _, k := range n.children {
			children = append(children, " "+name(k))
		}
		slices.Sort(children)
		line := fmt.Sprintf("%s %v%s", name(n.class), n.cost, strings.Join(children, ""))
		if g.root[n.class] {
			line = "*" + line
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

var reductions = map[Pass]struct {
	before, after string
	paid          float64
}{
	DropDominated:        {before: "*a 1 b; *a 2 b c; b 1; c 1", after: "*a 1 b; b 1"},
	LiftCosts:            {before: "*a 1 b; *a 5; b 2; b 3", after: "*a 0 b; *a 2; b 0; b 1", paid: 3},
	BypassClasses:        {before: "*a 1 b; *a 5; b 0 c; c 2", after: "*a 1 c; *a 5; c 2"},
	LiftUnsharedByLeaves: {before: "*a 0 b; *a 0 c; b 1 d; c 2 d; d 4", after: "*a 0 b; *a 1 c; b 0 d; c 0 d; d 0", paid: 5},
	LiftUnshared:         {before: "*a 0 b c; *a 9; b 1 d; c 2 d; d 4", after: "*a 0 b c; *a 6; b 0 d; c 0 d; d 4", paid: 3},
	DropCircular:         {before: "*a 5; *a 0 b; b 1 a", after: "*a 5"},
	PromoteNeeded:        {before: "*a 1 b; *a 1 c; b 1 c; c 1", after: "*a 1 b; *a 1 c; b 1 c; *c 1"},
	DropReplaceable:      {before: "*a 1 b; *a 3 c; b 2; c 1", after: "*a 1 b; b 2"},
	DetachRoots:          {before: "*a 1 b; *b 1", after: "*a 1; *b 1"},
}

func TestEachReductionAloneDoesWhatItsExampleShows(t *testing.T) {
	for pass := Pass(1); pass <= DetachRoots; pass <<= 1 {
		t.Run(pass.String(), func(t *testing.T) {
			example, ok := reductions[pass]
			require.True(t, ok, "the reduction has no example")
			g := parse(t, example.before)
			r := newReducer(newGraph(g), pass)
			require.True(t, r.reduce(t.Context()))
			assert.Empty(t, cmp.Diff(example.after, format(g, r.graph)))
			assert.Equal(t, example.paid, r.paid)
			assert.Positive(t, r.effects[pass])
		})
	}
}

func TestSplitFindsTheConnectedPieces(t *testing.T) {
	original := parse(t, "*a 1 c; *b 1 c; c 1; *d 1")
	g := newGraph(original)
	require.True(t, g.prune())
	var pieces []string
	for _, piece := range g.split() {
		pieces = append(pieces, format(original, piece))
	}
	assert.ElementsMatch(t, []string{"*a 1 c; *b 1 c; c 1", "*d 1"}, pieces)
}
