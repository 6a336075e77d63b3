package candidates

import (
	"github.com/planselect/planselect/internal/solve/dominance"
	"github.com/planselect/planselect/memo"
)

// Dominated reports, for each candidate, whether another one can take its
// place in every plan at no more cost. Some optimal plan uses none of them.
func Dominated(m *memo.Memo) []bool { return dominance.Survey(m).Dominated() }
