// Package promql turns PromQL queries and statistics into a memo, for an engine
// that can keep summary states.
//
// [Build] gives each distinct subexpression one group. A function that has a
// state [Family] reads a state group, and each sharing [Rule] adds ways to
// derive one group from another. For rate(m[5m]), evaluated each minute:
//
//	result  rate(m[5m])           finalize rate                (state)
//	state   counter of m[5m]      build counter                (scan)
//	                              merge 1m windows over [5m]   (chain, kept 5m)
//	scan    m[5m]                 scan m[5m]                   (source, kept 5m)
//	chain   1m counter windows    tumble, in memory or on disk (source)
//	source  m                     source m
//
// Every candidate carries a [Payload], from which an engine can run the plan.
package promql
