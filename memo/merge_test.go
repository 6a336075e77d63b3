package memo_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/memo"
)

// tower adds g(f(leaf)), and returns the three groups from the leaf up.
func tower(b *memo.Builder, leaf string, cost float64) (groups [3]memo.GroupID, top memo.CandidateID) {
	groups[0] = b.Group(memo.Group{Key: leaf})
	b.Add(memo.Candidate{Group: groups[0], Op: "scan " + leaf})
	groups[1] = b.Group(memo.Group{Key: "f " + leaf})
	b.Add(memo.Candidate{Group: groups[1], Op: "f", Inputs: reads(groups[0])})
	groups[2] = b.Group(memo.Group{Key: "g f " + leaf})
	return groups, b.Add(memo.Candidate{Group: groups[2], Op: "g", Inputs: reads(groups[1]), Cost: cost, Payload: leaf})
}

func TestAMergeSpreadsUpwardsAndKeepsTheCheaperDuplicate(t *testing.T) {
	var b memo.Builder
	y, dear := tower(&b, "y", 5)
	x, cheap := tower(&b, "x", 3)
	b.AddQuery(memo.Query{Name: "q", Root: y[2]})
	before := freeze(t, &b)
	text := before.String()

	require.Equal(t, b.Merge(x[0], y[0]), b.Find(y[0]))
	require.Equal(t, b.Find(x[2]), b.Find(y[2]))
	require.Len(t, b.Members(x[2]), 1)
	require.Len(t, b.Members(y[0]), 2)
	b.Add(memo.Candidate{Group: x[2], Op: "h", Inputs: reads(y[0]), Cost: 9}) // with the old IDs

	m := freeze(t, &b)
	require.Equal(t, `memo: 3 groups, 5 candidates, 1 query
├─ query q: G1
├─ G1: g f x
│  ├─ (g G2) cost=3
│  └─ (h G3) cost=9
├─ G2: f x
│  └─ (f G3) cost=0
└─ G3: x
   ├─ (scan x) cost=0
   └─ (scan y) cost=0
`, m.String())
	require.Equal(t, m.GroupOf(x[2]), m.GroupOf(y[2]))
	require.Equal(t, m.CandidateOf(cheap), m.CandidateOf(dear))
	require.Equal(t, "x", m.Candidate(m.CandidateOf(dear)).Payload)
	require.Equal(t, text, before.String(), "a frozen memo changed")

	id, found := m.FindCandidate(before.Key(dear))
	require.True(t, found, "a key from before the merge")
	require.Equal(t, m.CandidateOf(dear), id)
}

func TestOnlyAMergedInputMakesEqualExpressionsOneGroup(t *testing.T) {
	var b memo.Builder
	x, _ := tower(&b, "x", 1)
	y, _ := tower(&b, "y", 1)
	z, _ := tower(&b, "z", 1)
	sloppy, hour := b.Group(memo.Group{Key: "another f of z"}), b.Group(memo.Group{Key: "f of an hour of x"})
	b.Add(memo.Candidate{Group: sloppy, Op: "f", Inputs: reads(z[0])})
	b.Add(memo.Candidate{Group: hour, Op: "f", Inputs: []memo.Input{{Group: x[0], Keep: time.Hour}}})
	b.Merge(x[0], y[0])
	require.NotEqual(t, b.Find(z[1]), b.Find(sloppy))
	require.NotEqual(t, b.Find(x[1]), b.Find(hour))
}

func TestARuleCanLookAnExpressionUp(t *testing.T) {
	var b memo.Builder
	x, _ := tower(&b, "x", 1)
	other := b.Group(memo.Group{Key: "other"})
	g, found := b.Lookup("f", x[0])
	require.True(t, found)
	require.Equal(t, x[1], g)
	for _, input := range []memo.GroupID{other, -1, 99} {
		_, found = b.Lookup("f", input)
		require.False(t, found)
	}
	b.Merge(other, x[0])
	g, _ = b.Lookup("f", other)
	require.Equal(t, x[1], g)
	b.Add(memo.Candidate{Group: x[2], Op: "late"})
	g, _ = b.Lookup("late")
	require.Equal(t, x[2], g)
}

func TestAMergeOfAnUnknownGroupIsAnError(t *testing.T) {
	b := start()
	require.Equal(t, memo.GroupID(-1), b.Merge(0, 7))
	require.EqualError(t, b.Err(), "cannot merge groups 0 and 7: unknown group 7")
}

// term is a candidate over groups numbered from 0.
type term struct {
	group  int
	op     string
	inputs []int
	cost   float64
}

// closure finds the least member of each group's class by the definition of congruence.
func closure(groups int, terms []term, merges [][2]int) []int {
	class := make([]int, groups)
	for g := range class {
		class[g] = g
	}
	unite := func(x, y int) (changed bool) {
		least, most := min(class[x], class[y]), max(class[x], class[y])
		for g := range class {
			if class[g] == most {
				class[g] = least
			}
		}
		return least != most
	}
	for _, pair := range merges {
		unite(pair[0], pair[1])
	}
	equal := func(x, y int) bool { return class[x] == class[y] }
	for changed := true; changed; {
		changed = false
		for _, s := range terms {
			for _, t := range terms {
				if s.op == t.op && slices.EqualFunc(s.inputs, t.inputs, equal) && unite(s.group, t.group) {
					changed = true
				}
			}
		}
	}
	return class
}

