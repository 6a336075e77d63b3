package memo

import (
	"math"
	"time"
)

// CandidateID numbers the candidates of a memo from 0.
type CandidateID int32

// Candidate is one way to compute a group. Its identity is the group, the
// expression (Op, and each input's group, requirement and keep), the
// properties, the placement and the interval of a refresh. [Memo.Key] spells it
// out. All else is a figure, which may change from one memo to the next.
type Candidate struct {
	Group GroupID
	// Pinned requires every plan to have a run of the candidate. If it is kept,
	// that run needs no reader. Otherwise some query must depend on it.
	Pinned bool
	// Op names the operator with its arguments, as in "limit 5".
	Op         string
	Inputs     []Input
	Properties Properties
	Placement  Placement
	// Alignment, if set, must divide the interval, phase and step of every
	// scheduled context that reads the candidate.
	Alignment time.Duration

	// Cost is paid per execution. Ingestion, and a kept context that is not
	// refreshed, execute at rate 1, so there it is the cost of one second of data.
	Cost float64
	// Setup is paid once by a plan that has any run of the candidate. It adds to
	// a cost per second, so spread it over the time that the plan should last.
	Setup float64
	// Latency counts towards a query's bound if the candidate runs at query time.
	Latency time.Duration
	// Bytes is the size of the output, by which edges are priced.
	Bytes float64
	// Storage prices the results of a kept candidate.
	Storage Storage

	// Guarantees is empty for an exact candidate. Each entry holds on its own,
	// so a sketch can state several points of its (ε, δ) curve.
	Guarantees []Accuracy
	// Readers restricts which queries depend on a shared or kept candidate.
	Readers Readers
	// Payload is the caller's own, for rebuilding its tree from a plan.
	Payload any
}

// Storage says what a kept run holds, and how it is kept up to date.
type Storage struct {
	// Bytes is held whenever the candidate runs: the size of a view or an index.
	Bytes float64
	// BytesPerSecond is held for each second of the longest keep that a reader
	// needs, and for at least [MinKeep].
	BytesPerSecond float64
	// Price is paid per byte held and second.
	Price float64
	// Refresh, if set, computes the candidate and the work under it once in each
	// such interval, while no query waits. It needs a query-time candidate.
	Refresh time.Duration
}

// MinKeep is the least history that a kept run holds, even if no reader looks back.
const MinKeep = time.Second

// Readers constrains the distinct queries that depend on a run of a candidate.
type Readers struct {
	// Only, unless it is nil, lists the queries that may. An empty list admits
	// none, and so forbids the candidate, whatever its placement.
	Only []QueryID
	// NotBoth lists pairs of which at most one may.
	NotBoth [][2]QueryID
	// AtLeast is the fewest queries for which the run may exist.
	AtLeast int
}

// IsZero reports whether r constrains nothing.
func (r Readers) IsZero() bool { return r.Only == nil && len(r.NotBoth) == 0 && r.AtLeast <= 1 }

// AdmitsNone reports whether Only is an empty list.
func (r Readers) AdmitsNone() bool { return r.Only != nil && len(r.Only) == 0 }

// Input is one operand of a candidate. Any other candidate of Group that
// satisfies Require, in a compatible placement, may supply it.
type Input struct {
	Group GroupID
	// PassesTags says that the output has the tags of this input's producer, as
	// a filter keeps an order. One input of a candidate may set it.
	PassesTags bool
	Require    Requirement
	// Times, if set, is how often one execution reads the input, as a nested
	// loop reads its inner side. The edge is paid that often, and unmaterialized
	// work under it runs that often, for this input alone. It is at least 1.
	Times float64
	// Keep is how far back the input reads. If set, only a kept producer will
	// do. The reading context adds its span.
	Keep time.Duration
	// Passes lists the errors that the operator carries to its output without
	// enlarging them. With none, all that lies under the input must be exact.
	Passes []ErrorMetric
	// Edge is the price of reading a producer that no override matches.
	Edge EdgePrice
	// Overrides price particular producers. The first match applies.
	Overrides []EdgeOverride
}

// Accepts reports whether a candidate has what the input asks for, and is not
// forbidden. Whether its placement suits is up to the reader's context.
func (in *Input) Accepts(producer *Candidate) bool {
	return !producer.Readers.AdmitsNone() && in.fits(producer)
}

func (in *Input) fits(producer *Candidate) bool {
	return producer.Group == in.Group &&
		(in.Keep == 0 || producer.Placement.Materialization == Kept) && producer.Properties.Satisfies(in.Require)
}

// EdgePrice is what one execution pays to read a producer: a fixed part and a
// part per byte of the producer's output.
type EdgePrice struct {
	Cost           float64
	CostPerByte    float64
	Latency        time.Duration
	SecondsPerByte float64
}

// EdgeOverride prices the producers that satisfy When.
type EdgeOverride struct {
	When  Requirement
	Price EdgePrice
}

// Read returns the cost and the latency of reading producer once.
func (in *Input) Read(producer *Candidate) (cost float64, latency time.Duration) {
	price := in.Edge
	for i := range in.Overrides {
		if producer.Properties.Satisfies(in.Overrides[i].When) {
			price = in.Overrides[i].Price
			break
		}
	}
	transfer := min(math.Round(price.SecondsPerByte*producer.Bytes*float64(time.Second)), float64(MaxDuration))
	return price.Cost + price.CostPerByte*producer.Bytes, price.Latency + time.Duration(transfer)
}

// Placement says when a candidate runs and how long its result lives. The zero
// value runs at query time and is not materialized.
type Placement struct {
	Timing          Timing
	Materialization Materialization
	// Pipeline names the ingestion pipeline. Kept candidates of one pipeline
	// share their unmaterialized inputs. It is empty at query time.
	Pipeline string
}

// Timing says when a candidate runs.
type Timing uint8

// The timings.
const (
	QueryTime Timing = iota
	IngestionTime
)

// String returns "query" or "ingestion".
func (t Timing) String() string { return enumName(t, "query", "ingestion") }

// Materialization says how long a result lives.
type Materialization uint8

// The materializations.
const (
	// Unmaterialized results serve their own context only.
	Unmaterialized Materialization = iota
	// Shared results serve all queries of one schedule within an evaluation.
	// They exist at query time only.
	Shared
	// Kept results outlive the evaluation and serve everyone.
	Kept
)

// String returns "none", "shared" or "kept".
func (m Materialization) String() string { return enumName(m, "none", "shared", "kept") }
