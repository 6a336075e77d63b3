package recording

import (
	"strings"

	"github.com/planselect/planselect/internal/recording/term"
)

// survey is how the book's values are used, followed through recorded names.
type survey struct {
	// brittleTerms and brittle hold the terms and the metrics that stand in a
	// brittle place anywhere. histograms holds the metrics read as native ones.
	brittleTerms, brittle, histograms map[string]bool
}

func newSurvey(b *book) *survey {
	s := &survey{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for name, metric := range b.workload.Metrics {
		s.histograms[name] = metric.NativeHistograms
	}
	var pending []*rule
	for _, g := range b.groups {
		pending = append(pending, g.rules...)
	}
	mark := func(set map[string]bool, metric string) {
		if metric != "" && !set[metric] {
			set[metric] = true
			for _, r := range b.estimate.recorders[metric] {
				pending = append(pending, r.rule)
			}
		}
	}
	for i := 0; i < len(pending); i++ {
		r := pending[i]
		if r.term == nil {
			continue
		}
		r.term.Walk(term.Place{Brittle: s.brittle[r.record], Histograms: s.histograms[r.record]}, func(t *term.Term, p term.Place) {
			if p.Brittle {
				s.brittleTerms[t.Text] = true
				mark(s.brittle, t.Metric())
			}
			if p.Histograms && !strings.Contains(t.Metric(), "_bucket") {
				mark(s.histograms, t.Metric())
			}
		})
	}
	return s
}

// readsHistograms reports whether a term may add up native histograms. A group
// that mixes them with floats vanishes, and a part of it need not.
func (s *survey) readsHistograms(t *term.Term) bool {
	for part := range t.All() {
		if s.histograms[part.Metric()] {
			return true
		}
	}
	return false
}

// allowsSubtotals reports whether a sum may be added up from finer sums, which
// rounds differently.
func (s *survey) allowsSubtotals(sum *term.Term) bool {
	return !s.brittleTerms[sum.Text] && !s.readsHistograms(sum)
}
