// Package memofile reads and writes a memo as versioned JSON.
//
// The file holds all of a memo but its payloads, in the memo's own order, so a
// memo that is read back has the same IDs and gives the same plan. The types
// here are the format: a test derives docs/memo.schema.json from them.
package memofile

import "github.com/planselect/planselect/memo"

// Version is the version of the format that [Write] produces.
const Version = 1

type file struct {
	Schema       string      `json:"$schema,omitempty" jsonschema:"Where an editor finds this schema. Ignored."`
	Version      int         `json:"version" jsonschema:"The version of the format."`
	MaxHeldBytes *amount     `json:"max_held_bytes,omitzero" jsonschema:"The most bytes that all kept runs may hold together. Absent: no limit."`
	Groups       []group     `json:"groups" jsonschema:"The logical results."`
	Candidates   []candidate `json:"candidates" jsonschema:"The ways to compute them."`
	Queries      []query     `json:"queries" jsonschema:"What a plan must answer."`
}

type group struct {
	Key  string `json:"key" jsonschema:"The group's identity, by which the rest of the file names it."`
	Kind string `json:"kind,omitempty" jsonschema:"A class for reports."`
	Name string `json:"name,omitempty" jsonschema:"A description. Absent: the key."`
}

type candidate struct {
	Group           string          `json:"group" jsonschema:"The key of the group that this computes."`
	Op              string          `json:"op" jsonschema:"The operator with its arguments."`
	Cost            amount          `json:"cost" jsonschema:"Per execution; per second of data if kept or at ingestion."`
	Inputs          []input         `json:"inputs,omitempty"`
	Properties      properties      `json:"properties,omitzero"`
	Timing          timing          `json:"timing,omitzero" jsonschema:"Absent: query."`
	Materialization materialization `json:"materialization,omitzero" jsonschema:"Absent: none."`
	Pipeline        string          `json:"pipeline,omitempty" jsonschema:"The ingestion pipeline."`
	Alignment       duration        `json:"alignment,omitzero" jsonschema:"Must divide the interval, phase and step of every reader."`
	Latency         duration        `json:"latency,omitzero"`
	Bytes           amount          `json:"bytes,omitzero" jsonschema:"The size of the output."`
	Storage         storage         `json:"storage,omitzero" jsonschema:"For a kept candidate."`
	Guarantees      []accuracy      `json:"guarantees,omitempty" jsonschema:"Each holds on its own. Absent: exact."`
	Readers         readers         `json:"readers,omitzero" jsonschema:"For a shared or kept candidate. Queries are numbered from 0."`
}

type properties struct {
	Numbers map[string]number `json:"numbers,omitempty" jsonschema:"Sizes where more serves less."`
	Tags    []string          `json:"tags,omitempty"`
}

type requirement struct {
	AtLeast map[string]number `json:"at_least,omitempty" jsonschema:"Numbers that the producer must meet or exceed."`
	Tags    []string          `json:"tags,omitempty" jsonschema:"Tags that the producer must have."`
}

type storage struct {
	BytesPerSecond amount `json:"bytes_per_second,omitzero" jsonschema:"Bytes held for each second that is kept."`
	Price          amount `json:"price,omitzero" jsonschema:"Per byte and second."`
}

type readers struct {
	Only    []memo.QueryID    `json:"only,omitempty" jsonschema:"The queries that may depend on the candidate."`
	NotBoth [][2]memo.QueryID `json:"not_both,omitempty" jsonschema:"Pairs of which at most one may."`
	AtLeast int               `json:"at_least,omitzero" jsonschema:"The fewest queries for which it may run."`
}

type input struct {
	Group     string      `json:"group" jsonschema:"The key of the group that is read."`
	Require   requirement `json:"require,omitzero"`
	Keep      duration    `json:"keep,omitzero" jsonschema:"How far back the input reads. Only a kept producer can serve it."`
	Passes    []metric    `json:"passes,omitempty" jsonschema:"The errors that may pass through. Absent: the input must be exact."`
	Edge      edgePrice   `json:"edge,omitzero" jsonschema:"The price of reading a producer that no override matches."`
	Overrides []override  `json:"overrides,omitempty" jsonschema:"The first that matches the producer applies."`
}

type edgePrice struct {
	Cost           amount   `json:"cost,omitzero"`
	CostPerByte    amount   `json:"cost_per_byte,omitzero"`
	Latency        duration `json:"latency,omitzero"`
	SecondsPerByte amount   `json:"seconds_per_byte,omitzero"`
}

type override struct {
	When  requirement `json:"when,omitzero"`
	Price edgePrice   `json:"price,omitzero"`
}

type accuracy struct {
	Metric  metric `json:"metric"`
	Epsilon amount `json:"epsilon,omitzero" jsonschema:"The greatest error."`
	Delta   amount `json:"delta,omitzero" jsonschema:"The probability of a greater one."`
}

type query struct {
	Name       string      `json:"name,omitempty"`
	Source     string      `json:"source,omitempty" jsonschema:"Where the query was written."`
	Root       string      `json:"root" jsonschema:"The key of the group that is asked for."`
	Require    requirement `json:"require,omitzero"`
	Schedule   schedule    `json:"schedule,omitzero" jsonschema:"Absent: the query runs once."`
	Accuracy   accuracy    `json:"accuracy,omitzero" jsonschema:"Absent: exact."`
	MaxLatency duration    `json:"max_latency,omitzero" jsonschema:"Absent: no bound."`
}

type schedule struct {
	Interval duration `json:"interval,omitzero"`
	Phase    duration `json:"phase,omitzero"`
	Steps    int      `json:"steps,omitzero" jsonschema:"The points in one request of a range query."`
	Step     duration `json:"step,omitzero"`
}
