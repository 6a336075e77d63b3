package costs_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/memo"
)

// The candidates of a scene, which are also its runs and, up to merge, its groups.
const (
	source = iota
	decode
	windows
	merge
	estimate
	otherRoot = estimate + 1 // the run of estimate for the second query
)

// scene is a memo before it is built, and a valid plan for it: two queries
// estimate from one shared merge of windows that are kept at ingestion.
type scene struct {
	candidates []memo.Candidate
	queries    []memo.Query
	maxHeld    float64
	plan       memo.Plan
}

var (
	every10s = memo.Schedule{Interval: 10 * time.Second}
	rank     = []memo.ErrorMetric{memo.RankError}
	within   = func(epsilon float64) memo.Accuracy {
		return memo.Accuracy{Metric: memo.RankError, Epsilon: epsilon, Delta: 0.01}
	}
)

func newScene() *scene {
	atIngestion := memo.Placement{Timing: memo.IngestionTime, Pipeline: "p"}
	keptAtIngestion := memo.Placement{Timing: memo.IngestionTime, Materialization: memo.Kept, Pipeline: "p"}
	k := []memo.Number{{Name: "k", Value: 200}}
	pipeline := memo.Context{Kind: memo.IngestionContext, Pipeline: "p"}
	return &scene{
		candidates: []memo.Candidate{
			{Group: source, Op: "source", Placement: keptAtIngestion},
			{Group: decode, Op: "decode", Placement: atIngestion, Cost: 1, Inputs: []memo.Input{{Group: source}}},
			{
				Group: windows, Op: "tumble", Placement: keptAtIngestion, Cost: 2, Latency: time.Hour, Bytes: 100,
				Properties: memo.Properties{Numbers: k}, Storage: memo.Storage{BytesPerSecond: 10, Price: 0.005},
				Guarantees: []memo.Accuracy{within(0.01)}, Inputs: []memo.Input{{Group: decode}},
			},
			{
				Group: merge, Op: "merge", Placement: memo.Placement{Materialization: memo.Shared},
				Cost: 40, Latency: 4 * time.Millisecond, Alignment: 5 * time.Second,
				Inputs: []memo.Input{{
					Group: windows, Require: memo.Requirement{AtLeast: k}, Keep: time.Minute, Passes: rank,
					Edge: memo.EdgePrice{CostPerByte: 0.5, Latency: 2 * time.Millisecond},
				}},
			},
			{Group: estimate, Op: "estimate", Cost: 60, Latency: time.Millisecond, Inputs: []memo.Input{{Group: merge, Passes: rank}}},
		},
		queries: []memo.Query{
			{Name: "a", Root: estimate, Schedule: every10s, Accuracy: within(0.01), MaxLatency: 7 * time.Millisecond},
			{Name: "b", Root: estimate, Schedule: every10s, Accuracy: within(0.05)},
		},
		maxHeld: 600,
		plan: memo.Plan{Roots: []memo.RunID{estimate, otherRoot}, Runs: []memo.Run{
			{Context: pipeline, Candidate: source},
			{Context: pipeline, Candidate: decode, Inputs: []memo.RunID{source}},
			{Context: pipeline, Candidate: windows, Inputs: []memo.RunID{decode}},
			{Context: memo.Context{Kind: memo.SharedContext, Candidate: merge, Schedule: every10s}, Candidate: merge, Inputs: []memo.RunID{windows}},
			{Context: memo.Context{Query: 0, Schedule: every10s}, Candidate: estimate, Inputs: []memo.RunID{merge}},
			{Context: memo.Context{Query: 1, Schedule: every10s}, Candidate: estimate, Inputs: []memo.RunID{merge}},
		}},
	}
}

func (s *scene) price(t *testing.T) (costs.Breakdown, error) {
	t.Helper()
	var b memo.Builder
	for _, key := range []string{"samples", "rows", "windows", "state", "quantile"} {
		b.Group(memo.Group{Key: key})
	}
	for _, c := range s.candidates {
		b.Add(c)
	}
	for _, q := range s.queries {
		b.AddQuery(q)
	}
	b.LimitHeldBytes(s.maxHeld)
	m, err := b.Freeze()
	require.NoError(t, err)
	return costs.PlanCost(m, s.plan)
}

func TestEachRunPaysItsContextsRate(t *testing.T) {
	got, err := newScene().price(t)
	require.NoError(t, err)
	require.Equal(t, []costs.RunCost{
		{}, {Compute: 1}, {Compute: 2, Storage: 3, HeldBytes: 600, Keep: time.Minute}, {Compute: 4, Read: 5}, {Compute: 6}, {Compute: 6},
	}, got.Runs)
	require.InDelta(t, 27, got.Total, 1e-12)
	require.InDelta(t, 600, got.HeldBytes, 0)
	outcome := costs.QueryOutcome{Cost: 6 + 15.0/2, Latency: 7 * time.Millisecond, Accuracy: within(0.01)}
	require.Equal(t, []costs.QueryOutcome{outcome, outcome}, got.Queries)
}

func TestARangeQueryPaysPerStepAndKeepsItsSpan(t *testing.T) {
	s, panel := newScene(), memo.Schedule{Interval: 10 * time.Second, Steps: 3, Step: 30 * time.Second}
	s.queries[0].Schedule, s.queries[1].Schedule, s.maxHeld = panel, panel, 1200
	for id := merge; id <= otherRoot; id++ {
		s.plan.Runs[id].Context.Schedule = panel
	}
	got, err := s.price(t)
	require.NoError(t, err)
	require.Equal(t, 2*time.Minute, got.Runs[windows].Keep)
	require.InDelta(t, 3+6+3*21, got.Total, 1e-12)
}

