package dashboard

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/planselect/planselect/internal/input/document"
)

const (
	// defaultPoints stands in for the width of a panel in pixels.
	defaultPoints = 1000
	// mostPoints is about the most that Prometheus returns for one series.
	mostPoints = 11_000
)

// timing is the times of one request, which Grafana's own variables stand for.
type timing struct {
	window
	step, rateInterval time.Duration
}

// stepOptions is all that a step follows from.
type stepOptions struct {
	sampleInterval time.Duration
	// points and minInterval are the panel's. An interval of zero is unset.
	points      int
	minInterval time.Duration
	// The rest is the target's. stepVariable names the variable of Grafana's own
	// that stands in the place of minStep, if any.
	minStep      time.Duration
	stepVariable string
	factor       int
}

// timing follows calculatePrometheusInterval and interpolateVariables in
// Grafana's query.go:
//
//	interval      = max(round(span/points), minInterval or sampleInterval)
//	least         = minStep or interval
//	step          = factor × max(round(span/points) or, below least, least; round(span/11000))
//	rate interval = max(interval + scrape, 4 × scrape), with scrape = minStep or sampleInterval
func (o stepOptions) timing(w window) timing {
	panelInterval := interval(w.span, o.points, cmp.Or(o.minInterval, o.sampleInterval))
	step := cmp.Or(o.minStep, panelInterval)
	if fitted := w.span / time.Duration(o.points); fitted >= step {
		step = round(fitted)
	}
	step = max(step, round(w.span/mostPoints))
	if o.stepVariable == "__rate_interval" {
		step = rateInterval(step, o.sampleInterval)
		return timing{w, step, step}
	}
	step *= min(time.Duration(o.factor), document.MaxDuration/step)
	scrape := cmp.Or(o.minStep, o.sampleInterval)
	if o.stepVariable == "__interval" {
		scrape = step
	}
	return timing{w, step, rateInterval(panelInterval, scrape)}
}

func interval(span time.Duration, points int, least time.Duration) time.Duration {
	return max(round(span/time.Duration(points)), least)
}

func rateInterval(interval, scrape time.Duration) time.Duration {
	return min(max(interval+scrape, 4*scrape), document.MaxDuration)
}

const milli = time.Millisecond

// roundings lists Grafana's round intervals, each for all lengths below a bound.
var roundings = []struct{ below, to time.Duration }{
	{10 * milli, milli}, {15 * milli, 10 * milli}, {35 * milli, 20 * milli}, {75 * milli, 50 * milli},
	{150 * milli, 100 * milli}, {350 * milli, 200 * milli}, {750 * milli, 500 * milli},
	{1500 * milli, time.Second}, {3500 * milli, 2 * time.Second}, {7500 * milli, 5 * time.Second}, {12500 * milli, 10 * time.Second},
	{17500 * milli, 15 * time.Second}, {25 * time.Second, 20 * time.Second}, {45 * time.Second, 30 * time.Second},
	{90 * time.Second, time.Minute}, {210 * time.Second, 2 * time.Minute}, {450 * time.Second, 5 * time.Minute},
	{750 * time.Second, 10 * time.Minute}, {1050 * time.Second, 15 * time.Minute}, {25 * time.Minute, 20 * time.Minute},
	{45 * time.Minute, 30 * time.Minute}, {90 * time.Minute, time.Hour}, {150 * time.Minute, 2 * time.Hour},
	{270 * time.Minute, 3 * time.Hour}, {9 * time.Hour, 6 * time.Hour}, {day, 12 * time.Hour},
	{7 * day, day}, {21 * day, 7 * day}, {42 * day, 30 * day},
}

func round(d time.Duration) time.Duration {
	for _, r := range roundings {
		if d < r.below {
			return r.to
		}
	}
	return year
}

// truncate keeps only the largest unit, as Grafana does when it writes an
// interval: 90s becomes 1m.
func truncate(d time.Duration) time.Duration {
	for _, unit := range []time.Duration{year, day, time.Hour, time.Minute, time.Second} {
		if d >= unit {
			return d.Truncate(unit)
		}
	}
	return d
}

func duration(d time.Duration) string { return model.Duration(d).String() }

// parseInterval reads an interval of Grafana's. Old dashboards write ">1m", and a
// bare number is in seconds.
func parseInterval(text string) (time.Duration, bool) {
	text = strings.TrimLeft(text, "<> ")
	d, ok := document.ParseDuration(text)
	if !ok {
		d, ok = document.ParseDuration(text + "s")
	}
	if months, found := strings.CutSuffix(text, "M"); found {
		count, err := strconv.ParseUint(months, 10, 8)
		d, ok = time.Duration(count)*units["M"], err == nil
	}
	if !ok || d > document.MaxDuration {
		return 0, false
	}
	return (d + milli - 1).Truncate(milli), true
}
