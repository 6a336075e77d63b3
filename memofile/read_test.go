package memofile

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

func optimum(t *testing.T, text string) float64 {
	t.Helper()
	m, err := Read("m.json", strings.NewReader(text))
	require.NoError(t, err)
	result, err := selection.Select(t.Context(), m, selection.Options{})
	require.NoError(t, err)
	return result.Cost
}

func TestAnEmptyOrZeroLimitIsALimit(t *testing.T) {
	// x costs 1 and y costs 2, so a limit that x breaks shows in the cost.
	cost := func(top, x, query string) float64 {
		return optimum(t, fmt.Sprintf(`{"version":1,%s"groups":[{"key":"a"}],"queries":[{%s"root":"a"}],
			"candidates":[{%s"group":"a","op":"x","cost":1},{"group":"a","op":"y","cost":2}]}`, top, query, x))
	}
	assert.Equal(t, 2.0, cost(``, `"materialization":"shared","readers":{"only":[]},`, ``))
	assert.Equal(t, 2.0, cost(``, `"readers":{"only":[]},`, ``))
	assert.Equal(t, 1.0, cost(``, `"materialization":"shared","readers":{"only":null},`, ``))

	assert.Equal(t, 2.0, cost(``, `"latency":"1s",`, `"max_latency":"0",`))
	assert.Equal(t, 2.0, cost(``, `"latency":"1ns",`, `"max_latency":"0s",`))
	assert.Equal(t, 1.0, cost(``, `"latency":"1s",`, `"max_latency":null,`))

	for _, size := range []string{`"bytes_per_second":1e9`, `"bytes":1e9`} {
		assert.Equal(t, 2.0, cost(`"max_held_bytes":0,`, `"materialization":"kept","storage":{`+size+`},`, ``))
		assert.Equal(t, 2.0, cost(``, `"materialization":"kept","storage":{`+size+`,"price":1},`, ``))
		assert.Equal(t, 1.5, cost(``, `"materialization":"kept","storage":{`+size+`,"price":5e-10},`, ``))
	}
}

// unordered has its sections in the worst order, nulls as Go writes them, and
// escapes as Python does.
const unordered = `{"merges":[["\u03c3 t","copy"]],
"queries":[{"root":"copy","require":{"tags":["a"]},"schedule":{"interval":"1s","steps":1.0}}],
"candidates":[
	{"cost":3,"group":"σ t","inputs":null,"op":"a \"scan\" [{\\","properties":{"tags":["a, b"]}},
	{"cost":1,"group":"σ t","inputs":[],"op":"plain","properties":{"tags":null},"storage":null}],
"implies":{"a, b":["a"]},
"groups":[{"key":"copy"},{"key":"σ t"}],"version":1.0}`

func TestKeysMayComeInAnyOrderAndSpelling(t *testing.T) {
	assert.Equal(t, 3.0, optimum(t, unordered))
	assert.Equal(t, 3.0, optimum(t, "\ufeff"+strings.ReplaceAll(unordered, "\n", "\r\n")))
	groupsFirst := strings.NewReplacer(`{"merges"`, `{"groups":[{"key":"copy"},{"key":"σ t"}],"merges"`, `"groups":[{"key":"copy"},{"key":"σ t"}],`, ``)
	assert.Equal(t, 3.0, optimum(t, groupsFirst.Replace(unordered)))
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for _, text := range []string{unordered, strings.TrimSpace(string(sample(t)))} {
		for end := range len(text) {
			_, err := Parse("m.json", []byte(text[:end]))
			require.ErrorContains(t, err, "not valid JSON", text[:end])
		}
	}
}

func TestTheFirstOfTwoFaultsIsReportedHoweverFarIntoTheFile(t *testing.T) {
	for _, first := range []int{0, batchSize - 1, batchSize, 10 * batchSize} {
		lines := make([]string, 12*batchSize)
		for i := range lines {
			lines[i] = fmt.Sprintf(`{"group":"a","op":"%d"}`, i)
		}
		lines[first], lines[first+1] = `{"group":"a","pipeline":"p"}`, `{"group":"b"}`
		_, err := Parse("m.json", []byte(`{"version":1,"groups":[{"key":"a"}],"candidates":[`+strings.Join(lines, ",\n")+`]}`))
		assert.ErrorContains(t, err, fmt.Sprintf(`m.json:%d: candidates[%d]: candidate "" of group "a": only an ingestion`, first+1, first))
	}
}

func TestARandomMemoIsReadBackAndPlansTheSame(t *testing.T) {
	for seed := range uint64(300) {
		m, err := memotest.Random(seed)
		require.NoError(t, err)
		back, err := Parse("m.json", written(t, m))
		require.NoError(t, err, "seed %d", seed)
		require.Equal(t, m.NumCandidates(), back.NumCandidates())
		for id := range memo.CandidateID(m.NumCandidates()) {
			require.Equal(t, m.Candidate(id), back.Candidate(id), "seed %d", seed)
		}
		want, _ := selection.Select(t.Context(), m, selection.Options{Solver: selection.Builtin})
		got, _ := selection.Select(t.Context(), back, selection.Options{Solver: selection.Builtin})
		require.Equal(t, want.Plan, got.Plan, "seed %d", seed)
	}
}

func TestNamesThatAreNotUTF8AreWrittenAndStayApart(t *testing.T) {
	var b memo.Builder
	for _, name := range []string{"caf\xe9", "caf\xe8"} {
		g := b.Group(memo.Group{Key: name, Kind: name})
		b.Add(memo.Candidate{Group: g, Op: name, Properties: memo.Properties{Tags: []string{name}, Numbers: []memo.Number{{Name: name}}}})
		b.AddQuery(memo.Query{Name: name, Source: name + ".yaml:1", Root: g})
	}
	m, err := b.Freeze()
	require.NoError(t, err)
	back, err := Parse("m.json", written(t, m))
	require.NoError(t, err)
	assert.Equal(t, 2, back.NumGroups())
	assert.Equal(t, `caf\xe9.yaml:1`, back.Query(0).Source)
}

func TestTooManyCandidatesAreRefusedBeforeAnyIsStored(t *testing.T) {
	text := bytes.NewBufferString(`{"version":1,"groups":[{"key":"a"}],"candidates":[`)
	text.Write(bytes.Repeat([]byte(`{"group":"a"},`), memo.MaxCandidates))
	text.WriteString(`{"group":"a"}],"queries":[{"root":"a"}]}`)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Parse("m.json", text.Bytes())
	runtime.ReadMemStats(&after)
	assert.EqualError(t, err, "m.json:1: candidates: too large: the limit is 5000000 entries")
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
}

func TestAListWithinAnEntryHasALimit(t *testing.T) {
	_, err := Parse("m.json", []byte(`{"version":1,"groups":[{"key":"a"}],"candidates":[{"group":"a","properties":{"tags":[`+
		strings.Repeat(`"",`, maxList)+`""]}}]}`))
	assert.EqualError(t, err, "m.json:1: candidates[0].properties.tags: too large: the limit is 1000000 entries")
}
