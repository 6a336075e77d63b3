package recording

import (
	"cmp"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/recording/term"
)

// kind is a way of reading a producer.
type kind uint8

const (
	// exact reads see what their own group recorded in this evaluation.
	exact kind = iota
	// acrossGroups reads see what a faster group last recorded, and slowed reads
	// what a slower companion did.
	acrossGroups
	slowed
	// staged reads estimate a long window from a recorded history.
	staged
	// charted reads are a panel's, and see what any group recorded at each point.
	charted
)

// read is one way to answer a site from recorded series.
type read struct {
	term.Replacement
	site  *site
	kind  kind
	label effect.Label
	from  *producer
	// stage is set for a staged read, and clock if that needs one.
	stage *stage
	clock *producer
	// subtotals is set if a sum is added up from finer sums.
	subtotals bool

	// rows is what the selected series were computed by, and points how many
	// samples of each are read.
	rows   *normal.Expr
	points float64
	// multiple is how many evaluations of the producer read as many samples as one
	// of the site does. It is 0 if the two select different series.
	multiple float64

	objections []objection
}

func (x *read) producers() []*producer {
	if x.clock == nil {
		return []*producer{x.from}
	}
	return []*producer{x.from, x.clock}
}

func (x *read) clockPoints() float64 {
	if x.clock == nil {
		return 0
	}
	return x.points
}

// samplesOf returns what a read takes per second.
func (r *round) samplesOf(x *read) float64 {
	return (r.estimate.Of(x.rows).Series*x.points + x.clockPoints()) * x.site.in.rate
}

// gainOf returns what a read saves its reader per second.
func (r *round) gainOf(x *read) float64 {
	return r.estimate.Samples(x.site.Normal)*x.site.in.rate - r.samplesOf(x)
}

// thisEvaluation is the range in which only the sample of the current evaluation
// lies, as all rules of a group are evaluated at one timestamp. A plain selector
// would also find older samples, after a restart or a failed evaluation.
const thisEvaluation = time.Millisecond

// regroupers holds, for an aggregation, the one that combines its results.
var regroupers = map[string]string{"sum": "sum", "count": "sum", "min": "min", "max": "max", "group": "group"}

func (r *round) findReads(x *expression) {
	for _, s := range x.sites {
		var found []*read
		if !s.inexact {
			for _, p := range r.producersFor(s, r.keys) {
				found = append(found, r.share(s, p))
			}
		}
		s.reads = r.admit(s, append(found, r.slow(s)))
	}
	for _, st := range x.stages {
		st.reads = r.admit(st.site, r.stagedReads(st))
	}
}

// admit drops the reads that are nil, and locates and checks the others.
func (r *round) admit(s *site, reads []*read) []*read {
	reads = slices.DeleteFunc(reads, func(x *read) bool { return x == nil })
	if len(reads) == 0 {
		return nil
	}
	span, ok := s.in.source.Find(s.Term)
	if !ok {
		return nil
	}
	for _, x := range reads {
		x.Span = span
		x.objections = r.objectionsTo(x)
	}
	r.reads = append(r.reads, reads...)
	return reads
}

// producersFor returns the producers of a site's family that run in time for it.
func (r *round) producersFor(s *site, keys func(*site, normal.ID) []key) []*producer {
	var listed, usable []*producer
	for _, k := range keys(s, s.Normal.ID) {
		listed = append(listed, r.equal[k]...)
		k.term = s.view.Family
		listed = append(listed, r.related[k]...)
	}
	seen := map[*producer]bool{}
	for _, p := range listed {
		if !seen[p] && r.precedes(p, s.in) {
			seen[p] = true
			usable = append(usable, p)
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
	// Reading only from a faster or an earlier group makes no cycle. One missed
	// evaluation must not leave the reader with nothing.
	from, to := r.groups[p.at.group], r.groups[x.at.group]
	return cmp.Or(cmp.Compare(from.every, to.every), cmp.Compare(p.at.group, x.at.group)) < 0 && 2*from.every <= normal.Lookback
}

// selecting returns a read whose text selects those series of a producer that a
// site of its family needs. It returns nil if they cannot be told apart.
func selecting(s *site, p *producer) *read {
	filter, ok := s.view.Filter(p.view.Matchers)
	if !ok || !p.view.By.Holds(s.view.By.Union(filter.Labels())) {
		return nil
	}
	x := &read{site: s, from: p, rows: p.root.Normal, points: 1, multiple: 1}
	x.Text = term.Select(p.name, slices.Concat(p.static, filter))
	if len(filter) > 0 {
		x.rows, x.multiple = p.view.With(p.view.By, s.view.Matchers), 0
	}
	return x
}

// share returns how a site follows from a producer of its family, or nil.
func (r *round) share(s *site, p *producer) *read {
	x := selecting(s, p)
	finer := !p.view.By.Equal(s.view.By)
	if x == nil || finer && regroupers[s.view.Op] == "" {
		return nil
	}
	if p.at.group == s.in.at.group {
		x.Text = "last_over_time(" + x.Text + rangeOf(thisEvaluation) + ")"
	} else {
		x.kind, x.label = acrossGroups, effect.Label{Kind: effect.Delayed, Late: r.groups[p.at.group].every}
	}
	x.subtotals = finer && s.view.Op == "sum"
	x.Text = regrouped(s, p, x.Text)
	return x
}

// regrouped aggregates the series of a producer to a site's labels, if they can
// have others: of a finer grouping, or set by the rule. Where the site's are all
// known it always does so, which also takes off the recorded name and every label
// that the ruler added.
func regrouped(s *site, p *producer, series string) string {
	if !s.Closed() && len(p.static) == 0 && s.Labels.Holds(p.root.Labels) {
		return series
	}
	return term.Aggregate(cmp.Or(regroupers[s.view.Op], "sum"), s.Labels, series)
}

func rangeOf(d time.Duration) string { return "[" + normal.Duration(d) + "]" }
