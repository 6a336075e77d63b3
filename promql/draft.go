package promql

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// draft is a memo under construction. It makes groups and prices candidates.
type draft struct {
	ctx    context.Context
	prices costs.Prices
	times  opcost.Engine
	memo   memo.Builder
	// failure is the first error that the memo's builder did not see.
	failure error
	// groups is indexed by the memo's IDs.
	groups []*group
	// derivations wait until it is known who reads their producers.
	derivations []*derivation
	// sharedContexts counts the readers that stand for a producer's own context.
	sharedContexts int
	// owners lists who may read each sketch when the sizes rule is off.
	owners registry[string, []memo.QueryID]
}

// err reports why building must stop, if it must.
func (d *draft) err() error { return cmp.Or(d.ctx.Err(), d.failure, d.memo.Err()) }

// whileSound yields some items until building must stop.
func whileSound[K, V any](d *draft, items iter.Seq2[K, V]) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for key, value := range items {
			if d.err() != nil || !yield(key, value) {
				return
			}
		}
	}
}

// group is a group of the memo, with what its candidates and the rules need to
// know of it.
type group struct {
	id    memo.GroupID
	frame *frame
	// kept is set for a source, a chain or steps, which serve every frame.
	kept bool
	// rows counts the series or states of one result, and bytes sizes it.
	rows, bytes float64
	readers     set[reader]
	// roots counts the queries that the group answers.
	roots int
	// private is set if one query can gain by computing the group for itself
	// and deriving others from it.
	private bool
	// sharedOnly is set if some derivation reads only its shared candidates.
	sharedOnly bool
	// consumers holds up to two groups that read this one, which is enough to
	// tell whether queries meet here.
	consumers []memo.GroupID
}

// reader is a context that may need a group: a query, by its index, or the
// shared context of a rule's producer, by a negative number.
type reader struct {
	schedule memo.Schedule
	context  int
}

// newGroup adds a group to the memo. The key must be new.
func (d *draft) newGroup(kind, key, name string, f *frame, rows, bytes float64) *group {
	g := &group{frame: f, kept: kind == KindSource || kind == KindChain || kind == KindSteps, rows: rows, bytes: bytes}
	g.id = d.memo.Group(memo.Group{Kind: kind, Key: kind + " " + key, Name: normal.Abbreviate(name + f.name)})
	// Past the memo's limit there is no ID, and building is about to stop.
	g.id = max(g.id, 0)
	d.groups = append(d.groups, g)
	return g
}

// schedules returns the schedules of the group's readers.
func (g *group) schedules() []memo.Schedule {
	var schedules set[memo.Schedule]
	for _, r := range g.readers.items {
		schedules.add(r.schedule)
	}
	return schedules.items
}

// work is what an operator does: operations at each evaluation, and the rest once
// in a request.
type work struct {
	operations   float64
	once         float64
	scannedBytes float64
}

func (w work) nanoseconds() float64 { return w.operations + w.scannedBytes*opcost.ScanByte }

// candidate returns a priced candidate that is not materialized.
func (d *draft) candidate(g *group, payload Payload, w work, inputs ...memo.Input) memo.Candidate {
	switch payload.Operator.(type) {
	case Evaluate, Verbatim, Regroup, Limit:
		w.operations += d.times.Call
	}
	w = g.frame.perStep(w)
	op := payload.Operator.String() + g.frame.name
	// The inputs of any other operator already tell its frame from the rest.
	if len(inputs) == 0 || d.groups[inputs[0].Group].kept {
		op += g.frame.request
	}
	return memo.Candidate{
		Group:   g.id,
		Op:      op,
		Inputs:  inputs,
		Cost:    d.price(g.frame, w),
		Latency: latency(w.nanoseconds()),
		Bytes:   g.bytes,
		Payload: payload,
	}
}

// price returns what the memo pays for the work of one step.
func (d *draft) price(f *frame, w work) float64 {
	return f.executions() * d.prices.Work(w.operations, w.scannedBytes)
}

func latency(nanoseconds float64) time.Duration {
	return time.Duration(min(nanoseconds, float64(maxReach)))
}

// add puts a candidate in the memo.
func (d *draft) add(c memo.Candidate) {
	id := d.memo.Add(c)
	if id >= maxCandidates {
		d.failure = fmt.Errorf("the workload is too large: its memo would have more than %d candidates", maxCandidates)
	}
	if id < 0 {
		return
	}
	for _, in := range c.Inputs {
		if g := d.groups[in.Group]; len(g.consumers) < 2 && !slices.Contains(g.consumers, c.Group) {
			g.consumers = append(g.consumers, c.Group)
		}
	}
}

// finish adds what had to wait for all other candidates, and returns the memo.
func (d *draft) finish() (*memo.Memo, error) {
	d.addDerivations()
	if err := d.err(); err != nil {
		return nil, err
	}
	candidates.Share(&d.memo, d.share)
	if err := d.err(); err != nil {
		return nil, err
	}
	return d.memo.Freeze()
}

// share prices the shared variant of a candidate, in a group where queries meet.
// If all of a group's readers come through one other group, sharing that one
// saves more.
func (d *draft) share(c *memo.Candidate) bool {
	g := d.groups[c.Group]
	// A constant is not worth tying unrelated queries together for.
	if len(g.consumers)+g.roots < 2 || len(c.Inputs) == 0 || d.err() != nil {
		return false
	}
	if g.sharedOnly {
		c.Properties.Tags = append(slices.Clip(c.Properties.Tags), sharedTag)
	}
	c.Cost += d.price(g.frame, g.frame.perStep(work{operations: g.rows * opcost.ShareRow}))
	d.restrict(c)
	return true
}

// restrict keeps a materialized sketch to the queries that own it, if any do.
func (d *draft) restrict(c *memo.Candidate) {
	for _, tag := range c.Properties.Tags {
		if owners := d.owners.get(tag); owners != nil {
			c.Readers.Only = *owners
		}
	}
}
