package memofile

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"

	"github.com/go-json-experiment/json"

	"github.com/planselect/planselect/memo"
)

// Write writes m with a line for each group, candidate and query, so that files
// diff well and an error's line names one entry.
func Write(w io.Writer, m *memo.Memo) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "{\n  \"version\": %d", Version)
	if limit := m.MaxHeldBytes(); !math.IsInf(limit, 1) {
		fmt.Fprintf(out, ",\n  \"max_held_bytes\": %v", limit)
	}
	if err := cmp.Or(
		writeList(out, "groups", m.NumGroups(), func(id memo.GroupID) group { return groupEntry(m.Group(id)) }),
		writeList(out, "candidates", m.NumCandidates(), func(id memo.CandidateID) candidate { return candidateEntry(m, m.Candidate(id)) }),
		writeList(out, "queries", m.NumQueries(), func(id memo.QueryID) query { return queryEntry(m, m.Query(id)) }),
	); err != nil {
		return err
	}
	fmt.Fprint(out, "\n}\n")
	return out.Flush()
}

// writeList leaves errors of the writer to its Flush.
func writeList[ID ~int32, Entry any](out *bufio.Writer, key string, n int, entry func(ID) Entry) error {
	fmt.Fprintf(out, ",\n  %q: [", key)
	separator := ""
	for id := range ID(n) {
		line, err := json.Marshal(entry(id), json.Deterministic(true))
		if err != nil {
			return fmt.Errorf("writing %s[%d]: %w", key, id, err)
		}
		fmt.Fprintf(out, "%s\n    %s", separator, line)
		separator = ","
	}
	fmt.Fprint(out, "\n  ]")
	return nil
}

func groupEntry(g *memo.Group) group {
	entry := group(*g)
	if g.Name == g.Key {
		entry.Name = ""
	}
	return entry
}

func candidateEntry(m *memo.Memo, c *memo.Candidate) candidate {
	return candidate{
		Group:           m.Group(c.Group).Key,
		Op:              c.Op,
		Cost:            amount(c.Cost),
		Inputs:          each(c.Inputs, func(in memo.Input) input { return inputEntry(m, in) }),
		Properties:      properties{numbersEntry(c.Properties.Numbers), c.Properties.Tags},
		Timing:          timing(c.Placement.Timing),
		Materialization: materialization(c.Placement.Materialization),
		Pipeline:        c.Placement.Pipeline,
		Alignment:       duration(c.Alignment),
		Latency:         duration(c.Latency),
		Bytes:           amount(c.Bytes),
		Storage:         storage{amount(c.Storage.BytesPerSecond), amount(c.Storage.Price)},
		Guarantees:      each(c.Guarantees, accuracyEntry),
		Readers:         readers(c.Readers),
	}
}

func inputEntry(m *memo.Memo, in memo.Input) input {
	return input{
		Group:   m.Group(in.Group).Key,
		Require: requirementEntry(in.Require),
		Keep:    duration(in.Keep),
		Passes:  each(in.Passes, func(e memo.ErrorMetric) metric { return metric(e) }),
		Edge:    priceEntry(in.Edge),
		Overrides: each(in.Overrides, func(o memo.EdgeOverride) override {
			return override{requirementEntry(o.When), priceEntry(o.Price)}
		}),
	}
}

func queryEntry(m *memo.Memo, q *memo.Query) query {
	s := q.Schedule
	return query{
		Name:       q.Name,
		Source:     q.Source,
		Root:       m.Group(q.Root).Key,
		Require:    requirementEntry(q.Require),
		Schedule:   schedule{duration(s.Interval), duration(s.Phase), s.Steps, duration(s.Step)},
		Accuracy:   accuracyEntry(q.Accuracy),
		MaxLatency: duration(q.MaxLatency),
	}
}

func priceEntry(p memo.EdgePrice) edgePrice {
	return edgePrice{amount(p.Cost), amount(p.CostPerByte), duration(p.Latency), amount(p.SecondsPerByte)}
}

func accuracyEntry(a memo.Accuracy) accuracy {
	return accuracy{metric(a.Metric), amount(a.Epsilon), amount(a.Delta)}
}

func requirementEntry(r memo.Requirement) requirement {
	return requirement{numbersEntry(r.AtLeast), r.Tags}
}

func numbersEntry(numbers []memo.Number) map[string]number {
	if len(numbers) == 0 {
		return nil
	}
	entry := make(map[string]number, len(numbers))
	for _, n := range numbers {
		entry[n.Name] = number(n.Value)
	}
	return entry
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
