package memo

import (
	"cmp"
	"strconv"
	"strings"
)

// Context is where a run executes. Fields that its kind does not use are zero,
// so contexts compare with ==.
type Context struct {
	Kind ContextKind
	// Refresh marks the work of refreshing views, for which no query waits.
	Refresh bool
	// Query owns a query context, and a shared context that has a weight.
	Query QueryID
	// Candidate owns a shared or kept context.
	Candidate CandidateID
	// Schedule is that of a query or shared context, or that of a refresh.
	Schedule Schedule
	// Weight is that of the query, if it has one.
	Weight float64
	// Pipeline names an ingestion context.
	Pipeline string
	// Loop is set for the work under an input that has Times.
	Loop Loop
}

// Loop is a part of a context that belongs to one input, and runs again each
// time that the input is read.
type Loop struct {
	// Path lists those inputs from the outermost in, each as "/candidate.input".
	Path string
	// Times is the product of their Times.
	Times float64
}

// Rate returns executions per second.
func (c Context) Rate() float64 {
	return c.Schedule.Rate() * cmp.Or(c.Weight, 1) * cmp.Or(c.Loop.Times, 1)
}

// ContextKind tells the kinds of context apart.
type ContextKind uint8

// The kinds of context. Each also holds the unmaterialized runs that it reads.
const (
	// QueryContext is one query's own.
	QueryContext ContextKind = iota
	// SharedContext holds one shared candidate for one schedule group.
	SharedContext
	// KeptContext holds one kept query-time candidate.
	KeptContext
	// IngestionContext holds the candidates of one pipeline.
	IngestionContext
)

// String returns "query", "shared", "kept" or "ingestion".
func (k ContextKind) String() string { return enumName(k, "query", "shared", "kept", "ingestion") }

// QueryContext returns a query's own context.
func (m *Memo) QueryContext(id QueryID) Context {
	q := &m.queries[id]
	return Context{Kind: QueryContext, Query: id, Schedule: q.Schedule, Weight: q.Weight}
}

// InputContext returns the context from which a run reads an input: the run's
// own, or a loop within it. It reports false for a loop inside a loop of the
// same candidate, which no plan may have.
func (m *Memo) InputContext(run Context, consumer CandidateID, input int) (Context, bool) {
	times := m.candidates[consumer].Inputs[input].Times
	if times == 0 {
		return run, true
	}
	step := "/" + strconv.Itoa(int(consumer)) + "."
	nested := strings.Contains(run.Loop.Path, step)
	run.Loop = Loop{Path: run.Loop.Path + step + strconv.Itoa(input), Times: times * cmp.Or(run.Loop.Times, 1)}
	return run, !nested
}

// ProducerContext returns the one context in which a candidate runs for a
// reader. It reports false if the placement or the alignment does not suit it.
func (m *Memo) ProducerContext(reader Context, producer CandidateID) (Context, bool) {
	c := m.candidates[producer]
	if !reader.Schedule.Aligned(c.Alignment) {
		return Context{}, false
	}
	switch p := c.Placement; {
	case p.Timing == IngestionTime:
		pipeline := Context{Kind: IngestionContext, Pipeline: p.Pipeline}
		return pipeline, p.Materialization == Kept || reader == pipeline
	case reader.Kind == IngestionContext:
		return Context{}, false
	case p.Materialization == Kept:
		every := c.Storage.Refresh
		return Context{Kind: KeptContext, Candidate: producer, Refresh: every > 0, Schedule: Schedule{Interval: every}}, true
	case p.Materialization == Shared:
		shared := reader
		shared.Kind, shared.Candidate, shared.Loop = SharedContext, producer, Loop{}
		if reader.Weight == 0 {
			shared.Query = 0
		}
		return shared, reader.Kind != KeptContext || reader.Refresh
	}
	return reader, true
}
