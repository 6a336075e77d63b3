// Package dag describes the runs of a plan, and draws them as DOT or Mermaid. It
// knows only the memo, so public packages can use it and link nothing of Prometheus.
package dag

import (
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/memo"
)

// Run is one operator in one context.
type Run struct {
	ID memo.RunID `json:"id"`
	// Context is its kind and a number, as in "shared:3".
	Context     string       `json:"context"`
	ContextKind string       `json:"context_kind"`
	Group       memo.GroupID `json:"group"`
	GroupKind   string       `json:"group_kind"`
	GroupName   string       `json:"group_name"`
	// Key finds the run's candidate again in a rebuilt memo.
	Key        string       `json:"key"`
	Op         string       `json:"op"`
	Properties Properties   `json:"properties"`
	Inputs     []memo.RunID `json:"inputs"`
	Cost       float64      `json:"cost"`
	Setup      float64      `json:"setup,omitempty"`
	Refresh    float64      `json:"refresh,omitempty"`
	Times      float64      `json:"times,omitempty"`
	Keep       float64      `json:"keep,omitempty"`
	HeldBytes  float64      `json:"held_bytes,omitempty"`

	// Label is Op with the numbers and tags that it delivers.
	Label string `json:"-"`
	// Readers lists, in order, the queries that depend on the run. A pinned run,
	// and what only it reads, may have none.
	Readers []memo.QueryID `json:"-"`
	// Placement is the candidate's.
	Placement memo.Placement `json:"-"`

	// Configuration is the part of Label in brackets, and FanOut the outline of a scan's tree.
	Configuration string `json:"-"`
	FanOut        string `json:"-"`
}

// sourceKind is the kind of a group of raw data.
const sourceKind = "source"

// IsSource reports whether the run is raw data, stored as it arrives. A memo
// may call a group a source and yet scan it for each query, which is not that.
func (r *Run) IsSource() bool {
	return r.GroupKind == sourceKind && r.Placement.Timing == memo.IngestionTime
}

// Share returns what each reader pays for the run: an equal part. Raw data is
// charged to no query, as in the baseline.
func (r *Run) Share() float64 {
	if r.IsSource() || len(r.Readers) == 0 {
		return 0
	}
	return r.Cost / float64(len(r.Readers))
}

// Properties is a run's configuration and placement.
type Properties struct {
	Timing          string             `json:"timing"`
	Materialization string             `json:"materialization"`
	Pipeline        string             `json:"pipeline,omitempty"`
	Numbers         map[string]float64 `json:"numbers,omitempty"`
	Tags            []string           `json:"tags,omitempty"`
}

// SharedRole is the role of a run that several queries read within an evaluation.
const SharedRole = "shared"

// Role says when a run executes and how long its result lives. It is empty for
// a run that only its own query reads.
func (r *Run) Role() string {
	kept := "kept"
	if r.Keep > 0 {
		kept += " " + human.Duration(r.Keep)
	}
	switch {
	case r.IsSource() && r.Keep > 0:
		return "raw data, " + kept
	case r.IsSource():
		return "raw data, not kept"
	case r.Placement.Materialization == memo.Kept && r.Placement.Timing == memo.IngestionTime:
		return "at ingestion, " + kept
	case r.Refresh > 0:
		return kept + ", refreshed every " + human.Duration(r.Refresh)
	case r.Placement.Materialization == memo.Kept:
		return kept
	case r.Placement.Timing == memo.IngestionTime:
		return "at ingestion"
	case len(r.Readers) > 1:
		return SharedRole
	default:
		return ""
	}
}

// Facts gives a run's role, held bytes, set-up, loop and fan-out, where it has them.
func (r *Run) Facts() []string {
	var facts []string
	if role := r.Role(); role != "" {
		facts = append(facts, role)
	}
	if r.HeldBytes > 0 {
		facts = append(facts, "holds "+human.Bytes(r.HeldBytes))
	}
	if r.Setup > 0 {
		facts = append(facts, human.Cost(r.Setup)+" of its cost sets it up")
	}
	if r.Times > 1 {
		facts = append(facts, "runs "+human.Cost(r.Times)+" times in a loop")
	}
	if r.FanOut != "" {
		facts = append(facts, r.FanOut)
	}
	return facts
}
