package recording

import (
	"github.com/planselect/planselect/internal/recording/term"
)

// survey holds what is done with each recorded name, by the queries that read it
// and by all that read those in turn.
type survey struct {
	uses map[string]term.Use
	// always is what a query that cannot be read may do with any name.
	always term.Use
}

func newSurvey(b *book) *survey {
	s := &survey{uses: map[string]term.Use{}}
	if b.outside.unreadable {
		s.always = term.AnyUse
	}
	var pending []*rule
	for _, t := range b.outsideTerms() {
		pending = append(pending, &rule{term: t})
	}
	for _, r := range b.rules() {
		pending = append(pending, r.rule)
	}
	// A rule is looked at again whenever its name gains a use.
	for i := 0; i < len(pending); i++ {
		if pending[i].term == nil {
			continue
		}
		pending[i].term.Walk(s.top(pending[i]), func(t *term.Term, p term.Place) {
			for _, name := range b.namesIn(t) {
				if s.uses[name]|p.Use == s.uses[name] {
					continue
				}
				s.uses[name] |= p.Use
				for _, r := range b.recorders[name] {
					pending = append(pending, r.rule)
				}
			}
		})
	}
	return s
}

// top returns the place of a rule's whole expression.
func (s *survey) top(r *rule) term.Place {
	if r.record == "" {
		return term.Place{Condition: true}
	}
	return term.Place{Use: s.uses[r.record] | s.always, Blind: true}
}

// namesIn returns the recorded names that a term selects, if it is a selector.
func (b *book) namesIn(t *term.Term) []string {
	if name := t.Metric(); name != "" && len(b.recorders[name]) > 0 {
		return []string{name}
	}
	if !t.IsSelector() || t.Metric() != "" {
		return nil
	}
	var names []string
	for name := range b.recorders {
		if term.MaySelect(t.Normal.Selector, name) {
			names = append(names, name)
		}
	}
	return names
}
