package rungraph

import (
	"fmt"
	"slices"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/memo"
)

// UnanswerableError reports a query for which the memo holds no plan at all.
type UnanswerableError struct {
	Query       memo.QueryID
	name, cause string
}

// Unanswerable returns the error for a query of m.
func Unanswerable(m *memo.Memo, id memo.QueryID) *UnanswerableError {
	q, answers := m.Query(id), candidates.Answers(m, id)
	delivers := func(c memo.CandidateID) bool { return m.Candidate(c).Properties.Satisfies(q.Require) }
	allowed := func(c memo.CandidateID) bool { return delivers(c) && !m.Candidate(c).Readers.AdmitsNone() }
	aligned := func(c memo.CandidateID) bool { return q.Schedule.Aligned(m.Candidate(c).Alignment) }
	cause := fmt.Sprintf("no suitable candidate of group %q ", m.Group(q.Root).Name)
	switch {
	case !slices.ContainsFunc(m.Members(q.Root), delivers):
		cause += fmt.Sprintf("delivers {%v}", q.Require)
	case !slices.ContainsFunc(m.Members(q.Root), allowed):
		cause += "admits a reader"
	case len(answers) == 0:
		cause += "runs at query time"
	case !slices.ContainsFunc(answers, aligned):
		cause += "is aligned with its schedule"
	default:
		cause = "every way to compute it needs an input that nothing can supply"
	}
	return &UnanswerableError{Query: id, name: q.Name, cause: cause}
}

func (e *UnanswerableError) Error() string {
	return fmt.Sprintf("query %q has no plan: %s", e.name, e.cause)
}
