package extract

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/planselect/planselect/internal/solve/workers"
)

const (
	// minViolation is the least by which a cut must be broken to be worth adding.
	minViolation = 0.01
	// maxRegion bounds the classes above a target in which its zone is sought.
	maxRegion = 300
	// fewZones is the number of zones per class below which chance is tried too.
	fewZones = 0.02
	// minHeadUse is the use from which a class is tried as the head of a zone by chance.
	minHeadUse = 0.3
)

// shards is the number of tasks into which a round of separation is cut.
const shards = 4

// separate returns cuts that the relaxation's solution breaks. It finds one if
// the solution is whole and has a cycle.
func (r *relaxation) separate(ctx context.Context, pool *workers.Pool, reduced []float64) []cut {
	values := r.values()
	used := newSupport(r.g, values, r.required)
	var found [shards][]zone
	pool.Each(shards, func(shard int) {
		s := newSeparator(used, uint64(len(r.rows)), shard)
		s.byTargets(ctx)
		if float64(len(s.zones)*shards) < fewZones*float64(used.classes()) {
			s.byChance(ctx)
		}
		found[shard] = s.zones
	})
	batches := slices.Collect(slices.Chunk(slices.Concat(found[:]...), maxLanes))
	if len(batches) == 0 {
		return nil
	}

	order := usedThenCheap(values, reduced)
	cuts := make([][]cut, len(batches))
	pool.Each(min(shards, len(batches)), func(shard int) {
		t := newTightener(r.g)
		for i := shard; i < len(batches) && ctx.Err() == nil; i += shards {
			cuts[i] = t.tighten(batches[i], order, values)
		}
	})
	return slices.DeleteFunc(slices.Concat(cuts...), func(c cut) bool { return r.g.violation(c, values) < minViolation/2 })
}

// usedThenCheap lists the nodes in use by falling value, and then the others by
// rising reduced cost.
func usedThenCheap(values, reduced []float64) []int32 {
	entries := make([]entry, len(values))
	for n, value := range values {
		entries[n] = entry{reduced[n], int32(n)}
		if value > negligible {
			entries[n].key = -value
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.key, b.key), int(a.class-b.class)) })
	order := make([]int32, len(entries))
	for i, e := range entries {
		order[i] = e.class
	}
	return order
}

// separator looks for broken zones from every class of one shard.
type separator struct {
	*network
	shard  int32
	random *rand.Rand
	// zones are numbered as in the whole graph.
	zones []zone

	region   []int32
	inRegion *set
	frontier queue
}

func newSeparator(s *support, seed uint64, shard int) *separator {
	return &separator{network: newNetwork(s), shard: int32(shard), random: rand.New(rand.NewPCG(seed, uint64(shard))), inRegion: newSet(s.classes())}
}

func (s *separator) cutFrom(head int32) {
	if z := s.minCut(head); z != nil {
		s.zones = append(s.zones, s.inWhole(z))
	}
}

// byTargets aims the arcs at each class where routes return or meet, since that
// is where cuts break.
func (s *separator) byTargets(ctx context.Context) {
	for target := s.shard; int(target) < s.classes() && ctx.Err() == nil; target += shards {
		returns := slices.ContainsFunc(s.parents[target], func(p int32) bool { return s.component[s.nodes[p].class] == s.component[target] })
		meets := len(s.parents[target]) > 1 && s.use[target] < 1-minViolation
		if !returns && !meets {
			continue
		}
		s.aimAt(target)
		if returns {
			s.cutFrom(target)
		}
		if sender := s.greatestSender(target); sender != none {
			s.cutFrom(sender)
		}
		for _, c := range s.region {
			s.pull[c] = 0
		}
	}
}

// sent returns how much of a class's use the arcs lead towards the target.
func (s *separator) sent(c int32) (sum float64) {
	for _, n := range s.members[c] {
		_, pull := s.strongestChild(n)
		sum += pull * s.value[n]
	}
	return sum
}

// aimAt grows a region upwards from target, by the classes that send it most,
// and sets the pull of each to the share of its use that can lead on to target.
func (s *separator) aimAt(target int32) {
	s.inRegion.clear()
	s.region = s.region[:0]
	s.frontier = append(s.frontier[:0], entry{0, target})
	s.pull[target] = 1
	for len(s.frontier) > 0 && len(s.region) < maxRegion {
		_, c := s.frontier.pop()
		if !s.inRegion.add(c) {
			continue
		}
		s.region = append(s.region, c)
		if c != target {
			s.pull[c] = s.sent(c) / s.use[c]
		}
		for _, p := range s.parents[c] {
			if above := s.nodes[p].class; !s.inRegion.has(above) {
				s.frontier.push(-s.pull[c]*s.value[p], above)
			}
		}
	}
	// Children have the lower numbers, so this settles all but cycles.
	slices.Sort(s.region)
	for _, c := range s.region {
		if c != target {
			s.pull[c] = s.sent(c) / s.use[c]
		}
	}
}

// greatestSender returns the lowest of the classes that send most to target, if
// that is more than target's use, and otherwise none.
func (s *separator) greatestSender(target int32) int32 {
	sender, most := none, s.use[target]
	for _, c := range s.region {
		if sent := s.pull[c] * s.use[c]; sent > most+minViolation {
			sender, most = c, sent
		}
	}
	return sender
}

// byChance finds the cuts that take several meeting points to break. It leads
// the arcs towards shared classes that are little used, with random weights.
// Where no node has two children this leaves no choice, and misses no landmark.
func (s *separator) byChance(ctx context.Context) {
	const leastPull = 1e-9
	for c := range int32(s.classes()) {
		s.pull[c] = leastPull
		if s.use[c] > 0 {
			s.pull[c] = max(s.pull[c], s.sent(c)/s.use[c])
		}
		if len(s.parents[c]) > 1 {
			s.pull[c] = max(s.pull[c], (1-s.use[c])*s.random.Float64())
		}
	}
	for c := s.shard; int(c) < s.classes() && ctx.Err() == nil; c += shards {
		if s.root[c] || len(s.members[c]) > 1 && s.use[c] > minHeadUse {
			s.cutFrom(c)
		}
	}
}
