package rungraph

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/internal/solve/dominance"
	"github.com/planselect/planselect/memo"
)

// MaxEdges bounds the edges between runs. At the limit a graph takes 1.2 GB.
const MaxEdges = 50_000_000

// Options says what [Build] may leave out, and what the queries require.
type Options struct {
	// SkipDominated leaves out the candidates that another one dominates.
	SkipDominated bool
	// SkipLoneSharing leaves out shared runs that only one query could read.
	SkipLoneSharing bool
	// SkipFreeTwins leaves out unmaterialized runs where sharing costs nothing.
	SkipFreeTwins bool
	// OrNodes gives the readers of a group one node to choose through.
	OrNodes bool
	// Required lists, by query, candidates that it must depend on.
	Required map[memo.QueryID][]memo.CandidateID
}

// Build returns the graph of the runs that the queries of m can reach. If ctx
// ends it returns its error, unless the graph is small enough to finish at once.
func Build(ctx context.Context, m *memo.Memo, o Options) (*Graph, error) {
	b := newBuilder(m, o)
	bySchedule := make([]memo.QueryID, m.NumQueries())
	for q := range bySchedule {
		bySchedule[q] = memo.QueryID(q)
	}
	slices.SortStableFunc(bySchedule, func(p, q memo.QueryID) int {
		s, t := m.Query(p).Schedule, m.Query(q).Schedule
		return cmp.Or(cmp.Compare(s.Interval, t.Interval), cmp.Compare(s.Phase, t.Phase),
			cmp.Compare(s.Steps, t.Steps), cmp.Compare(s.Step, t.Step))
	})
	for i, q := range bySchedule {
		if s := m.Query(q).Schedule; i == 0 || s != m.Query(bySchedule[i-1]).Schedule {
			b.beginSchedule(s)
		}
		b.addQuery(q, o.Required[q])
		if err := b.expandContexts(ctx); err != nil {
			return nil, err
		}
	}
	b.chainLevels()
	moved := make([]bool, len(b.g.Edges))
	for _, e := range b.moved {
		moved[e] = true
	}
	g, stuck := b.g.restrict(moved, nil, b.g.order(moved))
	if g == nil {
		return nil, Unanswerable(m, b.g.Roots[stuck].Query)
	}
	for e := range g.Edges {
		g.Edges[e].Origin = EdgeID(e)
	}
	g.markForks()
	return g, nil
}

// builder expands one context at a time, so that arrays indexed by candidate
// can stand in for a map from (context, candidate) to node.
type builder struct {
	m *memo.Memo
	g *Graph

	dominated []bool
	contested map[memo.Schedule][]memo.GroupID
	// A contested group needs only shared runs, or any other group none.
	onlyShared, neverShared bool
	required                map[memo.CandidateID]bool

	menus [][]*menu // by the group that is read
	// indifferent is by group, and nil if there are to be no OR nodes.
	indifferent []bool
	moved       []EdgeID // the edges that went to an OR node

	nodeOf    []stampedNode // by candidate
	schedule  int32         // stamp of the schedule group being expanded
	shareable []int32       // by group: the last schedule stamp that contests it
	pipelines map[string]int32
	levels    map[level]NodeID

	pending []NodeID // first nodes of contexts not yet expanded
	local   []NodeID // nodes of the current context not yet expanded
}

type stampedNode struct {
	node  NodeID
	stamp int32
}

type level struct {
	run  NodeID
	keep time.Duration
}

// offer is an admissible edge between candidates, priced per execution.
type offer struct {
	producer memo.CandidateID
	cost     float64
	latency  time.Duration
}

func newBuilder(m *memo.Memo, o Options) *builder {
	b := &builder{
		m:         m,
		g:         &Graph{Memo: m, MaxHeld: m.MaxHeldBytes(), Roots: make([]Root, m.NumQueries())},
		dominated: make([]bool, m.NumCandidates()),
		required:  map[memo.CandidateID]bool{},
		menus:     make([][]*menu, m.NumGroups()),
		nodeOf:    make([]stampedNode, m.NumCandidates()),
		shareable: make([]int32, m.NumGroups()),
		pipelines: map[string]int32{},
		levels:    map[level]NodeID{},
	}
	for _, ids := range o.Required {
		for _, id := range ids {
			b.required[id] = true
		}
	}
	if o.OrNodes {
		b.indifferent = indifferentGroups(m, b.required)
	}
	if o.SkipDominated && len(b.required) == 0 {
		b.dominated = candidates.Dominated(m)
	}
	if len(b.required) == 0 && (o.SkipLoneSharing || o.SkipFreeTwins) {
		b.contested = dominance.Contested(m)
		b.neverShared = o.SkipLoneSharing && dominance.SharingIsOptional(m)
		b.onlyShared = o.SkipFreeTwins && dominance.SharingIsFree(m, b.contested)
	}
	return b
}

