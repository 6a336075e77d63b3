package extract

import (
	"cmp"
	"context"
	"iter"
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
	// maxVisits bounds, per node of the support, the work of one method in one shard.
	maxVisits = 500
	// minHeadUse is the use from which a class is tried as the head of a zone by chance.
	minHeadUse = 0.3
)

// shards is the number of tasks into which a round of separation is cut.
const shards = 4

// separate returns cuts that the relaxation's solution breaks.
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
			cuts[i] = t.tighten(ctx, batches[i], order, values)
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
	// share has the classes of the shard, in random order, as there may be no time for all.
	share  []int32
	random *rand.Rand
	// zones are numbered as in the whole graph.
	zones []zone

	region   []int32
	inRegion *set
	frontier queue
}

func newSeparator(used *support, seed uint64, shard int) *separator {
	s := &separator{network: newNetwork(used), random: rand.New(rand.NewPCG(seed, uint64(shard))), inRegion: newSet(used.classes())}
	for c := shard; c < used.classes(); c += shards {
		s.share = append(s.share, int32(c))
	}
	s.random.Shuffle(len(s.share), func(i, j int) { s.share[i], s.share[j] = s.share[j], s.share[i] })
	return s
}

// classesInTime yields the shard's classes while there is time and work to spare.
func (s *separator) classesInTime(ctx context.Context) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		limit := s.work + maxVisits*len(s.nodes)
		for _, c := range s.share {
			if s.work > limit || ctx.Err() != nil || !yield(c) {
				return
			}
		}
	}
}

func (s *separator) cutFrom(head int32) {
	if z := s.minCut(head); z != nil {
		s.zones = append(s.zones, s.inWhole(z))
	}
}

// byTargets aims the arcs at each class where routes return or meet, since that
// is where cuts break.
func (s *separator) byTargets(ctx context.Context) {
	for target := range s.classesInTime(ctx) {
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
		if s.inRegion.has(c) {
			continue
		}
		s.inRegion.add(c)
		s.region = append(s.region, c)
		if c != target {
			s.pull[c] = s.sent(c) / s.use[c]
		}
		s.work += len(s.members[c]) + len(s.parents[c])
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
	for c := range s.classesInTime(ctx) {
		if s.root[c] || len(s.members[c]) > 1 && s.use[c] > minHeadUse {
			s.cutFrom(c)
		}
	}
}
