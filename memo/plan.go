package memo

// RunID indexes [Plan.Runs].
type RunID int32

// NoRun is the root of a query that a carried plan does not answer.
const NoRun RunID = -1

// Plan is a DAG of runs that answers every query of a memo. Its IDs mean
// something in that memo only: [Memo.Carry] takes it to another.
type Plan struct {
	// Runs lists producers before their readers.
	Runs []Run
	// Roots holds, for each query, the run that answers it.
	Roots []RunID
	// Queries holds the name of each query, once [Memo.Label] has set it.
	Queries []string
}

// Run is a candidate executing in a context. It is computed once for each
// execution of the context, however many runs read it.
type Run struct {
	Context   Context
	Candidate CandidateID
	// Key is the candidate's [Memo.Key], once [Memo.Label] has set it.
	Key string
	// Inputs holds the producer of each of the candidate's inputs.
	Inputs []RunID
}
