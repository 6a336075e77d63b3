package normal

import (
	"fmt"
	"time"

	"github.com/prometheus/prometheus/promql/parser"
)

// Lookback is how far back an instant selector looks for a sample.
const Lookback = 5 * time.Minute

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
	AtEvaluation Anchor = iota
	AtTimestamp
	AtStart
	AtEnd
)

func anchored(w Window, timestamp *int64, startOrEnd parser.ItemType) Window {
	switch {
	case timestamp != nil:
		w.Anchor, w.Timestamp = AtTimestamp, *timestamp
	case startOrEnd == parser.START:
		w.Anchor = AtStart
	case startOrEnd == parser.END:
		w.Anchor = AtEnd
	}
	return w
}

// String returns the window as it follows a selector, as in "[5m] offset 1h".
func (w Window) String() string {
	if w.Range == 0 {
		return w.Modifiers()
	}
	return "[" + Duration(w.Range) + "]" + w.Modifiers()
}

// Stepped returns the window as it follows a subquery, as in "[1h:1m] offset 1h".
func (w Window) Stepped(step time.Duration) string {
	if step == 0 {
		return "[" + Duration(w.Range) + ":]" + w.Modifiers()
	}
	return "[" + Duration(w.Range) + ":" + Duration(step) + "]" + w.Modifiers()
}

// Modifiers returns the window's @ and offset, each after a space.
func (w Window) Modifiers() string {
	var text string
	switch w.Anchor {
	case AtTimestamp:
		text = fmt.Sprintf(" @ %.3f", float64(w.Timestamp)/1000)
	case AtStart:
		text = " @ start()"
	case AtEnd:
		text = " @ end()"
	case AtEvaluation:
	}
	if w.Offset != 0 {
		text += " offset " + Duration(w.Offset)
	}
	return text
}

// Trails reports whether the window follows the evaluation time and lies in its
// past. No other window can be computed as samples arrive.
func (w Window) Trails() bool { return w.Anchor == AtEvaluation && w.Offset >= 0 }

// Reach returns how long before its anchor the window needs data.
func (w Window) Reach() time.Duration {
	if w.Range == 0 {
		return Lookback + max(w.Offset, 0)
	}
	return w.Range + max(w.Offset, 0)
}