func (b *builder) beginSchedule(s memo.Schedule) {
	b.schedule++
	for _, g := range b.contested[s] {
		b.shareable[g] = b.schedule
	}
}

func (b *builder) addContext(c memo.Context) int32 {
	b.g.Contexts = append(b.g.Contexts, c)
	return int32(len(b.g.Contexts) - 1)
}

func (b *builder) addNode(n Node) NodeID {
	b.g.Nodes = push(b.g.Nodes, n)
	return NodeID(len(b.g.Nodes) - 1)
}

// push doubles a full slice. With append's smaller steps, copying would take
// half of the build.
func push[T any](items []T, item T) []T {
	if len(items) == cap(items) {
		items = slices.Grow(items, len(items))
	}
	return append(items, item)
}

func (b *builder) addQuery(id memo.QueryID, required []memo.CandidateID) {
	q := b.m.Query(id)
	context := b.addContext(memo.Context{Kind: memo.QueryContext, Query: id, Schedule: q.Schedule})
	v := b.addNode(Node{Kind: Query, Context: context, Candidate: None})
	b.g.Roots[id] = Root{Node: v, Query: id, Accuracy: q.Accuracy, MaxLatency: q.MaxLatency, Required: required}
	b.pending = append(b.pending, v)
}

// nodesPerCheck is how many nodes are expanded between two looks at the context.
const nodesPerCheck = 1 << 15

