package summary

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/DataDog/sketches-go/ddsketch"
	"github.com/DataDog/sketches-go/ddsketch/mapping"
	"github.com/DataDog/sketches-go/ddsketch/store"
	prom "github.com/prometheus/prometheus/promql"

	"github.com/planselect/planselect/promql"
)

// ddSketch is a DDSketch for each accuracy that was merged into it. Converting
// one to another's buckets would add their errors.
type ddSketch struct {
	parts []*ddsketch.DDSketch
	// untracked holds what no bucket takes: NaNs and infinities.
	untracked []repeated
}

func ddSketches(alpha float64) (func() Values, error) {
	buckets, err := mapping.NewLogarithmicMapping(alpha)
	if err != nil {
		return nil, fmt.Errorf("a DDSketch cannot have α = %g: %w", alpha, err)
	}
	return func() Values {
		return &ddSketch{parts: []*ddsketch.DDSketch{ddsketch.NewDDSketchFromStoreProvider(buckets, store.DefaultProvider)}}
	}, nil
}

func (s *ddSketch) Add(points []prom.FPoint) {
	for _, p := range points {
		if s.parts[0].Add(p.F) != nil {
			s.untracked = append(s.untracked, repeated{p.F, 1})
		}
	}
}

func (s *ddSketch) Merge(later Values) {
	l := later.(*ddSketch)
	s.untracked = append(s.untracked, l.untracked...)
	for _, part := range l.parts {
		// MergeWith fails only on other buckets, and then changes nothing.
		if !slices.ContainsFunc(s.parts, func(own *ddsketch.DDSketch) bool { return own.MergeWith(part) == nil }) {
			s.parts = append(s.parts, part.Copy())
		}
	}
}

func (s *ddSketch) Result(f *promql.Finalize, _ int64) (float64, bool) {
	items := slices.Clone(s.untracked)
	for _, part := range s.parts {
		part.ForEach(func(value, count float64) (stop bool) {
			items = append(items, repeated{value, count})
			return false
		})
	}
	return quantileOfRepeated(f.Parameter, items), true
}

// repeated is a value that stands for count values.
type repeated struct{ value, count float64 }

func quantileOfRepeated(phi float64, items []repeated) float64 {
	slices.SortFunc(items, func(a, b repeated) int { return cmp.Compare(a.value, b.value) })
	n := 0.0
	for _, item := range items {
		n += item.count
	}
	return interpolate(phi, n, func(rank float64) float64 {
		i := 0
		for ; rank >= items[i].count; i++ {
			rank -= items[i].count
		}
		return items[i].value
	})
}
