package memo_test

import (
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/memo"
)

// start returns a builder of a valid memo: group 0 "result" scans group 1 "table".
func start() *memo.Builder {
	var b memo.Builder
	result, table := b.Group(memo.Group{Key: "result"}), b.Group(memo.Group{Key: "table"})
	b.Add(memo.Candidate{Group: result, Op: "filter", Inputs: []memo.Input{{Group: table}}})
	b.Add(memo.Candidate{Group: table, Op: "scan"})
	b.AddQuery(memo.Query{Name: "q", Root: result})
	return &b
}

func freeze(t *testing.T, b *memo.Builder) *memo.Memo {
	t.Helper()
	m, err := b.Freeze()
	require.NoError(t, err)
	return m
}

func reads(groups ...memo.GroupID) []memo.Input {
	var inputs []memo.Input
	for _, g := range groups {
		inputs = append(inputs, memo.Input{Group: g})
	}
	return inputs
}

var kept = memo.Placement{Materialization: memo.Kept}

func TestEqualResultsAndCandidatesAreStoredOnce(t *testing.T) {
	b := start()
	require.Equal(t, memo.GroupID(1), b.Group(memo.Group{Key: "table", Name: "another name"}))
	sketch := func(payload string, numbers []memo.Number, tags ...string) memo.CandidateID {
		return b.Add(memo.Candidate{Op: "sketch", Properties: memo.Properties{Numbers: numbers, Tags: tags}, Payload: payload})
	}
	k, depth := memo.Number{Name: "k", Value: 80}, memo.Number{Name: "depth", Value: 5}
	first := sketch("first", []memo.Number{k, depth}, "a", "b")
	require.Equal(t, first, sketch("second", []memo.Number{depth, k}, "b", "a", "b"))
	require.NotEqual(t, first, sketch("", []memo.Number{k, depth}, "ab"))
	require.NotEqual(t, first, sketch("", []memo.Number{k}, "a", "b"))

	m, err := b.Freeze()
	require.NoError(t, err)
	require.Equal(t, "first", m.Candidate(first).Payload)
	require.Equal(t, "table", m.Group(1).Name)
	require.Equal(t, 5, m.NumCandidates())
}

func TestALargeGroupStoresEachCandidateOnce(t *testing.T) {
	b := start()
	add := func(i int) memo.CandidateID {
		return b.Add(memo.Candidate{Op: "probe", Inputs: []memo.Input{{Group: 1, Keep: time.Duration(i)}}})
	}
	for i := range 3000 {
		require.Equal(t, memo.CandidateID(2+i), add(i))
		require.Equal(t, memo.CandidateID(2+i/2), add(i/2))
	}
}

// A field added to Input fails here until Builder.keepInputs compares it.
func TestInputsThatDifferInOneFieldAreNotStoredAsOne(t *testing.T) {
	different := map[string]memo.Input{
		"Group": {Group: 1}, "PassesTags": {PassesTags: true}, "Require": {Require: memo.Requirement{Tags: []string{"a"}}},
		"Times": {Times: 2}, "Keep": {Keep: 1}, "Passes": {Passes: []memo.ErrorMetric{memo.RankError}},
		"Edge": {Edge: memo.EdgePrice{Cost: 1}}, "Overrides": {Overrides: []memo.EdgeOverride{{}}},
	}
	for field := range reflect.TypeFor[memo.Input]().Fields() {
		require.Contains(t, different, field.Name)
		b := start()
		b.Add(memo.Candidate{Op: "plain", Inputs: []memo.Input{{}}})
		id := b.Add(memo.Candidate{Op: "other", Inputs: []memo.Input{different[field.Name]}})
		require.Equal(t, different[field.Name], freeze(t, b).Candidate(id).Inputs[0])
	}
}

func TestAFrozenMemoDoesNotChange(t *testing.T) {
	b := start()
	inputs := []memo.Input{{Group: 1}}
	id := b.Add(memo.Candidate{Op: "probe", Inputs: inputs})
	m, err := b.Freeze()
	require.NoError(t, err)

	inputs[0].Group = 0
	b.Add(memo.Candidate{Op: "later"})
	b.AddQuery(memo.Query{})
	require.Equal(t, memo.GroupID(1), m.Candidate(id).Inputs[0].Group)
	require.Equal(t, []memo.CandidateID{0, id}, m.Members(0))
	require.Equal(t, 1, m.NumQueries())
}

func TestEveryAmountMustBeFiniteAndNotNegative(t *testing.T) {
	input := func(price memo.EdgePrice) memo.Candidate {
		return memo.Candidate{Inputs: []memo.Input{{Group: 1, Overrides: []memo.EdgeOverride{{Price: price}}}}}
	}
	for _, bad := range []float64{math.NaN(), -1, math.Inf(1), math.Inf(-1), 2 * memo.MaxAmount} {
		for field, c := range map[string]memo.Candidate{
			"cost":                  {Cost: bad},
			"bytes":                 {Bytes: bad},
			"bytes kept per second": {Placement: kept, Storage: memo.Storage{BytesPerSecond: bad}},
			"set-up cost":           {Setup: bad},
			"bytes kept":            {Placement: kept, Storage: memo.Storage{Bytes: bad}},
			"storage price":         {Placement: kept, Storage: memo.Storage{Price: bad}},
			"epsilon":               {Guarantees: []memo.Accuracy{{Metric: memo.RankError, Epsilon: bad}}},
			"delta":                 {Guarantees: []memo.Accuracy{{Metric: memo.RankError, Delta: bad}}},
			"input 0: edge cost":    {Inputs: []memo.Input{{Group: 1, Edge: memo.EdgePrice{Cost: bad}}}},

			"input 0: cost per byte":    input(memo.EdgePrice{CostPerByte: bad}),
			"input 0: seconds per byte": input(memo.EdgePrice{SecondsPerByte: bad}),
		} {
			b := start()
			c.Op = "bad"
			require.Equal(t, memo.CandidateID(-1), b.Add(c))
			_, err := b.Freeze()
			require.ErrorContains(t, err, `candidate "bad" of group "result": `+field+" is ", "%v", bad)
		}
		b := start()
		b.LimitHeldBytes(bad)
		require.ErrorContains(t, b.Err(), "the limit on held bytes is ")
	}
}

