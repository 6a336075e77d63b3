package rungraph

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planselect/planselect/internal/solve/dominance"
	"github.com/planselect/planselect/memo"
)

// Limits on a graph. With its copy without dead ends, it takes about 3.5 GB at both.
const (
	// MaxEdges bounds the edges between runs.
	MaxEdges = 50_000_000
	// MaxNodes bounds the runs, with the other kinds of node.
	MaxNodes = 10_000_000
)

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
//
// Nodes and edges come in an order that follows from the queries and from keys,
// whatever the order in which groups and candidates were added.
func Build(ctx context.Context, m *memo.Memo, o Options) (*Graph, error) {
	b := newBuilder(m, o)
	if err := b.addViews(ctx); err != nil {
		return nil, err
	}
	if err := b.addQueries(ctx, o.Required); err != nil {
		return nil, err
	}
	if err := b.addPins(ctx); err != nil {
		return nil, err
	}
	b.chainLevels()
	moved := make([]bool, len(b.g.Edges))
	for _, e := range b.moved {
		moved[e] = true
	}
	g, stuck := b.g.restrict(moved, nil, b.g.order(moved))
	if g == nil {
		if n := b.g.Nodes[b.g.Roots[stuck].Node]; n.Kind == Pin {
			return nil, &PinError{Candidate: n.Candidate, key: m.Key(n.Candidate)}
		}
		return nil, Unanswerable(m, b.g.Roots[stuck].Query)
	}
	for e := range g.Edges {
		g.Edges[e].Origin = EdgeID(e)
	}
	g.markForks()
	return g, nil
}

// builder expands one audience at a time and, within it, one context at a time.
// Arrays indexed by candidate, whose entries carry the stamp of their audience
// or context, can then stand in for a map from (context, candidate) to node.
type builder struct {
	m *memo.Memo
	g *Graph

	dominated []bool
	contested map[dominance.Audience][]memo.GroupID
	// A contested group needs only shared runs, or any other group none.
	onlyShared, neverShared bool
	required                map[memo.CandidateID]bool

	menus   [][]*menu // by the group that is read
	scratch []offer
	// indifferent is by group, and nil if there are to be no OR nodes.
	indifferent []bool
	moved       []EdgeID // the edges that went to an OR node

	nodeOf    []stampedNode // by candidate
	audience  int32         // stamp of the audience being expanded
	shareable []int32       // by group: the last audience that contests it
	pipelines map[string]int32
	levels    map[level]NodeID
	ownKeep   []time.Duration // by candidate: what its run holds without a level
	setups    map[memo.CandidateID]NodeID
	loops     map[NodeID]*loopInput // by the first node of each loop not yet expanded

	current reader   // the context being expanded
	pending []NodeID // first nodes of contexts not yet expanded
	local   []NodeID // nodes of the current context not yet expanded
	work    int      // nodes and edges at the last look at ctx
}

type stampedNode struct {
	node  NodeID
	stamp int32
}

func newBuilder(m *memo.Memo, o Options) *builder {
	// Room that is never touched costs next to nothing, and saves copying.
	n := min(m.NumCandidates()+m.NumGroups()+m.NumQueries(), 1<<19)
	b := &builder{
		m: m,
		g: &Graph{
			Memo: m, MaxHeld: m.MaxHeldBytes(), Roots: make([]Root, m.NumQueries()),
			Nodes: make([]Node, 0, 2*n), Slots: make([]Slot, 0, 3*n), Edges: make([]Edge, 0, 5*n),
		},
		dominated: make([]bool, m.NumCandidates()),
		required:  map[memo.CandidateID]bool{},
		menus:     make([][]*menu, m.NumGroups()),
		nodeOf:    make([]stampedNode, m.NumCandidates()),
		shareable: make([]int32, m.NumGroups()),
		pipelines: map[string]int32{},
		levels:    map[level]NodeID{},
		ownKeep:   make([]time.Duration, m.NumCandidates()),
		setups:    map[memo.CandidateID]NodeID{},
		loops:     map[NodeID]*loopInput{},
	}
	for _, ids := range o.Required {
		for _, id := range ids {
			b.required[id] = true
		}
	}
	b.requirePins()
	if o.OrNodes {
		b.indifferent = indifferentGroups(m, b.required)
	}
	if len(b.required) > 0 {
		return b // what is required may be dominated
	}
	facts := dominance.Survey(m)
	if o.SkipDominated {
		b.dominated = facts.Dominated()
	}
	if facts.AnyShared() && (o.SkipLoneSharing || o.SkipFreeTwins) {
		b.contested = dominance.Contested(m)
		b.neverShared = o.SkipLoneSharing && facts.SharingIsOptional()
		b.onlyShared = o.SkipFreeTwins && facts.SharingIsFree(b.contested)
	}
	return b
}

