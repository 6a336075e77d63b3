package model

import (
	"maps"
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/memo"
)

// (latency) Σ latency·d[q,·] ≤ q's bound.
func (m *Model) addLatencyRow(d *dependence) {
	limit := float64(d.root.MaxLatency)
	if limit == 0 {
		return
	}
	for _, v := range d.nodes {
		m.add(fraction(float64(m.g.Nodes[v].Latency), limit), d.node[v])
		for _, s := range m.g.SlotsOf(v) {
			for e := s.First; e < s.End; e++ {
				m.add(fraction(float64(m.g.Edges[e].Latency), limit), d.edge[e])
			}
		}
	}
	m.atMost("latency", 1)
}

// (require) Σ d[q,v] ≥ 1 over the runs v of a required candidate.
func (m *Model) addRequiredRows(d *dependence) {
	for _, id := range d.root.Required {
		for _, v := range d.nodes {
			if m.g.Nodes[v].IsRunOf(id) {
				m.add(-1, d.node[v])
			}
		}
		m.atMost("require", -1)
	}
}

// (readers) d[p,v] + d[q,v] ≤ 1 for a pair, and n·x[v] ≤ Σ_q d[q,v]. A query
// outside "only these" has its d forbidden.
func (m *Model) addReaderConstraints(all []dependence) {
	readers := map[rungraph.NodeID]map[memo.QueryID]Column{}
	for _, d := range all {
		for _, v := range d.nodes {
			if !m.g.Nodes[v].Guarded {
				continue
			}
			if readers[v] == nil {
				readers[v] = map[memo.QueryID]Column{}
			}
			readers[v][d.root.Query] = d.node[v]
		}
	}
	for _, v := range slices.Sorted(maps.Keys(readers)) {
		allowed := m.g.Readers(v)
		for _, pair := range allowed.NotBoth {
			for _, q := range pair {
				if c, ok := readers[v][q]; ok {
					m.add(1, c)
				}
			}
			m.atMost("readers", 1)
		}
		if allowed.AtLeast > 1 {
			m.add(float64(min(allowed.AtLeast, len(readers[v])+1)), m.X[v])
			for _, q := range slices.Sorted(maps.Keys(readers[v])) {
				m.add(-1, readers[v][q])
			}
			m.atMost("readers", 0)
		}
	}
}
