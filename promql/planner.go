package promql

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// planner is the state of one call to [Build].
type planner struct {
	// Workload has its defaults filled in.
	Workload
	statistics
	ctx  context.Context
	memo memo.Builder
	// failure is the first error that the memo's builder did not see.
	failure error

	queries []query
	nodes   map[digest]*node
	// used lists the nodes that have a group.
	used    []*node
	states  registry[stateKey, *state]
	sources map[string]*group
	// groups is indexed by the memo's IDs.
	groups      []*group
	derivations []*derivation
	// sharedContexts counts the readers that stand for a producer's own context.
	sharedContexts int
	// owners lists who may read each sketch when the sizes rule is off.
	owners map[string][]memo.QueryID
	trees  map[string][]tree
}

func newPlanner(ctx context.Context, w Workload) *planner {
	w.Defaults = Defaults{
		Interval:       cmp.Or(w.Defaults.Interval, DefaultInterval),
		Series:         cmp.Or(w.Defaults.Series, DefaultSeries),
		SampleInterval: cmp.Or(w.Defaults.SampleInterval, DefaultSampleInterval),
	}
	if w.Prices == nil {
		w.Prices = new(costs.DefaultPrices())
	}
	if w.Deployment.Sketches == nil {
		w.Deployment.Sketches = Sketches()
	}
	return &planner{
		Workload: w, statistics: newStatistics(), ctx: ctx,
		nodes: map[digest]*node{}, sources: map[string]*group{},
		owners: map[string][]memo.QueryID{}, trees: map[string][]tree{},
	}
}

// err reports why the planner must stop, if it must.
func (p *planner) err() error { return cmp.Or(p.ctx.Err(), p.failure, p.memo.Err()) }

func (p *planner) enabled(rule Rule) bool { return !slices.Contains(p.Disabled, rule) }

func (p *planner) schedule(s Schedule) memo.Schedule {
	interval := cmp.Or(s.Interval, p.Defaults.Interval)
	schedule := memo.Schedule{Interval: interval, Phase: s.Phase % interval}
	if s.Step > 0 && s.Span >= s.Step {
		schedule.Steps, schedule.Step = int(s.Span/s.Step)+1, s.Step
	}
	return schedule
}

// group is a group of the memo, with what its candidates and the rules need to
// know of it.
type group struct {
	id    memo.GroupID
	frame frame
	// rows counts the series or states of one result, and bytes sizes it.
	rows, bytes float64
	readers     registry[reader, struct{}]
	// roots counts the queries that the group answers.
	roots int
	// private is set if one query can gain by computing the group for itself
	// and deriving others from it.
	private bool
	// sharedOnly is set if some derivation reads only its shared candidates.
	sharedOnly bool
}

// reader is a context that may need a group: a query, by its index, or the
// shared context of a rule's producer, by a negative number.
type reader struct {
	schedule memo.Schedule
	context  int
}

// newGroup adds a group to the memo. The key must be new.
func (p *planner) newGroup(kind, key, name string, f frame, rows, bytes float64) *group {
	g := &group{frame: f, rows: rows, bytes: bytes}
	g.id = p.memo.Group(memo.Group{Kind: kind, Key: kind + " " + key, Name: abbreviate(name + f.name)})
	p.groups = append(p.groups, g)
	return g
}

// read records a reader, and reports whether it is new.
func (g *group) read(r reader) bool {
	before := len(g.readers.keys)
	g.readers.at(r)
	return len(g.readers.keys) > before
}

// schedules returns the schedules of the group's readers.
func (g *group) schedules() []memo.Schedule {
	var schedules registry[memo.Schedule, struct{}]
	for _, r := range g.readers.keys {
		schedules.at(r.schedule)
	}
	return schedules.keys
}

// work is what one evaluation of an operator does.
type work struct {
	operations   float64
	scannedBytes float64
}

func (w work) nanoseconds() float64 { return w.operations + w.scannedBytes*opcost.ScanByte }

// candidate returns a priced candidate that is not materialized.
func (p *planner) candidate(g *group, payload Payload, w work, inputs ...memo.Input) memo.Candidate {
	switch payload.Operator.(type) {
	case Evaluate, Verbatim, Regroup, Limit:
		w.operations += opcost.Call
	}
	return memo.Candidate{
		Group:   g.id,
		Op:      payload.Operator.String() + g.frame.name,
		Inputs:  inputs,
		Cost:    g.frame.points * p.Prices.Work(w.operations, w.scannedBytes),
		Latency: latency(g.frame.points * w.nanoseconds()),
		Bytes:   g.bytes,
		Payload: payload,
	}
}

func latency(nanoseconds float64) time.Duration {
	return time.Duration(min(nanoseconds, float64(maxReach)))
}
