package memofile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/go-json-experiment/json"

	"github.com/planselect/planselect/memo"
)

// Write writes m with a line for each group, candidate and query, so that files
// diff well and an error's line names one entry. JSON is UTF-8, so a byte of a
// name that is not, as from a Latin-1 file name, is written as in "caf\xe9".
func Write(w io.Writer, m *memo.Memo) error {
	if m == nil {
		return errors.New("no memo")
	}
	candidates, err := candidatesToWrite(m)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "{\n  \"version\": %d", Version)
	if limit := m.MaxHeldBytes(); !math.IsInf(limit, 1) {
		fmt.Fprintf(out, ",\n  \"max_held_bytes\": %v", limit)
	}
	if err := cmp.Or(
		writeList(out, "groups", m.NumGroups(), func(id memo.GroupID) group { return groupEntry(m.Group(id)) }),
		writeList(out, "candidates", candidates, func(id memo.CandidateID) candidate { return candidateEntry(m, m.Candidate(id)) }),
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

// candidatesToWrite counts the candidates before the copies that pass tags on,
// which reading makes again. If a copy was pinned, forbidden or paid for apart from
// its origin, it counts up to that one, so that reading gives the same IDs.
func candidatesToWrite(m *memo.Memo) (int, error) {
	n, firstOfPin := 0, m.NumCandidates()
	for id := range memo.CandidateID(m.NumCandidates()) {
		c, origin := m.Candidate(id), m.Candidate(m.Origin(id))
		if m.Origin(id) == id || c.Pinned || c.Setup != origin.Setup || c.Readers.AdmitsNone() != origin.Readers.AdmitsNone() {
			n = int(id) + 1
		}
		if m.Origin(id) != id && origin.Pinned && origin.Placement.Materialization != memo.Kept {
			firstOfPin = min(firstOfPin, int(id))
		}
	}
	if firstOfPin < n {
		// A copy that the file states has no origin, and would no longer meet the pin.
		return 0, fmt.Errorf("a memo file cannot state both the pin on %q, which passes tags on, and a change to the copy %q alone",
			m.Key(m.Origin(memo.CandidateID(firstOfPin))), m.Key(memo.CandidateID(n-1)))
	}
	return n, nil
}

func groupEntry(g *memo.Group) group {
	entry := group{Key: text(g.Key), Kind: text(g.Kind), Name: text(g.Name)}
	if g.Name == g.Key {
		entry.Name = ""
	}
	return entry
}

func candidateEntry(m *memo.Memo, c *memo.Candidate) candidate {
	return candidate{
		Group:           text(m.Group(c.Group).Key),
		Op:              text(c.Op),
		Cost:            amount(c.Cost),
		Setup:           amount(c.Setup),
		Pinned:          c.Pinned,
		Inputs:          each(c.Inputs, func(in memo.Input) input { return inputEntry(m, in) }),
		Properties:      properties{numbersEntry(c.Properties.Numbers), texts(c.Properties.Tags)},
		Timing:          timing(c.Placement.Timing),
		Materialization: materialization(c.Placement.Materialization),
		Pipeline:        text(c.Placement.Pipeline),
		Alignment:       duration(c.Alignment),
		Latency:         duration(c.Latency),
		Bytes:           amount(c.Bytes),
		Storage:         storage{amount(c.Storage.Bytes), amount(c.Storage.BytesPerSecond), amount(c.Storage.Price), duration(c.Storage.Refresh)},
		Guarantees:      each(c.Guarantees, accuracyEntry),
		Readers:         readers(c.Readers),
	}
}

func inputEntry(m *memo.Memo, in memo.Input) input {
	return input{
		Group:      text(m.Group(in.Group).Key),
		Require:    requirementEntry(in.Require),
		Times:      factor(in.Times),
		PassesTags: in.PassesTags,
		Keep:       duration(in.Keep),
		Passes:     each(in.Passes, func(e memo.ErrorMetric) metric { return metric(e) }),
		Edge:       priceEntry(in.Edge),
		Overrides: each(in.Overrides, func(o memo.EdgeOverride) override {
			return override{requirementEntry(o.When), priceEntry(o.Price)}
		}),
	}
}

func queryEntry(m *memo.Memo, q *memo.Query) query {
	s := q.Schedule
	entry := query{
		Name:     text(q.Name),
		Source:   text(q.Source),
		Root:     text(m.Group(q.Root).Key),
		Require:  requirementEntry(q.Require),
		Schedule: schedule{duration(s.Interval), duration(s.Phase), s.Steps, duration(s.Step)},
		Accuracy: accuracyEntry(q.Accuracy),
		Weight:   weight(q.Weight),
	}
	if bound, ok := q.LatencyBound(); ok {
		entry.MaxLatency = new(duration(bound))
	}
	return entry
}

func priceEntry(p memo.EdgePrice) edgePrice {
	return edgePrice{amount(p.Cost), amount(p.CostPerByte), duration(p.Latency), amount(p.SecondsPerByte)}
}

func accuracyEntry(a memo.Accuracy) accuracy {
	return accuracy{metric(a.Metric), amount(a.Epsilon), amount(a.Delta)}
}

func requirementEntry(r memo.Requirement) requirement {
	return requirement{numbersEntry(r.AtLeast), texts(r.Tags)}
}

func numbersEntry(numbers []memo.Number) map[string]number {
	if len(numbers) == 0 {
		return nil
	}
	entry := make(map[string]number, len(numbers))
	for _, n := range numbers {
		entry[text(n.Name).valid()] = number(n.Value)
	}
	return entry
}

func texts(words []string) []text { return each(words, func(word string) text { return text(word) }) }

func each[From, To any](items []From, convert func(From) To) []To {
	var converted []To // nil if empty, so that it is left out
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}
