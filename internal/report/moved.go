package report

import (
	"github.com/planselect/planselect/internal/report/dag"
	"github.com/planselect/planselect/memo"
)

// Run is [dag.Run].
type Run = dag.Run

// SharedRole is [dag.SharedRole].
const SharedRole = dag.SharedRole

// Label is [dag.Label].
func Label(c *memo.Candidate) string { return dag.Label(c) }
