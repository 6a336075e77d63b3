package promql

import (
	"slices"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// bucket holds groups that may derive from each other: they are alike in a way
// that a rule defines, and are read on one schedule.
type bucket[K comparable] struct {
	alike    K
	schedule memo.Schedule
}

// file adds an item to the bucket of each schedule on which its group is read.
func file[K comparable, T any](buckets *registry[bucket[K], []T], alike K, g *group, item T) {
	for _, schedule := range g.schedules() {
		items := buckets.at(bucket[K]{alike, schedule})
		*items = append(*items, item)
	}
}

// contextsOf returns the contexts in which a producer is worth computing for
// the groups that it serves: its own shared one, and each that reads two of
// them. It reports whether there is any of the latter.
func (p *planner) contextsOf(schedule memo.Schedule, served []*group) (readers []reader, private bool) {
	p.sharedContexts++
	readers = []reader{{schedule: schedule, context: -p.sharedContexts}}
	reads := map[reader]int{}
	for _, g := range served {
		for _, r := range g.readers.keys {
			if reads[r]++; reads[r] == 2 && r.schedule == schedule {
				readers = append(readers, r)
			}
		}
	}
	return readers, len(readers) > 1
}

// produce makes a node the producer of some others on one schedule.
func (p *planner) produce(producer *node, schedule memo.Schedule, served []*node) {
	groups := make([]*group, len(served))
	for i, n := range served {
		groups[i] = n.group
	}
	readers, private := p.contextsOf(schedule, groups)
	for _, r := range readers {
		p.use(producer, r)
	}
	producer.private = producer.private || private
}

// derivation is a candidate that a rule adds to a consumer's group.
type derivation struct {
	candidate memo.Candidate
	// producer, if set, is the one input, and holds more than the consumer.
	producer *group
}

func (p *planner) derive(consumer, producer *node, rule Rule, op Operator, operations float64, passes ...memo.ErrorMetric) {
	c := p.candidate(consumer.group, Payload{Operator: op, Rule: rule}, work{operations: operations},
		memo.Input{Group: producer.id, Passes: passes})
	p.derivations = append(p.derivations, &derivation{c, producer.group})
}

// narrowing returns the time to keep some of an input's rows: by copying them,
// or by one call that takes the input as it is and masks the others. Were only
// the first offered, aggregating a whole input and regrouping it could undercut
// a filter that keeps most of it.
func narrowing(perRow, kept, of float64) float64 {
	return min(kept*perRow, opcost.Call+max(of-kept, 0)*perRow)
}

// sharedTag marks the shared candidates of a rule's producer.
const sharedTag = "shared"

// addDerivations adds what the rules derived. Computing a producer for one
// derivation alone costs more than computing its result, so unless a query has
// two uses for the producer, only a shared candidate may supply it. That keeps
// the producer's alternatives out of each query's own context.
func (p *planner) addDerivations() {
	for _, d := range p.derivations {
		if d.producer != nil && !d.producer.private {
			d.producer.sharedOnly = true
			need := &d.candidate.Inputs[0].Require
			need.Tags = append(slices.Clip(need.Tags), sharedTag)
		}
		p.memo.Add(d.candidate)
	}
}

// addShared adds shared variants to the groups where queries meet. If all of a
// group's readers come through one other group, sharing that one saves more.
func (p *planner) addShared() {
	m, err := p.memo.Freeze()
	if err != nil {
		p.failure = err
		return
	}
	ways := make([]int, len(p.groups))
	seen := map[[2]memo.GroupID]bool{}
	for id := range memo.CandidateID(m.NumCandidates()) {
		c := m.Candidate(id)
		for _, in := range c.Inputs {
			if edge := [2]memo.GroupID{c.Group, in.Group}; !seen[edge] {
				seen[edge] = true
				ways[in.Group]++
			}
		}
	}
	candidates.Share(&p.memo, func(c *memo.Candidate) bool {
		g := p.groups[c.Group]
		// A constant is not worth tying unrelated queries together for.
		if ways[g.id]+g.roots < 2 || len(c.Inputs) == 0 {
			return false
		}
		if g.sharedOnly {
			c.Properties.Tags = append(slices.Clip(c.Properties.Tags), sharedTag)
		}
		c.Cost += g.frame.points * p.Prices.Work(g.rows*opcost.ShareRow, 0)
		p.restrict(c)
		return true
	})
}
