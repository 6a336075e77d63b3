package memofile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/memo"
)

// Read returns the memo in text. Its errors are a [*document.Error] in the
// file of that path.
func Read(path string, text []byte) (*memo.Memo, error) {
	r := reader{source: source{path, text}, ids: map[string]memo.GroupID{}}
	var f file
	err := json.Unmarshal(text, &f, json.RejectUnknownMembers(true))
	if err != nil || f.Version != Version {
		// Another version may have other keys, so that is the better cause.
		return nil, cmp.Or(r.checkVersion(), r.explain(err))
	}
	if f.MaxHeldBytes != nil {
		r.builder.LimitHeldBytes(float64(*f.MaxHeldBytes))
	}
	r.queries, r.filled = len(f.Queries), make([]bool, len(f.Groups))
	if err := addAll(&r, "groups", f.Groups, r.addGroup); err != nil {
		return nil, err
	}
	if err := addAll(&r, "candidates", f.Candidates, r.addCandidate); err != nil {
		return nil, err
	}
	if err := addAll(&r, "queries", f.Queries, r.addQuery); err != nil {
		return nil, err
	}
	if g := slices.Index(r.filled, false); g >= 0 {
		return nil, r.locate("groups", g).Errorf("the group %s is empty: it has no candidate", document.Quote(f.Groups[g].Key))
	}
	m, err := r.builder.Freeze()
	if err != nil {
		return nil, r.locate("queries", -1).Errorf("%w", err)
	}
	return m, nil
}

type reader struct {
	source
	builder memo.Builder
	ids     map[string]memo.GroupID
	filled  []bool // by group
	queries int
	err     error
}

func addAll[Entry any](r *reader, key string, entries []Entry, add func(*Entry)) error {
	for i := range entries {
		add(&entries[i])
		if err := cmp.Or(r.err, r.builder.Err()); err != nil {
			return r.locate(key, i).Errorf("%s[%d]: %w", key, i, err)
		}
	}
	return nil
}

func (r *reader) addGroup(g *group) {
	if _, repeated := r.ids[g.Key]; repeated {
		r.err = fmt.Errorf("another group has the key %s", document.Quote(g.Key))
	}
	r.ids[g.Key] = r.builder.Group(memo.Group(*g))
}

func (r *reader) group(key string) memo.GroupID {
	id, ok := r.ids[key]
	if !ok {
		r.err = fmt.Errorf("unknown group %s", document.Quote(key))
	}
	return id
}

func (r *reader) addCandidate(c *candidate) {
	id := r.group(c.Group)
	if r.err = cmp.Or(r.err, r.checkReaders(c.Readers)); r.err != nil {
		return
	}
	r.filled[id] = true
	r.builder.Add(memo.Candidate{
		Group:      id,
		Op:         c.Op,
		Inputs:     each(c.Inputs, r.input),
		Properties: memo.Properties{Numbers: numbers(c.Properties.Numbers), Tags: c.Properties.Tags},
		Placement: memo.Placement{
			Timing: memo.Timing(c.Timing), Materialization: memo.Materialization(c.Materialization), Pipeline: c.Pipeline,
		},
		Alignment:  time.Duration(c.Alignment),
		Cost:       float64(c.Cost),
		Latency:    time.Duration(c.Latency),
		Bytes:      float64(c.Bytes),
		Storage:    memo.Storage{BytesPerSecond: float64(c.Storage.BytesPerSecond), Price: float64(c.Storage.Price)},
		Guarantees: each(c.Guarantees, accuracy.value),
		Readers:    memo.Readers(c.Readers),
	})
}

// checkReaders finds now what the builder finds only at the end, with no line.
func (r *reader) checkReaders(c readers) error {
	named := slices.Clip(c.Only)
	for _, pair := range c.NotBoth {
		if pair[0] == pair[1] {
			return fmt.Errorf("readers: not_both pairs query %d with itself", pair[0])
		}
		named = append(named, pair[:]...)
	}
	if i := slices.IndexFunc(named, func(q memo.QueryID) bool { return q < 0 || int(q) >= r.queries }); i >= 0 {
		return fmt.Errorf("readers: unknown query %d; the file has %d, numbered from 0", named[i], r.queries)
	}
	if c.AtLeast < 0 {
		return errors.New("readers: at_least is negative")
	}
	return nil
}

func (r *reader) input(in input) memo.Input {
	return memo.Input{
		Group:   r.group(in.Group),
		Require: in.Require.value(),
		Keep:    time.Duration(in.Keep),
		Passes:  each(in.Passes, func(m metric) memo.ErrorMetric { return memo.ErrorMetric(m) }),
		Edge:    in.Edge.value(),
		Overrides: each(in.Overrides, func(o override) memo.EdgeOverride {
			return memo.EdgeOverride{When: o.When.value(), Price: o.Price.value()}
		}),
	}
}

func (r *reader) addQuery(q *query) {
	s := q.Schedule
	r.builder.AddQuery(memo.Query{
		Name:       q.Name,
		Source:     q.Source,
		Root:       r.group(q.Root),
		Require:    q.Require.value(),
		Schedule:   memo.Schedule{Interval: time.Duration(s.Interval), Phase: time.Duration(s.Phase), Steps: s.Steps, Step: time.Duration(s.Step)},
		Accuracy:   q.Accuracy.value(),
		MaxLatency: time.Duration(q.MaxLatency),
	})
}

func (p edgePrice) value() memo.EdgePrice {
	return memo.EdgePrice{
		Cost: float64(p.Cost), CostPerByte: float64(p.CostPerByte),
		Latency: time.Duration(p.Latency), SecondsPerByte: float64(p.SecondsPerByte),
	}
}

func (a accuracy) value() memo.Accuracy {
	return memo.Accuracy{Metric: memo.ErrorMetric(a.Metric), Epsilon: float64(a.Epsilon), Delta: float64(a.Delta)}
}

func (r requirement) value() memo.Requirement {
	return memo.Requirement{AtLeast: numbers(r.AtLeast), Tags: r.Tags}
}

// numbers may return any order, as the builder sorts them.
func numbers(entry map[string]number) []memo.Number {
	var list []memo.Number
	for name, value := range entry {
		list = append(list, memo.Number{Name: name, Value: float64(value)})
	}
	return list
}
