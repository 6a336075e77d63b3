// Package memo stores each logical result exactly once, with every known way
// to compute it.
//
// A [Group] is one result. A [Candidate] is one way to compute a group: an
// operator over input groups, the [Properties] it delivers and its [Placement].
// A [Query] asks for a group on a [Schedule]. In this memo, group 1 can be
// built from raw data on every evaluation, or merged from windows that are
// kept as the data arrives:
//
//	G0 samples   source                 ingestion, kept
//	G1 sum[5m]   build(G0 kept 5m)      query time
//	             merge(G2 kept 5m)      query time, aligned to 1m
//	G2 windows   tumble(G0)             ingestion, kept
//
// A [Plan] answers every query. It is a DAG of runs, and a [Run] is a
// candidate in a [Context], which decides how often it executes and who may
// read it.
//
// IDs are positions in one memo. A candidate's [Memo.Key] names it in any memo,
// and [Memo.Carry] uses keys to take a plan to a memo that was built anew.
//
// Fill a [Builder], then freeze it. An optimizer that explores by rules can
// work on the builder itself, with [Builder.Lookup], [Builder.Members] and
// [Builder.Merge]. [Memo.String] prints the result, and [Memo.Lint] looks for
// mistakes in it.
//
// A [Memo] never changes and is safe for concurrent use. The package knows no
// query language: keys, operator names, properties and payloads are the caller's.
package memo
