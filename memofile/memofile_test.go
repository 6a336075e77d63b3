package memofile

import (
	"bytes"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/memo"
)

func sample(t testing.TB) []byte {
	text, err := os.ReadFile("testdata/v1.json")
	require.NoError(t, err)
	return text
}

func written(t require.TestingT, m *memo.Memo) []byte {
	var out bytes.Buffer
	require.NoError(t, Write(&out, m))
	return out.Bytes()
}

// v1.json was written by the first release. v1-views.json has the keys added since.
var samples = []string{"testdata/v1.json", "testdata/v1-views.json"}

func readSample(t *testing.T, path string) (*memo.Memo, []byte) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	m, err := Parse(path, text)
	require.NoError(t, err)
	return m, text
}

func TestTheSamplesAreWrittenBackByteForByte(t *testing.T) {
	for _, path := range samples {
		m, text := readSample(t, path)
		assert.Equal(t, string(text), string(written(t, m)))
	}
}

// A field added to package memo fails here until the format and a sample have it.
func TestTheSamplesSetEveryFieldOfAMemoButThePayload(t *testing.T) {
	set := map[string]bool{}
	for _, path := range samples {
		m, _ := readSample(t, path)
		for id := range memo.GroupID(m.NumGroups()) {
			markFields(reflect.ValueOf(*m.Group(id)), set)
		}
		for id := range memo.CandidateID(m.NumCandidates()) {
			markFields(reflect.ValueOf(*m.Candidate(id)), set)
		}
		for id := range memo.QueryID(m.NumQueries()) {
			markFields(reflect.ValueOf(*m.Query(id)), set)
		}
	}
	for field, isSet := range set {
		assert.Equal(t, field != "Candidate.Payload", isSet, field)
	}
}

func markFields(v reflect.Value, set map[string]bool) {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			name := v.Type().Name() + "." + field.Name
			set[name] = set[name] || !value.IsZero()
			markFields(value, set)
		}
	case reflect.Slice:
		for i := range v.Len() {
			markFields(v.Index(i), set)
		}
	}
}

func TestAnyTextNumberAndDurationSurvivesTheRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return rapid.String().Draw(t, "text") }
		amount := func() float64 { return rapid.Float64Range(0, memo.MaxAmount).Draw(t, "amount") }
		span := func() time.Duration {
			return time.Duration(rapid.Int64Range(0, int64(memo.MaxDuration)).Draw(t, "span"))
		}
		var b memo.Builder
		g := b.Group(memo.Group{Key: text(), Kind: text(), Name: text()})
		b.Add(memo.Candidate{
			Group: g, Op: text(), Cost: amount(), Bytes: amount(), Latency: span(), Alignment: span(),
			Properties: memo.Properties{Numbers: []memo.Number{{Name: text(), Value: -amount()}}, Tags: []string{text()}},
			Inputs:     []memo.Input{{Group: g, Keep: span(), Edge: memo.EdgePrice{CostPerByte: amount()}}},
		})
		b.AddQuery(memo.Query{Name: text(), Root: g, Schedule: memo.Schedule{Interval: span(), Phase: span()}})
		if rapid.Bool().Draw(t, "budget") {
			b.LimitHeldBytes(amount())
		}
		m, err := b.Freeze()
		require.NoError(t, err)
		back, err := Parse("m.json", written(t, m))
		require.NoError(t, err)
		require.Equal(t, m, back)
	})
}