func (b *builder) beginAudience(contested []memo.GroupID) {
	b.audience++
	for _, g := range contested {
		b.shareable[g] = b.audience
	}
}

// addViews adds the refreshed candidates. Those of one interval are an audience
// and must be expanded together, so this cannot wait until something reads them.
func (b *builder) addViews(ctx context.Context) error {
	type view struct {
		id    memo.CandidateID
		every time.Duration
		key   string
	}
	var views []view
	for _, id := range dominance.Refreshed(b.m) {
		if c := b.m.Candidate(id); !b.dominated[id] && !c.Readers.AdmitsNone() {
			views = append(views, view{id, c.Storage.Refresh, b.m.Key(id)})
		}
	}
	slices.SortFunc(views, func(p, q view) int { return cmp.Or(cmp.Compare(p.every, q.every), strings.Compare(p.key, q.key)) })
	for _, v := range views {
		own, _ := b.m.ProducerContext(memo.Context{}, v.id)
		b.nodeOf[v.id] = stampedNode{b.addRun(b.addContext(own), v.id), everyone}
	}
	for i, v := range views {
		if i == 0 || v.every != views[i-1].every {
			b.beginAudience(b.contested[dominance.Audience{Schedule: memo.Schedule{Interval: v.every}, Refresh: true}])
		}
		if err := b.expandFrom(ctx, b.nodeOf[v.id].node); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) addQueries(ctx context.Context, required map[memo.QueryID][]memo.CandidateID) error {
	byAudience := make([]memo.QueryID, b.m.NumQueries())
	for q := range byAudience {
		byAudience[q] = memo.QueryID(q)
	}
	slices.SortStableFunc(byAudience, func(p, q memo.QueryID) int { return compareAudiences(b.m.Query(p), b.m.Query(q)) })
	for i, id := range byAudience {
		switch q := b.m.Query(id); {
		case q.Weight > 0:
			b.beginAudience(nil)
		case i == 0 || compareAudiences(q, b.m.Query(byAudience[i-1])) != 0:
			b.beginAudience(b.contested[dominance.Audience{Schedule: q.Schedule}])
		}
		if err := b.expandFrom(ctx, b.addQuery(id, required[id])); err != nil {
			return err
		}
	}
	return nil
}

func compareAudiences(p, q *memo.Query) int {
	s, t := p.Schedule, q.Schedule
	return cmp.Or(cmp.Compare(s.Interval, t.Interval), cmp.Compare(s.Phase, t.Phase),
		cmp.Compare(s.Steps, t.Steps), cmp.Compare(s.Step, t.Step), cmp.Compare(p.Weight, q.Weight))
}

func (b *builder) addQuery(id memo.QueryID, required []memo.CandidateID) NodeID {
	q := b.m.Query(id)
	n := Node{Kind: Query, Context: b.addContext(b.m.QueryContext(id)), Candidate: None}
	root := Root{Query: id, Accuracy: q.Accuracy, MaxLatency: q.MaxLatency, Required: required}
	if q.MaxLatency == memo.ZeroLatency {
		// A root's bound of 0 is none. A nanosecond that is spent at once says the same.
		n.Latency, root.MaxLatency = time.Nanosecond, time.Nanosecond
	}
	root.Node = b.addNode(n)
	b.g.Roots[id] = root
	return root.Node
}

// expandFrom expands the context of a node, and every new one that it leads to.
func (b *builder) expandFrom(ctx context.Context, first NodeID) error {
	b.pending = append(b.pending[:0], first)
	for i := 0; i < len(b.pending); i++ {
		b.current = b.readerOf(b.g.Nodes[b.pending[i]].Context)
		if b.current.Loop.Times > memo.MaxAmount {
			return fmt.Errorf("the problem is too large: loops within loops run more than %v times", memo.MaxAmount)
		}
		b.local = append(b.local[:0], b.pending[i])
		for j := 0; j < len(b.local); j++ {
			b.expand(b.local[j])
			if err := b.checkSize(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// workPerCheck is how many nodes and edges are added between two looks at ctx.
const workPerCheck = 1 << 17

func (b *builder) checkSize(ctx context.Context) error {
	work := len(b.g.Nodes) + len(b.g.Edges)
	if work < b.work+workPerCheck {
		return nil
	}
	b.work = work
	switch {
	case len(b.g.Edges) > MaxEdges:
		return fmt.Errorf("the problem is too large: more than %d edges between runs", MaxEdges)
	case len(b.g.Nodes) > MaxNodes || len(b.g.Contexts) > memo.MaxCandidates:
		return fmt.Errorf("the problem is too large: more than %d runs, or %d contexts", MaxNodes, memo.MaxCandidates)
	}
	return ctx.Err()
}

func (b *builder) addContext(c memo.Context) int32 {
	b.g.Contexts = push(b.g.Contexts, c)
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