// randomTerms returns no expression twice. With many, groups outgrow a linear search.
func randomTerms(r *rand.Rand, groups, many int) []term {
	var terms []term
	for g := range groups {
		terms = append(terms, term{group: g, op: fmt.Sprint("leaf ", g)})
	}
	for range many {
		t := term{group: r.IntN(groups), op: fmt.Sprint("op ", r.IntN(many/6)), cost: float64(r.IntN(3))}
		for range 1 + r.IntN(2) {
			t.inputs = append(t.inputs, r.IntN(groups))
		}
		if !slices.ContainsFunc(terms, func(s term) bool { return s.op == t.op && slices.Equal(s.inputs, t.inputs) }) {
			terms = append(terms, t)
		}
	}
	return terms
}

func TestMergesInAnyOrderGiveTheMemoOfTheMergedGroups(t *testing.T) {
	const groups = 9
	group := func(b *memo.Builder, g int) memo.GroupID { return b.Group(memo.Group{Key: fmt.Sprint("g", g)}) }
	candidate := func(b *memo.Builder, t term, class func(int) int) memo.Candidate {
		c := memo.Candidate{Group: group(b, class(t.group)), Op: t.op, Cost: t.cost}
		for _, g := range t.inputs {
			c.Inputs = append(c.Inputs, memo.Input{Group: group(b, class(g))})
		}
		return c
	}
	cascades := 0
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		terms := randomTerms(r, groups, []int{18, 18, 150}[seed%3])
		merges := [][2]int{{r.IntN(groups), r.IntN(groups)}, {r.IntN(groups), r.IntN(groups)}}
		class := closure(groups, terms, merges)

		var merged memo.Builder
		slices.SortStableFunc(terms, func(s, t term) int { return int(s.cost - t.cost) })
		stated := map[string]bool{}
		for _, t := range terms {
			c := candidate(&merged, t, func(g int) int { return class[g] })
			if identity := fmt.Sprint(c.Group, c.Op, c.Inputs); !stated[identity] {
				stated[identity] = true
				merged.Add(c)
			}
		}
		merged.AddQuery(memo.Query{Root: group(&merged, class[groups-1])})
		want := freeze(t, &merged)
		if want.NumGroups() < groups-len(merges) {
			cascades++
		}

		for range 3 {
			var b memo.Builder
			b.AddQuery(memo.Query{Root: group(&b, groups-1)})
			for _, step := range r.Perm(len(terms) + len(merges)) {
				if step < len(terms) {
					b.Add(candidate(&b, terms[step], func(g int) int { return g }))
				} else {
					b.Merge(group(&b, merges[step-len(terms)][0]), group(&b, merges[step-len(terms)][1]))
				}
			}
			require.Equal(t, want.String(), freeze(t, &b).String(), "seed %d", seed)
		}
	}
	require.Greater(t, cascades, 50, "congruence rarely merged anything")
}

func TestAMergedCandidateKeepsTheReaderConstraintsOfBoth(t *testing.T) {
	merged := func(x, y memo.Candidate) (*memo.Memo, error) {
		b := start()
		b.AddQuery(memo.Query{})
		b.AddQuery(memo.Query{})
		x.Op, x.Placement = "index", kept
		y.Op, y.Placement, y.Group = "index", kept, 1
		b.Add(x)
		b.Add(y)
		b.Merge(0, 1)
		return b.Freeze()
	}
	forbidden := memo.Readers{Only: []memo.QueryID{}}
	for _, c := range []struct{ x, y, want memo.Readers }{
		{x: forbidden, want: forbidden},
		{memo.Readers{Only: []memo.QueryID{0}}, memo.Readers{Only: []memo.QueryID{1}}, forbidden},
		{
			memo.Readers{Only: []memo.QueryID{0, 1}, NotBoth: [][2]memo.QueryID{{1, 2}}},
			memo.Readers{Only: []memo.QueryID{1, 2}, NotBoth: [][2]memo.QueryID{{0, 1}, {1, 2}}, AtLeast: 2},
			memo.Readers{Only: []memo.QueryID{1}, NotBoth: [][2]memo.QueryID{{0, 1}, {1, 2}}, AtLeast: 2},
		},
	} {
		for _, cost := range []float64{1, 2, 3} {
			x, y := memo.Candidate{Cost: 2, Readers: c.x}, memo.Candidate{Cost: cost, Readers: c.y}
			for _, pair := range [][2]memo.Candidate{{x, y}, {y, x}} {
				m, err := merged(pair[0], pair[1])
				require.NoError(t, err)
				index := m.Candidate(m.CandidateOf(2))
				require.Equal(t, c.want, index.Readers)
				require.Equal(t, min(cost, 2), index.Cost)
			}
		}
	}
	_, err := merged(memo.Candidate{Cost: 2, Readers: forbidden}, memo.Candidate{Cost: 1, Pinned: true})
	require.ErrorContains(t, err, "both pinned and forbidden")
}

func TestAnIDThatTheMemoNeverHadIsTranslatedToNone(t *testing.T) {
	b := start()
	b.Merge(0, 1)
	m := freeze(t, b)
	later := b.Group(memo.Group{Key: "later"})
	require.EqualValues(t, -1, m.GroupOf(later))
	require.EqualValues(t, -1, m.GroupOf(-1))
	require.EqualValues(t, -1, m.CandidateOf(b.Add(memo.Candidate{Group: later})))
	require.EqualValues(t, -1, m.CandidateOf(-1))
}