func TestABadCandidateIsNamedWithItsFault(t *testing.T) {
	ingestion := memo.Placement{Timing: memo.IngestionTime, Materialization: memo.Shared}
	keptAtIngestion := memo.Placement{Timing: memo.IngestionTime, Materialization: memo.Kept}
	for want, c := range map[string]memo.Candidate{
		"unknown group 7":                    {Group: 7},
		"input 0: unknown group -1":          {Inputs: []memo.Input{{Group: -1}}},
		"input 0: keep is -1s":               {Inputs: []memo.Input{{Keep: -time.Second}}},
		"input 0: no such error metric":      {Inputs: []memo.Input{{Passes: []memo.ErrorMetric{9}}}},
		"latency is 2562047h":                {Latency: math.MaxInt64},
		"alignment is -1ns":                  {Alignment: -1},
		`property "k" is NaN`:                {Properties: memo.Properties{Numbers: []memo.Number{{Name: "k", Value: math.NaN()}}}},
		`property "k" is stated twice`:       {Properties: memo.Properties{Numbers: []memo.Number{{Name: "k"}, {Name: "k"}}}},
		"no such placement":                  {Placement: memo.Placement{Timing: 2}},
		"only a query-time candidate":        {Placement: ingestion},
		"only an ingestion-time candidate":   {Placement: memo.Placement{Pipeline: "p"}},
		"only a kept candidate has storage":  {Storage: memo.Storage{Price: 1}},
		"only a shared or kept candidate":    {Readers: memo.Readers{AtLeast: 2}},
		"a guarantee needs an error metric":  {Guarantees: []memo.Accuracy{{}}},
		"names unknown query 1":              {Placement: kept, Readers: memo.Readers{Only: []memo.QueryID{1}}},
		"pairs query 0 with itself":          {Placement: kept, Readers: memo.Readers{NotBoth: [][2]memo.QueryID{{0, 0}}}},
		"needs at least -1 readers":          {Placement: kept, Readers: memo.Readers{AtLeast: -1}},
		"input 0: is read 0.5 times":         {Inputs: []memo.Input{{Times: 0.5}}},
		"input 0: is read NaN times":         {Inputs: []memo.Input{{Times: math.NaN()}}},
		"input 1: only one input can pass":   {Inputs: []memo.Input{{PassesTags: true}, {PassesTags: true}}},
		"refresh is -1s":                     {Placement: kept, Storage: memo.Storage{Refresh: -time.Second}},
		"so it has no refresh":               {Placement: keptAtIngestion, Storage: memo.Storage{Refresh: time.Hour}},
		"can read an input several times":    {Placement: keptAtIngestion, Inputs: []memo.Input{{Times: 2}}},
		"both pinned and forbidden":          {Pinned: true, Readers: memo.Readers{Only: []memo.QueryID{}}},
		"added twice with different figures": {Group: 1, Op: "scan", Cost: 1},
	} {
		b := start()
		b.Add(c)
		_, err := b.Freeze()
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, `candidate "`+c.Op+`"`)
	}
}

func TestABadQueryIsNamedWithItsFault(t *testing.T) {
	for want, q := range map[string]memo.Query{
		"unknown group 2":           {Root: 2},
		"interval is -1s":           {Schedule: memo.Schedule{Interval: -time.Second}},
		"the number of steps is -1": {Schedule: memo.Schedule{Steps: -1}},
		"2 steps need a positive":   {Schedule: memo.Schedule{Steps: 2}},
		"9999 steps of 9999h":       {Schedule: memo.Schedule{Steps: 9999, Step: 9999 * time.Hour}},
		"epsilon and delta need":    {Accuracy: memo.Accuracy{Epsilon: 0.1}},
		"weight is -1":              {Weight: -1},
		"max latency is -1ns":       {MaxLatency: -1},
	} {
		b := start()
		q.Name = "bad"
		require.Equal(t, memo.QueryID(-1), b.AddQuery(q))
		require.ErrorContains(t, b.Err(), `query "bad": `+want)
	}
}

func TestAnIncompleteMemoIsRefused(t *testing.T) {
	_, err := new(memo.Builder).Freeze()
	require.EqualError(t, err, "the memo has no query")

	b := start()
	b.Group(memo.Group{Key: "empty"})
	_, err = b.Freeze()
	require.EqualError(t, err, `group "empty" has no candidate`)
}

func TestTooManyQueriesAreRefused(t *testing.T) {
	b := start()
	for range memo.MaxQueries - 1 {
		b.AddQuery(memo.Query{})
	}
	require.NoError(t, b.Err())
	b.AddQuery(memo.Query{})
	require.ErrorContains(t, b.Err(), "more than 1000000 queries")
}

func TestOneResultUnderTwoKeysIsRedundant(t *testing.T) {
	b := start()
	m, err := b.Freeze()
	require.NoError(t, err)
	require.NoError(t, m.CheckRedundancy())

	b.Add(memo.Candidate{Group: b.Group(memo.Group{Key: "copy"}), Op: "filter", Inputs: []memo.Input{{Group: 1}}})
	m, err = b.Freeze()
	require.NoError(t, err)
	require.ErrorContains(t, m.CheckRedundancy(), `groups "result" and "copy" compute one result`)
}
