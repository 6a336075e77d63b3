// Package memofile reads and writes a memo as versioned JSON.
//
// The file holds all of a memo but its payloads, in the memo's own order, so a
// memo that is read back has the same IDs and keys and gives the same plan.
// docs/memos.md describes the format.
package memofile

import "github.com/planselect/planselect/memo"

// Version is the version of the format that [Write] produces.
const Version = 1

// These types are the format: a test derives docs/memo.schema.json from them.

type file struct {
	Schema       string              `json:"$schema,omitempty" jsonschema:"Where an editor finds this schema. Ignored."`
	Version      int                 `json:"version" jsonschema:"The version of the format."`
	MaxHeldBytes *amount             `json:"max_held_bytes,omitzero" jsonschema:"The most bytes that all kept runs may hold together. Absent: no limit."`
	Groups       []group             `json:"groups" jsonschema:"The logical results."`
	Implies      map[string][]string `json:"implies,omitempty" jsonschema:"For a tag, the other tags that a result with it has too."`
	Candidates   []candidate         `json:"candidates" jsonschema:"The ways to compute them."`
	Queries      []query             `json:"queries" jsonschema:"What a plan must answer."`
	Merges       [][]string          `json:"merges,omitempty" jsonschema:"Lists of keys of groups that are one result. Groups that then hold the same op over the same inputs merge too."`
}

type group struct {
	Key  text `json:"key" jsonschema:"The group's identity, by which the rest of the file names it."`
	Kind text `json:"kind,omitempty" jsonschema:"A class for reports."`
	Name text `json:"name,omitempty" jsonschema:"A description. Absent: the key."`
}

type candidate struct {
	Group           text            `json:"group" jsonschema:"The key of the group that this computes."`
	Op              text            `json:"op" jsonschema:"The operator with its arguments."`
	Cost            amount          `json:"cost" jsonschema:"Per execution; per second of data at ingestion, or if kept and not refreshed."`
	Setup           amount          `json:"setup,omitzero" jsonschema:"Paid once by a plan that uses the candidate, unless the start plan does."`
	Pinned          bool            `json:"pinned,omitzero" jsonschema:"Every plan must have the candidate. A kept one then needs no reader."`
	Inputs          []input         `json:"inputs,omitempty"`
	Properties      properties      `json:"properties,omitzero"`
	Timing          timing          `json:"timing,omitzero" jsonschema:"Absent: query."`
	Materialization materialization `json:"materialization,omitzero" jsonschema:"Absent: none."`
	Pipeline        text            `json:"pipeline,omitempty" jsonschema:"The ingestion pipeline."`
	Alignment       duration        `json:"alignment,omitzero" jsonschema:"Must divide the interval, phase and step of every reader."`
	Latency         duration        `json:"latency,omitzero"`
	Bytes           amount          `json:"bytes,omitzero" jsonschema:"The size of the output."`
	Storage         storage         `json:"storage,omitzero" jsonschema:"For a kept candidate."`
	Guarantees      []accuracy      `json:"guarantees,omitempty" jsonschema:"Each holds on its own. Absent: exact."`
	Readers         readers         `json:"readers,omitzero" jsonschema:"For a shared or kept candidate. Queries are numbered from 0."`
}

type properties struct {
	Numbers map[string]number `json:"numbers,omitempty" jsonschema:"Sizes where more serves less."`
	Tags    []text            `json:"tags,omitempty"`
}

type requirement struct {
	AtLeast map[string]number `json:"at_least,omitempty" jsonschema:"Numbers that the producer must meet or exceed."`
	Tags    []text            `json:"tags,omitempty" jsonschema:"Tags that the producer must have."`
}

type storage struct {
	Bytes          amount   `json:"bytes,omitzero" jsonschema:"Bytes held whenever the candidate runs."`
	BytesPerSecond amount   `json:"bytes_per_second,omitzero" jsonschema:"Bytes held for each second that is kept, and for at least one."`
	Price          amount   `json:"price,omitzero" jsonschema:"Per byte and second."`
	Refresh        duration `json:"refresh,omitzero" jsonschema:"The interval at which the candidate is computed anew, while no query waits."`
}

type readers struct {
	Only    []memo.QueryID    `json:"only,omitzero" jsonschema:"The queries that may depend on the candidate. Absent: all. Empty: none."`
	NotBoth [][2]memo.QueryID `json:"not_both,omitempty" jsonschema:"Pairs of which at most one may."`
	AtLeast int               `json:"at_least,omitzero" jsonschema:"The fewest queries for which it may run."`
}

type input struct {
	Group      text        `json:"group" jsonschema:"The key of the group that is read."`
	Require    requirement `json:"require,omitzero"`
	Times      factor      `json:"times,omitzero" jsonschema:"How often one execution reads the input. Unmaterialized work under it runs that often, for this input alone."`
	PassesTags bool        `json:"passes_tags,omitzero" jsonschema:"The output has the tags of this input's producer."`
	Keep       duration    `json:"keep,omitzero" jsonschema:"How far back the input reads. Only a kept producer can serve it."`
	Passes     []metric    `json:"passes,omitempty" jsonschema:"The errors that may pass through. Absent: the input must be exact."`
	Edge       edgePrice   `json:"edge,omitzero" jsonschema:"The price of reading a producer that no override matches."`
	Overrides  []override  `json:"overrides,omitempty" jsonschema:"The first that matches the producer applies."`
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
	Name       text        `json:"name,omitempty"`
	Source     text        `json:"source,omitempty" jsonschema:"Where the query was written."`
	Root       text        `json:"root" jsonschema:"The key of the group that is asked for."`
	Require    requirement `json:"require,omitzero"`
	Schedule   schedule    `json:"schedule,omitzero" jsonschema:"Absent: the query runs once."`
	Weight     weight      `json:"weight,omitzero" jsonschema:"Multiplies the schedule's rate. A query with a weight runs together with no other."`
	Accuracy   accuracy    `json:"accuracy,omitzero" jsonschema:"Absent: exact."`
	MaxLatency *duration   `json:"max_latency,omitzero" jsonschema:"Absent: no bound."`
}

type schedule struct {
	Interval duration `json:"interval,omitzero"`
	Phase    duration `json:"phase,omitzero"`
	Steps    int      `json:"steps,omitzero" jsonschema:"The points in one request of a range query."`
	Step     duration `json:"step,omitzero"`
}
