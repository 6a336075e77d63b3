package memo

// RunID indexes [Plan.Runs].
type RunID int32

// Plan is a DAG of runs that answers every query of a memo.
type Plan struct {
	// Runs lists producers before their readers.
	Runs []Run
	// Roots holds, for each query, the run that answers it.
	Roots []RunID
}

// Run is a candidate executing in a context.
type Run struct {
	Context   Context
	Candidate CandidateID
	// Inputs holds the producer of each of the candidate's inputs.
	Inputs []RunID
}

// Context is where a run executes. Fields that its kind does not use are zero,
// so contexts compare with ==.
type Context struct {
	Kind ContextKind
	// Query owns a query context.
	Query QueryID
	// Candidate owns a shared or kept context.
	Candidate CandidateID
	// Schedule is that of a query or shared context.
	Schedule Schedule
	// Pipeline names an ingestion context.
	Pipeline string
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
