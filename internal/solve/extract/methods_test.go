package extract

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// threeViews has three queries that each need one of two views. Half of each view
// serves them for about 1.5, but a plan costs 2. The costs have no grain to round by.
const threeViews = "*a 0 x; *a 0 y; *b 0 y; *b 0 z; *c 0 x; *c 0 z; x 1.001; y 1.002; z 1.0030001"

func TestEachMethodSavesBranchingWhereItsExampleShows(t *testing.T) {
	const twoQueries = "*a 5; *a 1 s; *b 5; *b 1 s; s 6"
	for _, c := range []struct {
		pass, beside Pass
		graph        string
	}{
		{pass: DualAscent, graph: twoQueries},
		{pass: Relaxation, graph: twoQueries},
		{pass: SteinerProgram, graph: threeViews},
		{pass: ModKCuts, beside: Relaxation, graph: threeViews},
		{pass: FixByReducedCost, beside: DualAscent | SteinerProgram, graph: threeViews + "; *a 9 x y"},
	} {
		t.Run(c.pass.String(), func(t *testing.T) {
			g := parse(t, c.graph)
			with := solveAndCheck(t.Context(), t, g, Options{Without: AllPasses &^ (c.pass | c.beside)}, enumerate(g), 0)
			without := solveAndCheck(t.Context(), t, g, Options{Without: AllPasses &^ c.beside}, enumerate(g), 0)
			assert.Zero(t, with.Branches)
			assert.Positive(t, without.Branches)
		})
	}
}

func prunedPart(g *Graph, without Pass) *part {
	pruned := newGraph(g)
	if !pruned.prune() {
		return nil
	}
	return newSolver(Options{Workers: 1, Without: without}).newPart(pruned, "", nil)
}

func TestLocalAndNeighbourhoodSearchEachImproveTheFirstPlan(t *testing.T) {
	g := tangle(1, 60, 40)
	p := prunedPart(g, 0)
	first := p.cost
	assert.Less(t, p.search(t.Context(), 20).cost, first, LocalSearch)

	p = prunedPart(g, LocalSearch)
	r := newRelaxation(p.g, 10)
	r.iterate(t.Context(), 200)
	p.stage = p.searchNear(r.values(), 1_000_000, nil)
	for p.stage != nil {
		p.step(t.Context())
	}
	assert.Less(t, p.cost, first, NeighbourhoodSearch)
	assert.Equal(t, p.cost, price(g, g.choiceOf(p.chosen)))
}

// A wrong cut gives a false proof only if it cuts off every optimum, so this
// checks each row against every plan.
func TestEveryPlanSatisfiesEveryRow(t *testing.T) {
	var zoneCuts, modKCuts int
	for seed := range *seeds / 2 {
		g := []*Graph{randomGraph(seed, 9, 3), tangle(seed, 4, 3), pairCover(seed)}[seed%3]
		p := prunedPart(g, 0)
		if p == nil || p.cost == 0 {
			continue
		}
		r := newCutting(p, []*ascent{ascend(t.Context(), p.g, preference(seed%2))}).relaxation
		for range 5 {
			r.iterate(t.Context(), 50)
			zones := r.separate(t.Context(), nil, r.dual().reduced)
			rounded := slices.Concat(r.modKCuts(t.Context(), 2), r.modKCuts(t.Context(), 3))
			r.addCuts(zones)
			r.addRows(rounded)
			zoneCuts, modKCuts = zoneCuts+len(zones), modKCuts+len(rounded)
		}
		eachPlan(g, func(choice []int32, _ float64) {
			x := make([]float64, len(r.x))
			for n, node := range p.g.nodes {
				if choice[g.Nodes[node.origin].Class] == node.origin {
					x[n], x[r.classColumn(node.class)] = 1, 1
				}
			}
			for i := range r.rows {
				if positive, negative := r.rows[i].sides(); sumAt(x, positive) < sumAt(x, negative) {
					require.Failf(t, "a plan breaks a row", "seed %d, row %d, choice %v", seed, i, choice)
				}
			}
		})
	}
	assert.Greater(t, zoneCuts, 10)
	assert.Greater(t, modKCuts, 10)
}

// pairCover has queries that each need one of two views, or two of three, so that
// its relaxation has halves and thirds.
func pairCover(seed uint64) *Graph {
	const views, queries = 5, 6
	r := rand.New(rand.NewPCG(seed, 4))
	g := &Graph{Classes: views + queries}
	for v := range int32(views) {
		g.AddNode(v, 1)
	}
	for q := int32(views); q < views+queries; q++ {
		g.Roots = append(g.Roots, q)
		order := r.Perm(views)
		a, b, c := int32(order[0]), int32(order[1]), int32(order[2])
		if r.IntN(3) > 0 {
			g.AddNode(q, 0, a)
			g.AddNode(q, 0, b)
			continue
		}
		g.AddNode(q, 0, a, b)
		g.AddNode(q, 0, b, c)
		g.AddNode(q, 0, a, c)
	}
	return g
}

func TestReorderSortsTheItemsThatChangedRank(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 5))
	rank, list := upTo(50), upTo(50)
	compare := func(a, b int32) int { return int(rank[a]*50 + a - rank[b]*50 - b) }
	for range 100 {
		changed := newSet(len(list))
		for range r.IntN(10) {
			item := r.Int32N(50)
			changed.add(item)
			rank[item] = r.Int32N(50)
		}
		reorder(list, changed, compare)
		require.True(t, slices.IsSortedFunc(list, compare))
		require.ElementsMatch(t, upTo(50), list)
	}
}
