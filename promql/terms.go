package promql

import (
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"github.com/planselect/planselect/internal/prom/normal"
)

// Selector is a set of matchers that a series must all satisfy. A metric's name
// is a matcher on __name__.
type Selector []*labels.Matcher

// String returns the selector as PromQL, as in `m{job="api"}`.
func (s Selector) String() string { return normal.Selector(s).String() }

// Grouping is a set of labels, as PromQL's by and without clauses give it.
type Grouping struct {
	// Labels is sorted.
	Labels []string
	// Without makes the set every label but Labels.
	Without bool
}

// String returns "by (a, b)" or "without (a, b)".
func (g Grouping) String() string { return normal.Grouping(g).String() }

func (g Grouping) clause() string { return normal.Grouping(g).Clause() }

// Lookback is how far back an instant selector looks for a sample.
const Lookback = normal.Lookback

// Window is the times (end − Range, end], where end is the anchor less Offset.
type Window struct {
	// Range is 0 for an instant selector.
	Range  time.Duration
	Offset time.Duration
	Anchor Anchor
	// Timestamp is the anchor in Unix milliseconds, for [AtTimestamp].
	Timestamp int64
}

// Anchor is the time from which a window is measured.
type Anchor uint8

// The anchors. All but the first are PromQL's @ modifier.
const (
	AtEvaluation = Anchor(normal.AtEvaluation)
	AtTimestamp  = Anchor(normal.AtTimestamp)
	AtStart      = Anchor(normal.AtStart)
	AtEnd        = Anchor(normal.AtEnd)
)

// String returns the window as it follows a selector, as in "[5m] offset 1h".
func (w Window) String() string { return w.normal().String() }

func (w Window) normal() normal.Window {
	return normal.Window{Range: w.Range, Offset: w.Offset, Anchor: normal.Anchor(w.Anchor), Timestamp: w.Timestamp}
}

func windowOf(e *normal.Expr) Window {
	w := e.Window
	return Window{Range: w.Range, Offset: w.Offset, Anchor: Anchor(w.Anchor), Timestamp: w.Timestamp}
}
