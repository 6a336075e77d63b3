// Package recording rewrites rule files for stock Prometheus, whose only way to
// share work is a recording rule. It may import every folder of internal but
// testutil and tools. Below it, term takes expressions apart, yamledit changes a
// file in place, and outdir writes the output folder.
//
// A book is all rules at one moment. A site is a part of a rule's expression. A
// producer is a recording rule, old or proposed, and a read is a way to answer a
// site from a producer's series. A read is used only if it passes every one of
// the checks in checks.go.
//
// In the memo a site is a group, whose candidates evaluate it or read, and a
// proposed producer is a kept candidate that holds one byte for each series:
//
//	G0 site       sum(rate(m[5m]))              evaluate
//	                                            read sum(r)              ← G2
//	G1 site       sum(rate(m{code="500"}[5m]))  evaluate
//	                                            read sum(r{code="500"})  ← G2
//	G2 producer   r                             record, kept             ← G3
//	G3 site       sum by (code) (rate(m[5m]))   evaluate
//
// Costs are likely samples read per second. Equal sites are separate groups,
// because Prometheus evaluates each, and because what may stand in for one
// depends on its place.
//
// A round finds all reads of a book, chooses among them and applies the choice.
// That can bring out more to share, so [Plan] goes on until a round gains nothing.
// That last round is all that a second run would do.
package recording
