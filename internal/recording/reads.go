package recording

import (
	"slices"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/recording/term"
	"github.com/planselect/planselect/internal/verify/memstore"
)

// Effect says how a change shows in a rule's results.
type Effect uint8

// The effects, mildest first.
const (
	// Same results have the same labels and, up to rounding, the same values.
	Same Effect = iota
	// Delayed results come from another group's last evaluation.
	Delayed
	// Approximate results come from short windows.
	Approximate
)

func (e Effect) String() string { return [...]string{"same", "delayed", "approximate"}[e] }

// MarshalText returns "same", "delayed" or "approximate".
func (e Effect) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// read is one way to answer a site from recorded series.
type read struct {
	term.Replacement
	in   *expression
	from []*producer
	// samples is what one evaluation reads.
	samples float64
	effect  Effect
}

// regroupers holds, for an aggregation, the one that combines its results.
var regroupers = map[parser.ItemType]parser.ItemType{
	parser.SUM: parser.SUM, parser.COUNT: parser.SUM, parser.MIN: parser.MIN, parser.MAX: parser.MAX, parser.GROUP: parser.GROUP,
}

// replaceable reports whether a site may be read whole from a producer.
func (r *round) replaceable(s *site) bool {
	// The producer might be staged, and the other side of a difference not.
	if s.place.Ordered || s.place.Brittle && r.StageFrom > 0 && r.longWindows(s.Term) > 0 {
		return false
	}
	return !s.estimates
}

func (r *round) findReads(x *expression) {
	for _, s := range slices.Concat(x.sites, x.stages) {
		if s.stage == nil && !r.replaceable(s) {
			continue
		}
		for _, p := range r.producersFor(s) {
			if found := r.derive(s, p); found != nil {
				s.reads = append(s.reads, found)
			}
		}
		if len(s.reads) == 0 {
			continue
		}
		replaced := s
		if s.stage != nil {
			replaced = s.stage.site
		}
		span, ok := x.source.Find(replaced.Term)
		for _, found := range s.reads {
			found.Span = span
		}
		if !ok {
			s.reads = nil
		}
	}
}

// producersFor returns the producers of a site's family that run in time for it.
func (r *round) producersFor(s *site) []*producer {
	var listed, usable []*producer
	for _, k := range r.keys(s, s.Text) {
		listed = append(listed, r.equal[k]...)
		k.text = s.view.Family
		listed = append(listed, r.related[k]...)
	}
	seen := map[*producer]bool{}
	for _, p := range listed {
		if !seen[p] && r.precedes(p, s.in) {
			seen[p], usable = true, append(usable, p)
		}
	}
	return usable
}

func (r *round) precedes(p *producer, x *expression) bool {
	switch {
	case p.expression == x, x.proposed && !p.proposed:
		return false
	case p.at.group == x.at.group:
		return p.proposed || p.at.rule < x.at.rule
	}
	// One missed evaluation must not leave the reader with nothing.
	return p.at.group < x.at.group && 2*r.groups[p.at.group].every <= memstore.Lookback
}

// derive returns how a site follows from a producer of its family, or nil.
func (r *round) derive(s *site, p *producer) *read {
	filter, ok := s.view.Filter(p.view.Matchers)
	if !ok || !p.view.By.Holds(s.view.By.Union(term.LabelsOf(filter))) {
		return nil
	}
	found := &read{
		Replacement: term.Replacement{Text: term.Select(p.name, slices.Concat(p.static, filter))},
		in:          s.in, from: []*producer{p}, samples: p.rows.Select(filter).Series,
	}
	if p.at.group != s.in.at.group {
		found.effect = Delayed
	}
	finer := !p.view.By.Equal(s.view.By)
	regrouper, regroups := regroupers[s.view.Op]
	switch {
	case s.stage != nil:
		return r.staged(s, found)
	case found.effect == Delayed && r.survey.brittleTerms[s.Text]:
		// An old value would be set against a fresh one.
		return nil
	case !finer && len(p.static) == 0 && s.place.Name != term.NameShows:
		return found
	case !regroups:
		return nil
	case finer && s.view.Op == parser.SUM && !r.survey.allowsSubtotals(s.Term):
		return nil
	}
	// This also takes off the producer's name and labels.
	found.Text = s.view.By.Aggregate(regrouper, found.Text)
	return found
}