func TestABadMemoGetsItsLineAndCause(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`"version": 1`, `"version": 2, "tiers": []`, `m.json:2: the memo's version is 2, but this program reads version 1`},
		{`"version": 1,`, ``, `m.json:1: a memo file needs "version": 1`},
		{`"cost":14`, `"cost":-14`, `m.json:13: candidates[3].cost is -14, but must be a number from 0`},
		{`"cost":14`, `"cost":NaN`, `m.json:13: not valid JSON: invalid character 'N'`},
		{`"cost":14`, `"cost":null`, `m.json:13: candidates[3].cost is null, but must be a finite number`},
		{`"cost":14`, `"cost":1e999`, `m.json:13: candidates[3].cost is 1e999, but must be a finite number`},
		{`"cost":14`, `"cost":"14"`, `m.json:13: candidates[3].cost is "14", but must be a finite number with no quotes`},
		{`"cost":14`, `"cost":14,"cost":1`, `m.json:13: not valid JSON: duplicate object member name`},
		{`"cost":14`, `"cots":14`, `m.json:13: unknown key "cots" in candidates[3]; did you mean "cost"?`},
		{`"alignment":"10s"`, `"alignment":10`, `m.json:11: candidates[1].alignment must be a duration in quotes`},
		{`"alignment":"10s"`, `"alignment":"-1s"`, `m.json:11: candidates[1].alignment is "-1s", but must be a duration`},
		{`"shared"`, `"cached"`, `m.json:11: candidates[1].materialization is "cached", but must be one of none, shared, kept`},
		{`"steps":61`, `"steps":6.1`, `m.json:18: queries[2].schedule.steps must be a whole number`},
		{`[[1,2]]`, `[[1]]`, `m.json:11: candidates[1].readers.not_both[0] must be a pair`},
		{`[[1,2]]`, `[[1,3]]`, `m.json:11: candidates[1]: readers: unknown query 3`},
		{`[[1,2]]`, `[[1,1]]`, `m.json:11: candidates[1]: readers: not_both pairs query 1 with itself`},
		{`{"group":"sketch","require"`, `{"group":"skech","require"`, `m.json:12: candidates[2]: unknown group "skech"`},
		{`"name":"panel","root":"p99"`, `"root":"p98"`, `m.json:18: queries[2]: unknown group "p98"`},
		{`{"key":"p99"}`, `{"key":"p99"},` + "\n" + `{"key":"p50"}`, `m.json:8: the group "p50" is empty`},
		{`{"key":"p99"}`, `{"key":"sketch"}`, `m.json:7: groups[2]: another group has the key "sketch"`},
		{`"op":"sort"`, `"op":"sort","pipeline":"p"`, `m.json:13: candidates[3]: candidate "sort" of group "p99": only an ingestion-time`},
		{`"op":"sort"`, `"op":` + strings.Repeat("[", 1e6), `m.json:13: `},
		{`"cost":14`, `"cost":14.`, `m.json:13: not valid JSON`},
		{`"cost":14`, `"cost":014`, `m.json:13: not valid JSON`},
		{`"cost":14`, `"cost":14,`, `m.json:13: not valid JSON`},
		{`"op":"sort"`, `"op":"so\qrt"`, `m.json:13: not valid JSON`},
		{`"op":"sort"`, `"op":7`, `m.json:13: candidates[3].op must be a string`},
		{`"k":412`, `"k":412,"k":1`, `m.json:11: candidates[1]: candidate "build" of group "KLL of the last 5m": property "k" is stated twice`},
		{`"only":[0,1,2]`, `"only":[null]`, `m.json:11: candidates[1].readers.only[0] is null, but must be the number of a query`},
		{`"only":[0,1,2]`, `"only":[4294967296]`, `m.json:11: candidates[1].readers.only[0] is 4294967296, but must be the number of a query`},
		{`"name":"panel"`, `"weight":0`, `m.json:18: queries[2].weight is 0, but must be above 0, or left out`},
		{`"keep":"5m0s"`, `"times":0`, `m.json:11: candidates[1].inputs[0].times is 0, but must be above 0, or left out`},
		{`"keep":"5m0s"`, `"times":0.5`, `m.json:11: candidates[1]: candidate "build" of group "KLL of the last 5m": input 0: is read 0.5 times`},
		{`"price":1.25e-9`, `"refresh":"0"`, `m.json:10: candidates[0].storage.refresh is "0", but must be above 0, or left out`},
		{`"price":1.25e-9`, `"bytes":-1`, `m.json:10: candidates[0].storage.bytes is -1, but must be a number from 0`},
		{`"version": 1`, `"version": 1, "merges": [["p99", "p98"]]`, `m.json:2: merges[0]: unknown group "p98"`},
		{`"version": 1`, `"version": "1"`, `m.json:2: the memo's version is "1"`},
		{"\n  ]\n}", "]}{}", `m.json:18: the memo must be one JSON value`},
		{"\n  ]\n}", "", `m.json:19: not valid JSON: unexpected EOF`},
	} {
		require.Contains(t, string(sample(t)), c.old)
		_, err := Parse("m.json", bytes.Replace(sample(t), []byte(c.old), []byte(c.new), 1))
		assert.ErrorContains(t, err, c.want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample(f))
	f.Add([]byte(unordered))
	f.Add([]byte(`{"version":1,"groups":[{"key":"g"}],"candidates":[{"group":"g","op":"o","cost":1}],"queries":[{"root":"g"}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := Parse("m.json", text)
		if err != nil {
			require.ErrorAs(t, err, new(*document.Error))
			return
		}
		back, err := Parse("m.json", written(t, m))
		require.NoError(t, err)
		require.Equal(t, written(t, m), written(t, back))
		require.True(t, jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true)), "it accepted bad JSON")
	})
}

func BenchmarkRead(b *testing.B) {
	var builder memo.Builder
	g := builder.Group(memo.Group{Key: "source"})
	builder.Add(memo.Candidate{Group: g, Op: "source"})
	for i := range 60_000 {
		next := builder.Group(memo.Group{Key: fmt.Sprint("result ", i/10)})
		builder.Add(memo.Candidate{Group: next, Op: fmt.Sprint("merge ", i), Cost: float64(i) / 7, Bytes: 5600,
			Inputs: []memo.Input{{Group: g, Keep: time.Hour, Edge: memo.EdgePrice{CostPerByte: 1e-7}}}})
	}
	builder.AddQuery(memo.Query{Root: g})
	m, err := builder.Freeze()
	require.NoError(b, err)
	text := written(b, m)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		_, err := Parse("m.json", text)
		require.NoError(b, err)
	}
}

func TestAChangeToACopyThatPassesTagsIsWritten(t *testing.T) {
	var b memo.Builder
	open, table := b.Group(memo.Group{Key: "open"}), b.Group(memo.Group{Key: "table"})
	filter := b.Add(memo.Candidate{Group: open, Op: "filter", Inputs: []memo.Input{{Group: table, PassesTags: true}}})
	for _, order := range []string{"by a", "by b", "by c"} {
		b.Add(memo.Candidate{Group: table, Op: "index", Properties: memo.Properties{Tags: []string{order}}})
		b.AddQuery(memo.Query{Root: open, Require: memo.Requirement{Tags: []string{order}}})
	}
	m, err := b.Freeze()
	require.NoError(t, err)
	middleCopy := memo.CandidateID(m.NumCandidates() - 2)
	for _, change := range []func(...memo.CandidateID) (*memo.Memo, error){m.WithPinned, m.WithForbidden} {
		changed, err := change(middleCopy)
		require.NoError(t, err)
		back, err := Parse("memo.json", written(t, changed))
		require.NoError(t, err)
		require.Equal(t, changed.NumCandidates(), back.NumCandidates())
		for id := range memo.CandidateID(back.NumCandidates()) {
			assert.Equal(t, changed.Candidate(id), back.Candidate(id))
		}

		changed, err = changed.WithPinned(filter)
		require.NoError(t, err)
		require.ErrorContains(t, Write(new(bytes.Buffer), changed), "cannot state both")
	}
}

func TestWritingNoMemoIsAnError(t *testing.T) {
	require.EqualError(t, Write(new(bytes.Buffer), nil), "no memo")
}
