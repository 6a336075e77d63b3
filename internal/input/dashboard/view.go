package dashboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/prom/promexpr"
	"github.com/planselect/planselect/promql"
)

// Limits on a view, with its repeats and variables filled in.
const (
	// MaxRequests bounds the requests, and maxSections the panels, rows and tabs.
	MaxRequests = 100_000
	maxSections = 10 * MaxRequests
	// MaxExprBytes bounds the text that goes into all expressions, and
	// maxFillBytes that of one.
	MaxExprBytes = 32 << 20
	maxFillBytes = 1 << 20
)

var errTooLong = errors.New("the expression is too long with its variables filled in")

// View sets the dashboard's Requests, for a data source that scrapes every
// sampleInterval.
func (d *Dashboard) View(ctx context.Context, sampleInterval time.Duration) error {
	v := viewer{Dashboard: d, ctx: ctx, sampleInterval: sampleInterval}
	d.Requests = nil
	return v.visit(&d.root, &scope{span: d.window.span})
}

type viewer struct {
	*Dashboard
	ctx                 context.Context
	sampleInterval      time.Duration
	sections, exprBytes int
	// parsed bounds the expressions that are parsed to have something added.
	parsed promexpr.Budget
}

func (v *viewer) visit(s *section, outer *scope) error {
	if s.isStale {
		stale := *outer
		stale.skip = "a saved copy of a repeated panel"
		outer = &stale
	}
	// A section can repeat by a variable of its own.
	for within := range outer.with(s.variables).repeats(s.repeat) {
		v.sections += 1 + len(s.variables)
		if err := cmp.Or(v.checkLimits(), v.visitPanel(s.panel, within)); err != nil {
			return err
		}
		for _, child := range s.children {
			if err := v.visit(child, within); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *viewer) checkLimits() error {
	switch {
	case len(v.Requests) > MaxRequests:
		return v.At.Errorf("too many targets, with their repeats: the limit for a dashboard is %d", MaxRequests)
	case v.sections > maxSections:
		return v.At.Errorf("too many panels and variables, with their repeats: the limit for a dashboard is %d", maxSections)
	case v.exprBytes > MaxExprBytes:
		return v.At.Errorf("variables expand too far: the limit for a dashboard's expressions is %d MiB", MaxExprBytes>>20)
	}
	return context.Cause(v.ctx)
}

func (v *viewer) visitPanel(p *panel, within *scope) error {
	if p == nil {
		return nil
	}
	for _, t := range p.targets {
		v.send(p, t, within)
		if err := v.checkLimits(); err != nil {
			return err
		}
	}
	return nil
}

// send adds the requests of a target: a range query, an instant query, or both.
func (v *viewer) send(p *panel, t target, within *scope) {
	r := Request{
		Name: t.name, At: t.at, Written: t.expr, Record: t.record, scope: within,
		Skip: cmp.Or(within.skip, t.skip), OtherLanguage: t.source.isForeign() || !t.expr.Exists() && t.source != source{},
	}
	if !v.Alerting {
		r.Name = v.title + "/" + t.name
	}
	if r.Skip == "" {
		if err := v.complete(&r, p, t); err != nil {
			r.Skip = err.Error()
		}
	}
	if r.Skip == "" && t.overRange {
		overRange := r
		overRange.Step, overRange.Span = r.timing.step, r.timing.span
		v.Requests = append(v.Requests, overRange)
	}
	if r.Skip != "" || t.instant {
		v.Requests = append(v.Requests, r)
	}
}

// complete gives a request its times and its expression.
func (v *viewer) complete(r *Request, p *panel, t target) error {
	f := filler{scope: r.scope, room: maxFillBytes}
	defer func() { v.exprBytes += maxFillBytes - max(f.room, 0) }()
	w, shift := v.panelWindow(p, &f)
	options, err := v.stepOptions(p, t, &f)
	if err != nil {
		return err
	}
	r.timing, r.Reach = options.timing(w), min(w.reach+shift, document.MaxDuration)

	f.timing = &r.timing
	r.Expr = f.fill(strings.TrimSpace(t.expr.Text()))
	r.Fills = f.fills
	if err := v.plan(r, t.source, shift, &f); err != nil {
		r.Expr, r.Fills = "", nil
		return err
	}

	r.Assumed = f.assumed
	usesTimes := t.overRange || f.usedTiming
	if usesTimes && p.points == 0 {
		r.assume(AssumedPoints, strconv.Itoa(defaultPoints))
	}
	if usesTimes && w.assumed {
		r.assume(AssumedTimeRange, duration(w.span))
	}
	for _, name := range r.scope.unknownRepeats {
		r.assume(AssumedRepeats, "$"+name)
	}
	return nil
}

// plan sets the expression that is planned for a request, within the filler's room.
func (v *viewer) plan(r *Request, from source, shift time.Duration, f *filler) error {
	var added additions
	added, r.Filtered = r.scope.additions(from)
	added.shift = shift
	f.room -= len(r.scope.global) + len(added.filters) + len(added.groupBy)
	if f.room < 0 {
		return errTooLong
	}
	if added.isNone() {
		r.Planned = r.Expr
		return nil
	}
	if err := v.parsed.Spend(r.Expr); err != nil {
		return err
	}
	r.Planned, f.room = added.apply(r.Expr, f.room)
	if f.room < 0 {
		return errTooLong
	}
	return nil
}

func (r *Request) assume(what promql.Statistic, value string) {
	r.Assumed = append(r.Assumed, promql.Assumption{Statistic: what, Value: value})
}

// panelWindow returns a panel's time range, and how far back it is shifted. Like
// Grafana, it ignores an option that it cannot read.
func (v *viewer) panelWindow(p *panel, f *filler) (window, time.Duration) {
	w := v.window
	// A range of fixed dates holds for every panel.
	if from := f.option(p.timeFrom); from != "" && w.relative {
		if own, ok := parseTimeFrom(from); ok {
			w = own
		} else {
			w.assumed = true
		}
	}
	return w, parseTimeShift(f.option(p.timeShift))
}

func (v *viewer) stepOptions(p *panel, t target, f *filler) (stepOptions, error) {
	o := stepOptions{sampleInterval: v.sampleInterval, points: cmp.Or(p.points, defaultPoints), factor: t.factor}
	var panelErr, targetErr error
	o.minInterval, _, panelErr = parseMinimum(f.option(p.minInterval))
	o.minStep, o.stepVariable, targetErr = parseMinimum(f.option(t.minStep))
	return o, cmp.Or(panelErr, targetErr)
}

// parseMinimum reads a least step, which is a duration or a variable of Grafana's own.
func parseMinimum(text string) (least time.Duration, variable string, err error) {
	if ref, isVariable := parseReference(strings.TrimLeft(text, "<> ")); isVariable || text == "" {
		return 0, ref.name, nil
	}
	least, ok := parseInterval(text)
	if !ok {
		return 0, "", fmt.Errorf("the minimum step %s is no duration", document.Quote(text))
	}
	return least, "", nil
}
