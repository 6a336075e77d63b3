package egraph

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/memo"
)

// In sample, node "B" is in class "A" and node "A" in class "B".
const sample = `{
"comment": {"ignored": [1, 2]},
"nodes": {
  "B": {"op": "f", "eclass": "A", "children": ["A", "A"], "cost": 2.5},
  "A": {"op": "x", "eclass": "B"},
  "twin": {"op": "x", "eclass": "B", "cost": 7, "subsumed": false},
  "loop": {"op": "id", "eclass": "B", "cost": 0, "children": ["A"]},
  "gone": {"op": "y", "eclass": "roots", "subsumed": true}
},
"root_eclasses": ["A", "A"]
}`

func TestNodesBecomeCandidatesOfTheirClass(t *testing.T) {
	for _, text := range []string{sample, strings.ReplaceAll(sample, "\n", "\r\n")} {
		g, err := Parse("g.json", []byte(text))
		require.NoError(t, err)
		type summary struct {
			group, op, inputs string
			cost              float64
		}
		var got []summary
		for id := range memo.CandidateID(g.Memo.NumCandidates()) {
			c := g.Memo.Candidate(id)
			s := summary{group: g.Memo.Group(c.Group).Key, op: c.Op, cost: c.Cost}
			for _, in := range c.Inputs {
				s.inputs += g.Memo.Group(in.Group).Name
			}
			got = append(got, s)
		}
		assert.Equal(t, []summary{
			{"class A", "f (node B)", "BB", 2.5},
			{"class B", "x (node A)", "", 1},
			{"class B", "x (node twin)", "", 7},
			{"class B", "id (node loop)", "B", 0},
			{"class roots", "subsumed", "roots", 0},
			{"roots", "roots", "A", 0},
		}, got)
	}
}

func TestChoicesNameOneNodePerClass(t *testing.T) {
	g, err := Parse("g.json", []byte(sample))
	require.NoError(t, err)
	throughTheLoop := memo.Plan{Roots: []memo.RunID{3}, Runs: []memo.Run{
		{Candidate: 1},
		{Candidate: 3, Inputs: []memo.RunID{0}},
		{Candidate: 0, Inputs: []memo.RunID{1, 1}},
		{Candidate: 5, Inputs: []memo.RunID{2}},
	}}
	assert.Equal(t, map[string]string{"A": "B", "B": "A"}, g.Choices(throughTheLoop))
	assert.Empty(t, g.Choices(memo.Plan{}))
}

func TestErrorsGiveTheLineAndTheCause(t *testing.T) {
	for _, c := range []struct{ old, replacement, want string }{
		{`2.5`, `-1`, `4: node "B": the cost -1 is negative`},
		{`2.5`, `1e999`, `4: node "B": the cost 1e999 is over the limit`},
		{`2.5`, `"2"`, `4: node "B": cost must be a number, but found string`},
		{`2.5`, `2.5, "cost": 3`, `4: node "B": cost is given twice`},
		{`2.5`, `NaN`, `4: not valid JSON: invalid character 'N'`},
		{`"children": ["A"]`, `"children": ["Z"]`, `7: node "loop" has the child "Z"`},
		{`"children": ["A"]`, `"children": [true]`, `7: node "loop": a child must be a string or a number`},
		{`"x", "eclass": "B"}`, `"x"}`, `5: node "A" has no eclass`},
		{`"twin"`, `"A"`, `6: node "A" is defined twice`},
		{`false`, `0`, `6: node "twin": subsumed must be true or false`},
		{`["A", "A"]` + "\n", `["twin"]`, `10: the root "twin" is not the id of a class`},
		{`["A", "A"]` + "\n", `[]`, ` root_eclasses names no class, so name each class to compute with --root`},
		{"]\n}", "]\n}\n{}", `12: more text follows`},
		{"]\n}", "]", `10: not valid JSON: unexpected EOF`},
		{`[1, 2]`, strings.Repeat("[", 20000), `2: not valid JSON: exceeded max depth`},
		{sample, `[]`, `1: an e-graph must be an object`},
		{sample, ``, `1: the file is empty`},
	} {
		_, err := Parse("g.json", []byte(strings.Replace(sample, c.old, c.replacement, 1)))
		assert.ErrorContains(t, err, "g.json:"+c.want)
	}
}

func inputsOfTheQuery(g *Graph) (names []string) {
	top := g.Memo.Candidate(memo.CandidateID(g.Memo.NumCandidates() - 1))
	for _, in := range top.Inputs {
		names = append(names, g.Memo.Group(in.Group).Name)
	}
	return names
}

func TestNamedRootsReplaceThoseOfTheFile(t *testing.T) {
	const text = `{"nodes": {"a": {"eclass": "M-0"}, "b": {"eclass": "M-1"}, "c": {"eclass": "M-2"}}, "root_eclasses": ["M-2"],
		"class_data": {"M-0": {"type": "M", "let": "x, $y"}, "M-1": {"let": "M-0, z"}, "M-2": null}}`
	for want, roots := range map[string][]string{"M-2": nil, "M-0": {"M-0", "x", "y", "$y"}, "M-1 M-0": {"z", "x"}} {
		g, err := Parse("g.json", []byte(text), roots...)
		require.NoError(t, err)
		assert.Equal(t, strings.Fields(want), inputsOfTheQuery(g))
	}
	_, err := Parse("g.json", []byte(text), "a")
	assert.EqualError(t, err, `g.json: --root "a" is neither the id of a class nor a let name (such as $y, M-0, x, z)`)
}

func TestChildrenNameEitherNodesOrClassesThroughout(t *testing.T) {
	for _, c := range []struct{ nodes, want string }{
		{`"a": {"eclass": 0}, "b": {"eclass": "1", "children": [0, "0"]}`, ""},
		{`"a": {"eclass": "\u0030"}, "b": {"eclass": 1, "children": ["0"]}`, ""},
		{`"7": {"eclass": 0}, "8": {"eclass": 1, "children": [7]}`, ""},
		{`"1": {"eclass": 0}, "0": {"eclass": 1, "children": ["1"]}`, ""},
		{`"1": {"eclass": 0}, "0": {"eclass": 1, "children": [1]}`, `"1", which may be a class or a node`},
		{`"a": {"eclass": 0}, "b": {"eclass": 1, "children": ["a", "0"]}`, `"0", which is not the id of a node`},
		{`"a": {"eclass": 0}, "b": {"eclass": 1, "children": [0, 5]}`, `"5", which is not the id of a class`},
	} {
		g, err := Parse("g.json", []byte(`{"nodes": {`+c.nodes+`}, "root_eclasses": [1]}`))
		if c.want != "" {
			assert.ErrorContains(t, err, c.want)
			continue
		}
		require.NoError(t, err, c.nodes)
		assert.Equal(t, "0", g.Memo.Group(g.Memo.Candidate(1).Inputs[0].Group).Name, c.nodes)
	}
}

func FuzzParseNeverPanics(f *testing.F) {
	for end := range len(sample) + 1 {
		f.Add([]byte(sample[:end]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := Parse("g.json", data); err != nil {
			assert.True(t, strings.HasPrefix(err.Error(), "g.json:"), err)
		}
	})
}
