package memo

import (
	"strconv"
	"strings"
	"time"
)

// words is a printed line. Its methods leave out what is zero.
type words []string

func (w *words) String() string { return strings.Join(*w, " ") }

func (w *words) add(word string) {
	if word != "" {
		*w = append(*w, word)
	}
}

func (w *words) number(name string, value float64) {
	if value != 0 {
		w.add(name + "=" + formatFloat(value))
	}
}

func (w *words) duration(name string, d time.Duration) {
	if d != 0 {
		w.add(name + "=" + formatDuration(d))
	}
}

func (w *words) accuracy(a Accuracy) {
	if a.Metric != Exact {
		w.add(a.Metric.String() + "-error=(" + formatFloat(a.Epsilon) + ", " + formatFloat(a.Delta) + ")")
	}
}

func (w *words) edge(p EdgePrice) {
	w.number("cost", p.Cost)
	w.number("cost/byte", p.CostPerByte)
	w.duration("latency", p.Latency)
	w.number("seconds/byte", p.SecondsPerByte)
}

// offer adds a candidate's properties, placement and cost.
func (w *words) offer(c *Candidate) {
	var place words
	if c.Placement.Timing == IngestionTime {
		place.add(IngestionTime.String() + enclose("=", c.Placement.Pipeline, ""))
	}
	if c.Placement.Materialization != Unmaterialized {
		place.add(c.Placement.Materialization.String())
	}
	place.duration("refresh", c.Storage.Refresh)
	w.add(enclose("{", c.Properties.String(), "}"))
	w.add(enclose("[", place.String(), "]"))
	w.add("cost=" + formatFloat(c.Cost))
}

// enclose returns "" for an empty text.
func enclose(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}

// formatFloat rounds, so that a golden file survives a change in the last bits.
func formatFloat(value float64) string { return strconv.FormatFloat(value, 'g', 9, 64) }

// formatDuration writes 5m where Go writes 5m0s.
func formatDuration(d time.Duration) string {
	text := d.String()
	if d >= time.Minute && d%time.Minute == 0 {
		text = strings.TrimSuffix(text, "0s")
	}
	if d >= time.Hour && d%time.Hour == 0 {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}
