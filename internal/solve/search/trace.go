package search

import (
	"context"
	"log/slog"
	"time"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

var silent = slog.New(slog.DiscardHandler)

// loggerFor returns the logger for a graph. There can be thousands of small
// ones, which are logged only if the level is Debug.
func (s *solver) loggerFor(g *rungraph.Graph, depth int) *slog.Logger {
	const smallPart, smallEdges = 200, 1000
	level := slog.LevelInfo
	if len(g.Edges) < min(s.edges/smallPart, smallEdges) {
		level = slog.LevelDebug
	}
	if !s.Logger.Enabled(context.Background(), level) {
		return silent
	}
	return s.Logger.With("depth", depth)
}

// trace logs the state of a part after a stage.
func (p *part) trace(stage string, details ...slog.Attr) {
	if p.log == silent {
		return
	}
	state := []slog.Attr{slog.Int("edges", len(p.g.Edges)), slog.Float64("cost", p.best.Cost), slog.Float64("bound", p.best.Bound)}
	state = append(state, details...)
	p.log.LogAttrs(context.Background(), slog.LevelInfo, stage, append(state, slog.Duration("elapsed", time.Since(p.began)))...)
}
