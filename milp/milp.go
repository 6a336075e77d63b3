package milp

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/planselect/planselect/internal/solve/model"
	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/memo"
)

// Model is the program for one memo.
type Model struct {
	graph   *rungraph.Graph
	program *model.Model
}

// UnanswerableError reports a query for which the memo holds no plan at all,
// whatever its requirements.
type UnanswerableError struct {
	Query   memo.QueryID
	message string
}

func (e *UnanswerableError) Error() string { return e.message }

// Build returns the model of a memo, or an [*UnanswerableError] if there is none.
func Build(ctx context.Context, m *memo.Memo, f Formulation) (*Model, error) {
	if m == nil {
		return nil, errors.New("no memo")
	}
	off, write := reduce.Off(nil), model.Tuned
	switch f {
	case Tuned:
	case Plain:
		off, write = reduce.Reductions(), model.Plain
	default:
		return nil, fmt.Errorf("no such formulation: %d", f)
	}
	for _, id := range m.Pinned() {
		if m.Candidate(id).Placement.Materialization != memo.Kept {
			return nil, fmt.Errorf("candidate %q is pinned and not kept, which the search can meet but no model states", m.Key(id))
		}
	}
	g, err := rungraph.Build(ctx, m, off.BuildOptions())
	if stuck, ok := errors.AsType[*rungraph.UnanswerableError](err); ok {
		return nil, &UnanswerableError{Query: stuck.Query, message: stuck.Error()}
	}
	if err != nil {
		return nil, err
	}
	// If the reductions show that there is no plan, the unreduced rows say so too.
	if reduced := reduce.Graph(ctx, g, off, slog.New(slog.DiscardHandler)); reduced != nil {
		g = reduced
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return &Model{graph: g, program: write(g)}, nil
}
