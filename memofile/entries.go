package memofile

import (
	"cmp"
	"fmt"
	"time"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/memo"
)

// Each method here reads the type of its name in format.go.

// maxList bounds every list within a candidate, a query or a merge.
const maxList = memo.MaxQueries

func (r *reader) group() (g memo.Group) {
	object[group](&r.cursor, func(key []byte) bool {
		switch string(key) {
		case "key":
			g.Key = string(r.bytes())
		case "kind":
			g.Kind = r.word()
		case "name":
			g.Name = string(r.bytes())
		default:
			return false
		}
		return true
	})
	return g
}

// groupID leaves an unknown key for the whole entry to be blamed for.
func (r *reader) groupID(key []byte) memo.GroupID {
	id, ok := r.ids[string(key)]
	if !ok && r.unknown == nil {
		r.unknown = fmt.Errorf("unknown group %s", document.Quote(string(key)))
	}
	return id
}

func (r *reader) candidate(c *memo.Candidate) {
	var group []byte
	object[candidate](&r.cursor, func(key []byte) bool {
		switch string(key) {
		case "group":
			group = r.bytes()
		case "op":
			c.Op = r.word()
		case "cost":
			c.Cost = r.amount()
		case "setup":
			c.Setup = r.amount()
		case "pinned":
			c.Pinned = r.boolean()
		case "inputs":
			c.Inputs = r.inputList()
		case "properties":
			c.Properties = r.properties()
		case "timing":
			c.Placement.Timing = memo.Timing(r.oneOf(timingNames))
		case "materialization":
			c.Placement.Materialization = memo.Materialization(r.oneOf(materializationNames))
		case "pipeline":
			c.Placement.Pipeline = r.word()
		case "alignment":
			c.Alignment = r.duration()
		case "latency":
			c.Latency = r.duration()
		case "bytes":
			c.Bytes = r.amount()
		case "storage":
			c.Storage = r.storage()
		case "guarantees":
			r.list(maxList, func() { c.Guarantees = append(c.Guarantees, r.accuracy()) })
		case "readers":
			c.Readers = r.readers()
		default:
			return false
		}
		return true
	})
	if len(r.groups) == 0 || string(group) != r.groups[r.lastGroup].key {
		r.lastGroup = r.groupID(group)
	}
	c.Group = r.lastGroup
}

func (r *reader) inputList() []memo.Input {
	room := r.adder.current
	first := len(room.inputs)
	r.list(maxList, func() {
		r.countInput()
		room.inputs = append(room.inputs, memo.Input{})
		r.input(&room.inputs[len(room.inputs)-1])
	})
	return room.inputs[first:]
}

// countInput applies the builder's limit early, as one candidate could pass it.
func (r *reader) countInput() {
	r.inputsRead++
	if r.inputsRead > memo.MaxInputs {
		r.failEntry(r.start(), fmt.Errorf("too large: the limit is %d inputs and edge overrides", memo.MaxInputs))
	}
}

func (r *reader) input(in *memo.Input) {
	var group []byte
	object[input](&r.cursor, func(key []byte) bool {
		switch string(key) {
		case "group":
			group = r.bytes()
		case "require":
			in.Require = r.requirement()
		case "times":
			in.Times = r.positive()
		case "passes_tags":
			in.PassesTags = r.boolean()
		case "keep":
			in.Keep = r.duration()
		case "passes":
			r.list(maxList, func() { in.Passes = append(in.Passes, memo.ErrorMetric(r.oneOf(metricNames))) })
		case "edge":
			in.Edge = r.edgePrice()
		case "overrides":
			r.list(maxList, func() { in.Overrides = append(in.Overrides, r.override()) })
		default:
			return false
		}
		return true
	})
	in.Group = r.groupID(group)
}

func (r *reader) override() (o memo.EdgeOverride) {
	r.countInput()
	object[override](&r.cursor, func(key []byte) bool {
		switch string(key) {
		case "when":
			o.When = r.requirement()
		case "price":
			o.Price = r.edgePrice()
		default:
			return false
		}
		return true
	})
	return o
}

func (r *reader) edgePrice() (p memo.EdgePrice) {
	object[edgePrice](&r.cursor, func(key []byte) bool {
		switch string(key) {
		case "cost":
			p.Cost = r.amount()
		case "cost_per_byte":
			p.CostPerByte = r.amount()
		case "latency":
			p.Latency = r.duration()
		case "seconds_per_byte":
			p.SecondsPerByte = r.amount()
		default:
			return false
		}
		return true
	})
	return p
}