func TestEachKindOfInvalidPlanIsRejected(t *testing.T) {
	for want, spoil := range map[string]func(*scene){
		"it answers 1 queries of 2":       func(s *scene) { s.plan.Roots = s.plan.Roots[:1] },
		"unknown run 9":                   func(s *scene) { s.plan.Roots[1] = 9 },
		"unknown candidate 9":             func(s *scene) { s.plan.Runs[source].Candidate = 9 },
		"runs twice in one context":       func(s *scene) { s.plan.Runs[otherRoot].Context.Query = 0 },
		"has 0 producers for 1 inputs":    func(s *scene) { s.plan.Runs[merge].Inputs = nil },
		"is not listed before its reader": func(s *scene) { s.plan.Runs[merge].Inputs[0] = estimate },
		"cannot supply itself":            func(s *scene) { s.plan.Runs[otherRoot].Inputs[0] = estimate },
		`group "windows", not "state"`:    func(s *scene) { s.plan.Runs[estimate].Inputs[0] = windows },
		`group "state", not "quantile"`:   func(s *scene) { s.plan.Roots[0] = merge },
		"not a query-time candidate":      func(s *scene) { s.queries[0].Root, s.plan.Roots[0] = windows, windows },
		"but this reader needs it in":     func(s *scene) { s.plan.Roots[1] = estimate },
		"Interval:20s":                    func(s *scene) { s.plan.Runs[merge].Context.Schedule.Interval *= 2 },
		"nothing reads it": func(s *scene) {
			s.plan.Runs = append(s.plan.Runs, memo.Run{Context: memo.Context{Kind: memo.KeptContext}})
		},

		"requires {k>=200}, but":  func(s *scene) { s.candidates[windows].Properties.Numbers = []memo.Number{{Name: "k", Value: 199}} },
		"requires {sorted}, but":  func(s *scene) { s.queries[1].Require.Tags = []string{"sorted"} },
		`but "merge" is not kept`: func(s *scene) { s.candidates[estimate].Inputs[0].Keep = time.Second },
		"is aligned to 15s":       func(s *scene) { s.candidates[merge].Alignment = 15 * time.Second },
		"only its own pipeline":   func(s *scene) { s.candidates[decode].Placement.Pipeline = "other" },
		"ingestion cannot read a query-time result": func(s *scene) {
			s.candidates[source].Placement = memo.Placement{Materialization: memo.Kept}
		},
		"cannot read a shared result": func(s *scene) {
			s.plan.Runs[estimate].Context = memo.Context{Kind: memo.KeptContext, Candidate: estimate}
		},

		"the target (rank) covers it 0 times":  func(s *scene) { s.queries[1].Accuracy = within(0.009) },
		"the target (exact) covers it 0 times": func(s *scene) { s.queries[1].Accuracy = memo.Accuracy{} },
		"covers it 1 times, and is split in 2": func(s *scene) {
			// One sketch on two paths counts twice.
			s.candidates[merge].Inputs = append(s.candidates[merge].Inputs, memo.Input{Group: windows, Passes: rank})
			s.plan.Runs[merge].Inputs = []memo.RunID{windows, windows}
		},
		"rank error does not pass through input 0":                   func(s *scene) { s.candidates[estimate].Inputs[0].Passes = nil },
		"takes 7ms, over its max latency of 6ms":                     func(s *scene) { s.queries[1].MaxLatency = 6 * time.Millisecond },
		`query "b" may not read it`:                                  func(s *scene) { s.candidates[windows].Readers.Only = []memo.QueryID{0} },
		`"a" and "b" may not both read it`:                           func(s *scene) { s.candidates[source].Readers.NotBoth = [][2]memo.QueryID{{0, 1}} },
		"it is forbidden":                                            func(s *scene) { s.candidates[windows].Readers.Only = []memo.QueryID{} },
		"takes 7ms, over its max latency of 0s":                      func(s *scene) { s.queries[1].MaxLatency = memo.ZeroLatency },
		"Weight:2":                                                   func(s *scene) { s.queries[0].Weight = 2 },
		"holds 601 bytes":                                            func(s *scene) { s.candidates[source].Storage.BytesPerSecond = 1 },
		"holds 602 bytes":                                            func(s *scene) { s.candidates[windows].Storage.Bytes = 2 },
		`run 0 is of "rows | decode", which is not candidate 0 here`: func(s *scene) { s.plan.Runs[source].Key = "rows | decode" },
		`"b" is not query 0 here`:                                    func(s *scene) { s.plan.Queries = []string{"b", "a"} },
		`no run of the pinned candidate "rows | other"`: func(s *scene) {
			s.candidates = append(s.candidates, memo.Candidate{Group: decode, Op: "other", Pinned: true})
		},
		"has 2 readers, and needs at least 3":    func(s *scene) { s.candidates[merge].Readers.AtLeast = 3 },
		"holds 600 bytes, over the limit of 599": func(s *scene) { s.maxHeld = 599 },
	} {
		s := newScene()
		spoil(s)
		_, err := s.price(t)
		require.ErrorContains(t, err, want)
	}
}

func TestAMissingMemoIsAnError(t *testing.T) {
	_, err := costs.PlanCost(nil, memo.Plan{})
	require.EqualError(t, err, "no memo")
}

func TestAtDefaultPricesACoreMillisecondCostsOne(t *testing.T) {
	require.InDelta(t, 1, costs.DefaultPrices().Work(1e6, 0), 1e-12)
	require.InDelta(t, 1, costs.DefaultPrices().Work(0, 1e7), 1e-12)
}