func (b *builder) expandContexts(ctx context.Context) error {
	for i := 0; i < len(b.pending); i++ {
		b.local = append(b.local[:0], b.pending[i])
		for j := 0; j < len(b.local); j++ {
			b.expand(b.local[j])
			if len(b.g.Edges) > MaxEdges {
				return fmt.Errorf("the problem is too large: more than %d edges between runs", MaxEdges)
			}
			if (b.local[j]+1)%nodesPerCheck == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	b.pending = b.pending[:0]
	return nil
}

const passesAll = 0xff

func (b *builder) expand(v NodeID) {
	first := SlotID(len(b.g.Slots))
	switch n := b.g.Nodes[v]; n.Kind {
	case Query:
		var answers []offer
		for _, id := range candidates.Answers(b.m, b.g.Contexts[n.Context].Query) {
			answers = append(answers, offer{producer: id})
		}
		b.addSlot(v, answers, 0, passesAll)
	case Or:
		b.expandOr(v)
	default:
		inputs := b.m.Candidate(n.Candidate).Inputs
		for i := range inputs {
			b.addInput(v, b.menuOf(n.Candidate, i), &inputs[i])
		}
	}
	b.g.Nodes[v].First, b.g.Nodes[v].End = first, SlotID(len(b.g.Slots))
}

func (b *builder) offersOf(id memo.CandidateID, input int) []offer {
	c, producers := b.m.Candidate(id), candidates.Producers(b.m, id, input)
	offers := make([]offer, len(producers))
	for j, producer := range producers {
		cost, latency := c.Inputs[input].Read(b.m.Candidate(producer))
		if c.Placement.Timing != memo.QueryTime {
			latency = 0
		}
		offers[j] = offer{producer, cost, latency}
	}
	return offers
}

func (b *builder) addSlot(owner NodeID, offers []offer, keep time.Duration, passes uint8) {
	context := b.g.Nodes[owner].Context
	schedule := b.g.Contexts[context].Schedule
	rate, first := schedule.Rate(), EdgeID(len(b.g.Edges))
	keep += schedule.Span()
	for _, o := range offers {
		p := b.m.Candidate(o.producer)
		if b.dominated[o.producer] || !schedule.Aligned(p.Alignment) || !b.placementServes(context, p) {
			continue
		}
		to := b.run(context, o.producer)
		if keep > 0 && p.Storage.BytesPerSecond > 0 {
			to = b.level(level{to, keep})
		}
		b.g.Edges = push(b.g.Edges, Edge{Cost: rate * o.cost, Latency: o.latency, To: to})
	}
	b.g.Slots = push(b.g.Slots, Slot{Owner: owner, First: first, End: EdgeID(len(b.g.Edges)), passes: passes})
}

// placementServes decides between shared and unmaterialized producers.
func (b *builder) placementServes(reader int32, p *memo.Candidate) bool {
	scheduled, contested := b.g.Contexts[reader].Kind != memo.KeptContext, b.shareable[p.Group] == b.schedule
	switch p.Placement {
	case memo.Placement{Materialization: memo.Shared}:
		return scheduled && (contested || !b.neverShared)
	case memo.Placement{}:
		return !scheduled || !contested || !b.onlyShared
	}
	return true
}

// run returns the run of a candidate that the reading context sees.
func (b *builder) run(reader int32, id memo.CandidateID) NodeID {
	c := b.m.Candidate(id)
	stamp := int32(1) // kept and ingestion runs exist once
	switch c.Placement {
	case memo.Placement{}:
		stamp = reader + 1
	case memo.Placement{Materialization: memo.Shared}:
		stamp = b.schedule
	}
	if b.nodeOf[id].stamp == stamp {
		return b.nodeOf[id].node
	}
	context := b.contextOf(reader, id)
	n := Node{
		Cost: b.g.Contexts[context].Schedule.Rate() * c.Cost, Context: context, Candidate: id,
		Approximate: len(c.Guarantees) > 0, Constrained: !c.Readers.IsZero(), Guarded: !c.Readers.IsZero() || b.required[id],
	}
	if c.Placement.Timing == memo.QueryTime {
		n.Latency = c.Latency
	}
	v := b.addNode(n)
	if context == reader {
		b.local = append(b.local, v)
	} else {
		b.pending = append(b.pending, v)
	}
	b.nodeOf[id] = stampedNode{v, stamp}
	return v
}

func (b *builder) contextOf(reader int32, id memo.CandidateID) int32 {
	switch p := b.m.Candidate(id).Placement; {
	case p.Timing == memo.IngestionTime:
		if _, ok := b.pipelines[p.Pipeline]; !ok {
			b.pipelines[p.Pipeline] = b.addContext(memo.Context{Kind: memo.IngestionContext, Pipeline: p.Pipeline})
		}
		return b.pipelines[p.Pipeline]
	case p.Materialization == memo.Kept:
		return b.addContext(memo.Context{Kind: memo.KeptContext, Candidate: id})
	case p.Materialization == memo.Shared:
		return b.addContext(memo.Context{Kind: memo.SharedContext, Candidate: id, Schedule: b.g.Contexts[reader].Schedule})
	}
	return reader
}

func (b *builder) level(l level) NodeID {
	v, ok := b.levels[l]
	if !ok {
		run := b.g.Nodes[l.run]
		v = b.addNode(Node{Kind: Level, Context: run.Context, Candidate: run.Candidate})
		b.levels[l] = v
	}
	return v
}

// chainLevels prices each level's increment and links it to the one below.
func (b *builder) chainLevels() {
	levels := slices.SortedFunc(maps.Keys(b.levels), func(p, q level) int {
		return cmp.Or(cmp.Compare(p.run, q.run), cmp.Compare(p.keep, q.keep))
	})
	for i, l := range levels {
		below, increment := l.run, l.keep
		if i > 0 && levels[i-1].run == l.run {
			below, increment = b.levels[levels[i-1]], l.keep-levels[i-1].keep
		}
		v := b.levels[l]
		n, edge := &b.g.Nodes[v], EdgeID(len(b.g.Edges))
		storage := b.m.Candidate(n.Candidate).Storage
		n.Held = storage.BytesPerSecond * increment.Seconds()
		n.Cost = n.Held * storage.Price
		n.First, n.End = SlotID(len(b.g.Slots)), SlotID(len(b.g.Slots)+1)
		b.g.Slots = append(b.g.Slots, Slot{Owner: v, First: edge, End: edge + 1, passes: passesAll})
		b.g.Edges = append(b.g.Edges, Edge{To: below})
	}
}
