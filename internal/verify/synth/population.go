package synth

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
)

// target is one monitored thing. Its series agree on their labels wherever the
// matchers let them, which is what makes joins match.
type target struct {
	id     int
	values map[string]string
}

type population struct {
	*workload
	rng     *rand.Rand
	targets int
}

// populate gives each metric its label sets. Queries with the same matchers
// share their targets.
func (w *workload) populate(count int, seed uint64) {
	p := population{workload: w, rng: rand.New(rand.NewPCG(seed, 1))}
	shared, missed := map[string][]target{}, map[string]bool{}
	for _, reads := range w.reads {
		first := map[string][]*labels.Matcher{}
		for _, r := range slices.Backward(reads) {
			maps.Copy(first, r.matchers)
		}
		// A histogram's buckets and its count are of the same targets.
		delete(first, labels.BucketLabel)
		key := fmt.Sprint(first)
		for len(shared[key]) < count {
			shared[key] = append(shared[key], p.newTarget(first))
		}
		for _, r := range reads {
			if len(r.metrics) == 0 {
				continue
			}
			for i, t := range shared[key] {
				if i == 0 || !r.alone {
					p.addTarget(r, t)
				}
			}
			for _, name := range slices.Sorted(maps.Keys(r.matchers)) {
				for _, matcher := range r.matchers[name] {
					if miss := r.metrics[0].name + " " + matcher.String(); !missed[miss] {
						missed[miss] = true
						p.addNearMisses(r, matcher, shared[key][0])
					}
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.metrics)) {
		if m := w.metrics[name]; m.histogram {
			p.splitIntoBuckets(m)
		}
	}
}

func (p *population) newTarget(matchers map[string][]*labels.Matcher) target {
	t := target{id: p.targets, values: map[string]string{}}
	p.targets++
	for _, name := range slices.Sorted(maps.Keys(matchers)) {
		if v, ok := satisfy(matchers[name], t.id, p.rng, p.value(t, name)); ok {
			t.values[name] = v
		}
	}
	return t
}

// value is a target's value for a label. Values do not hold the label's name,
// so that they still match once copied to another label.
func (p *population) value(t target, name string) string {
	if v, ok := t.values[name]; ok {
		return v
	}
	if p.unique[name] {
		return "t" + strconv.Itoa(t.id)
	}
	return "v" + strconv.FormatUint(mix(hashOf(name), uint64(t.id))%2, 10)
}

// labelsFor returns the series of a target that a selector reads.
func (p *population) labelsFor(r *read, t target) (*metric, map[string]string) {
	m := r.metrics[t.id%len(r.metrics)]
	set := map[string]string{model.MetricNameLabel: m.name}
	for _, name := range m.labels.sorted() {
		set[name], _ = satisfy(r.matchers[name], t.id, p.rng, p.value(t, name))
	}
	return m, set
}

// addTarget adds a target's series, and for some a twin that the selector's
// aggregation folds into the same group.
func (p *population) addTarget(r *read, t target) {
	m, set := p.labelsFor(r, t)
	m.add(set)
	if r.under == nil || m.joined || t.id%3 != 0 {
		return
	}
	dropped := []string{"replica"}
	if r.under.Without {
		dropped = r.under.Grouping
	}
	for _, name := range dropped {
		if name != model.MetricNameLabel && accepts(r.matchers[name], "twin") {
			set[name] = "twin"
			m.add(set)
			return
		}
	}
}

// maxListed bounds the values of a pattern such as "500|503" that each get a series.
const maxListed = 32

// addNearMisses adds series that differ from a selector's in one label: it is
// absent, or holds a value that the matcher names, or that value and more. A list
// has each of its values, so that none can be dropped unseen. Each series is of a
// new target. Where an aggregation drops the label, another is of a target that
// the query reads, so that it also shows on one side of a join.
func (p *population) addNearMisses(r *read, matcher *labels.Matcher, known target) {
	name, named := matcher.Name, examples([]*labels.Matcher{matcher}, p.rng)
	if len(named) == 0 || name == labels.BucketLabel && r.metrics[0].histogram {
		return
	}
	v := named[p.rng.IntN(len(named))]
	values := []string{v + "x"}
	if !matcher.Matches(v) {
		values = append(values, v)
	}
	if !p.unique[name] && v != "" {
		values = append(values, "")
	}
	if listed := matcher.SetMatches(); len(listed) <= maxListed && !r.alone {
		values = append(values, slices.Sorted(slices.Values(listed))...)
	}
	for _, v := range values {
		m, set := p.labelsFor(r, p.newTarget(nil))
		set[name] = v
		m.add(set)
		if m, set := p.labelsFor(r, known); r.under != nil && !keeps(r.under, name) && !m.joined {
			set[name] = v
			m.add(set)
		}
	}
}

func (m *metric) add(values map[string]string) {
	set := labels.FromMap(values).WithoutEmpty()
	m.series[set.String()] = set
}

// splitIntoBuckets replaces each series with one for each bound: those that
// selectors name, two that lie around the expressions' constants, one above all
// these, and +Inf.
func (p *population) splitIntoBuckets(m *metric) {
	high := 10.0
	for _, c := range m.constants {
		if c < 1e15 {
			high = max(high, 4*c)
		}
	}
	bounds := map[float64]string{0.25: "0.25", high: strconv.FormatFloat(high, 'g', -1, 64)}
	for _, r := range m.reads {
		v, _ := satisfy(r.matchers[labels.BucketLabel], 0, p.rng)
		if bound, err := strconv.ParseFloat(v, 64); err == nil && bound < math.Inf(1) {
			bounds[bound] = v
		}
	}
	top := 4 * slices.Max(slices.Collect(maps.Keys(bounds)))
	bounds[top], bounds[math.Inf(1)] = strconv.FormatFloat(top, 'g', -1, 64), "+Inf"
	m.bounds = slices.Sorted(maps.Keys(bounds))
	whole := m.series
	m.series = map[string]labels.Labels{}
	for _, set := range whole {
		values := set.Map()
		for _, text := range bounds {
			values[labels.BucketLabel] = text
			m.add(values)
		}
	}
}

// evenShare returns the part of the observations up to a bound, if they are spread
// evenly over the finite buckets. None lies beyond those: a quantile that did would
// be the last finite bound, whatever its rank and its window.
func (m *metric) evenShare(bound float64) float64 {
	return min(float64(slices.Index(m.bounds, bound)+1)/float64(len(m.bounds)-1), 1)
}
