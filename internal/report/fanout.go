package report

import (
	"fmt"
	"strings"

	"github.com/planselect/planselect/fanout"
	"github.com/planselect/planselect/internal/report/fanoutio"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

// FanOut is a tree through which some of a plan's scans read their blocks.
type FanOut struct {
	Strategy  fanout.Strategy    `json:"strategy"`
	MaxReads  int                `json:"max_reads"`
	MaxMerges int                `json:"max_merges"`
	Depth     int                `json:"depth"`
	Imbalance int64              `json:"imbalance"`
	Runs      []memo.RunID       `json:"runs"`
	Root      *fanoutio.JSONNode `json:"root"`

	// outline is the tree on one line.
	outline string
}

// addFanOuts lists each chosen tree once, since a tree can be far larger than
// the runs that use it.
func (p *Plan) addFanOuts(m *memo.Memo, plan memo.Plan) {
	described := map[*promql.FanOut]*FanOut{}
	for id, run := range plan.Runs {
		payload, _ := m.Candidate(run.Candidate).Payload.(promql.Payload)
		scan, _ := payload.Operator.(promql.Scan)
		tree := scan.FanOut
		if tree == nil {
			continue
		}
		if described[tree] == nil {
			described[tree] = &FanOut{
				Strategy: tree.Strategy, MaxReads: tree.Limits.MaxReads, MaxMerges: tree.Limits.MaxMerges,
				Depth: tree.Root.Depth(), Imbalance: tree.Root.Imbalance(nil), Root: fanoutio.ToJSON(tree.Root),
				outline: outline(tree),
			}
			p.FanOuts = append(p.FanOuts, described[tree])
		}
		described[tree].Runs = append(described[tree].Runs, memo.RunID(id))
		p.Runs[id].FanOut = described[tree].outline
	}
}

// outline counts a tree's nodes level by level, as in
// "greedy tree of 7 blocks: 1 MERGE → 2 MERGEs → 4 READs of up to 2 blocks".
func outline(tree *promql.FanOut) string {
	var levels []string
	for level := []fanout.Node[int]{*tree.Root}; len(level) > 0; {
		var below []fanout.Node[int]
		reads := 0
		for i := range level {
			if below = append(below, level[i].Children...); level[i].IsRead() {
				reads++
			}
		}
		var counts []string
		if merges := len(level) - reads; merges > 0 {
			counts = append(counts, human.Count(merges, "MERGE", "MERGEs"))
		}
		if reads > 0 {
			counts = append(counts, human.Count(reads, "READ", "READs"))
		}
		levels, level = append(levels, strings.Join(counts, " and ")), below
	}
	blocks := func(n int64) string { return human.Count(int(n), "block", "blocks") }
	return fmt.Sprintf("%v tree of %s: %s of up to %s",
		tree.Strategy, blocks(tree.Root.Weight(nil)), strings.Join(levels, " → "), blocks(tree.Root.HeaviestRead(nil)))
}
