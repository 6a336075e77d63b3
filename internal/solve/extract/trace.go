package extract

import (
	"context"
	"log/slog"
	"time"
)

func (p *part) trace(message string, attrs ...slog.Attr) {
	if p.name != "" {
		attrs = append([]slog.Attr{slog.String("part", p.name)}, attrs...)
	}
	p.log.LogAttrs(context.Background(), p.level, message, attrs...)
}

func (p *part) traceStage(name string) {
	p.trace(name, slog.Float64("cost", p.cost), slog.Float64("bound", p.bound),
		slog.Duration("elapsed", time.Since(p.began)))
}

func (p *part) traceReduction(r *reducer, pieces int) {
	for pass := Pass(1); pass < AllPasses; pass <<= 1 {
		if effects := r.effects[pass]; effects > 0 {
			p.trace(pass.String(), slog.Int(passes[pass].effect, effects))
		}
	}
	p.trace("reduced", slog.Int("classes", r.classes()), slog.Int("nodes", len(r.nodes)), slog.Int("parts", pieces))
}