func (r *reader) properties() (p memo.Properties) {
	object[properties](&r.cursor, func(key []byte) bool {
		switch string(key) {
		case "numbers":
			p.Numbers = r.numbers()
		case "tags":
			p.Tags = r.tags()
		default:
			return false
		}
		return true
	})
	return p
}

func (r *reader) requirement() (need memo.Requirement) {
	object[requirement](&r.cursor, func(key []byte) bool {
		switch string(key) {
		case "at_least":
			need.AtLeast = r.numbers()
		case "tags":
			need.Tags = r.tags()
		default:
			return false
		}
		return true
	})
	return need
}

// numbers leaves a repeated name for the builder to refuse.
func (r *reader) numbers() (numbers []memo.Number) {
	start := r.start()
	r.entries(func(name []byte, _ int) {
		numbers = append(numbers, memo.Number{Name: string(name), Value: r.finite()})
		if len(numbers) > maxList {
			r.fail(tooLong(start, maxList))
		}
	})
	return numbers
}

func (r *reader) tags() (tags []string) {
	r.list(maxList, func() { tags = append(tags, r.word()) })
	return tags
}

func (r *reader) storage() (s memo.Storage) {
	object[storage](&r.cursor, func(key []byte) bool {
		switch string(key) {
		case "bytes":
			s.Bytes = r.amount()
		case "bytes_per_second":
			s.BytesPerSecond = r.amount()
		case "price":
			s.Price = r.amount()
		case "refresh":
			s.Refresh = r.refresh()
		default:
			return false
		}
		return true
	})
	return s
}

func (r *reader) refresh() time.Duration {
	if r.null() {
		return 0
	}
	start := r.start()
	every := r.duration()
	if every == 0 {
		r.refuse(start, "above 0, or left out")
	}
	return every
}

func (r *reader) readers() (allowed memo.Readers) {
	object[readers](&r.cursor, func(key []byte) bool {
		switch string(key) {
		case "only":
			if !r.null() {
				allowed.Only = r.queryIDs()
			}
		case "not_both":
			r.list(maxList, func() { allowed.NotBoth = append(allowed.NotBoth, r.pair()) })
		case "at_least":
			allowed.AtLeast = r.integer()
		default:
			return false
		}
		return true
	})
	return allowed
}

// queryIDs never returns nil, which would admit everyone.
func (r *reader) queryIDs() []memo.QueryID {
	ids := []memo.QueryID{}
	r.list(maxList, func() { ids = append(ids, r.queryID()) })
	return ids
}

func (r *reader) pair() [2]memo.QueryID {
	start := r.start()
	ids := r.queryIDs()
	if len(ids) != 2 {
		r.fail(fault{offset: start, must: "a pair"})
		return [2]memo.QueryID{}
	}
	return [2]memo.QueryID(ids)
}

func (r *reader) accuracy() (a memo.Accuracy) {
	object[accuracy](&r.cursor, func(key []byte) bool {
		switch string(key) {
		case "metric":
			a.Metric = memo.ErrorMetric(r.oneOf(metricNames))
		case "epsilon":
			a.Epsilon = r.amount()
		case "delta":
			a.Delta = r.amount()
		default:
			return false
		}
		return true
	})
	return a
}

func (r *reader) query() (q memo.Query) {
	var root []byte
	object[query](&r.cursor, func(key []byte) bool {
		switch string(key) {
		case "name":
			q.Name = string(r.bytes())
		case "source":
			q.Source = string(r.bytes())
		case "root":
			root = r.bytes()
		case "require":
			q.Require = r.requirement()
		case "schedule":
			q.Schedule = r.schedule()
		case "weight":
			q.Weight = r.positive()
		case "accuracy":
			q.Accuracy = r.accuracy()
		case "max_latency":
			if !r.null() {
				q.MaxLatency = cmp.Or(r.duration(), memo.ZeroLatency)
			}
		default:
			return false
		}
		return true
	})
	q.Root = r.groupID(root)
	return q
}

func (r *reader) schedule() (s memo.Schedule) {
	object[schedule](&r.cursor, func(key []byte) bool {
		switch string(key) {
		case "interval":
			s.Interval = r.duration()
		case "phase":
			s.Phase = r.duration()
		case "steps":
			s.Steps = r.integer()
		case "step":
			s.Step = r.duration()
		default:
			return false
		}
		return true
	})
	return s
}
