package promql

import (
	"slices"

	"github.com/planselect/planselect/memo"
)

// bucket holds groups that may derive from each other: they are alike in a way
// that a rule defines, and are read on one schedule.
type bucket[K comparable] struct {
	alike    K
	schedule memo.Schedule
}

// buckets sorts the items that a rule applies to.
type buckets[K comparable, T any] struct{ registry[bucket[K], []T] }

// file adds an item to the bucket of each schedule on which its group is read.
func (b *buckets[K, T]) file(alike K, g *group, item T) {
	for _, schedule := range g.schedules() {
		items := b.at(bucket[K]{alike, schedule})
		*items = append(*items, item)
	}
}

// newContext returns a reader that is no query.
func (d *draft) newContext(schedule memo.Schedule) reader {
	d.sharedContexts++
	return reader{schedule: schedule, context: -d.sharedContexts}
}

// contextsOf returns the contexts in which a producer is worth computing for
// the groups that it serves: its own shared one, and each that reads two of
// them. It reports whether there is any of the latter.
func (d *draft) contextsOf(schedule memo.Schedule, served []*group) (readers []reader, private bool) {
	readers = []reader{d.newContext(schedule)}
	reads := map[int]int{}
	for _, g := range served {
		for _, r := range g.readers.items {
			if r.schedule != schedule {
				continue
			}
			reads[r.context]++
			if reads[r.context] == 2 {
				readers = append(readers, r)
			}
		}
	}
	return readers, len(readers) > 1
}

// produce makes a node the producer of some others on one schedule.
func (ns *nodes) produce(producer *node, schedule memo.Schedule, served []*node) {
	groups := make([]*group, len(served))
	for i, n := range served {
		groups[i] = n.group
	}
	readers, private := ns.draft.contextsOf(schedule, groups)
	for _, r := range readers {
		ns.use(producer, r)
	}
	producer.private = producer.private || private
}

// derivation is a candidate that a rule adds to a consumer's group.
type derivation struct {
	candidate memo.Candidate
	// producer, if set, is the one input, and holds more than the consumer.
	producer *group
}

// step is how a rule gets a consumer from its producer.
type step struct {
	rule     Rule
	operator Operator
	// operations is the nanoseconds that one evaluation takes.
	operations float64
	// passes lists the errors that the operator does not enlarge.
	passes []memo.ErrorMetric
}

// derive lets one node be computed from another, which [nodes.produce] has made
// its producer.
func (d *draft) derive(consumer, producer *node, s step) {
	in := memo.Input{Group: producer.id, Passes: s.passes}
	d.addLater(d.candidate(consumer.group, Payload{Operator: s.operator, Rule: s.rule}, work{operations: s.operations}, in), producer.group)
}

// addLater adds a rule's candidate after those that need no rule.
func (d *draft) addLater(c memo.Candidate, producer *group) {
	d.derivations = append(d.derivations, &derivation{c, producer})
}

// narrowing returns the time to keep some of an input's rows: by copying them,
// or by one call that takes the input as it is and masks the others. Were only
// the first offered, aggregating a whole input and regrouping it could undercut
// a filter that keeps most of it.
func (d *draft) narrowing(perRow, kept, of float64) float64 {
	return min(kept*perRow, d.times.Call+max(of-kept, 0)*perRow)
}

// sharedTag marks the shared candidates of a rule's producer.
const sharedTag = "shared"

// addDerivations adds what the rules derived. Computing a producer for one
// derivation alone costs more than computing its result, so unless a query has
// two uses for the producer, only a shared candidate may supply it. That keeps
// the producer's alternatives out of each query's own context.
func (d *draft) addDerivations() {
	for _, derived := range whileSound(d, slices.All(d.derivations)) {
		if derived.producer != nil && !derived.producer.private {
			derived.producer.sharedOnly = true
			need := &derived.candidate.Inputs[0].Require
			need.Tags = append(slices.Clip(need.Tags), sharedTag)
		}
		d.add(derived.candidate)
	}
	d.derivations = nil
}
