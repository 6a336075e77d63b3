package summary

import (
	prom "github.com/prometheus/prometheus/promql"

	"github.com/planselect/planselect/promql"
)

// counter holds all that rate, increase and delta need of a range.
type counter struct {
	first, last prom.FPoint
	count       int
	// lost is the sum of the values that precede a reset.
	lost float64
}

func (c *counter) Add(points []prom.FPoint) {
	if len(points) == 0 {
		return
	}
	run := counter{first: points[0], last: points[len(points)-1], count: len(points)}
	for i, p := range points[1:] {
		if p.F < points[i].F {
			run.lost += points[i].F
		}
	}
	c.extend(&run)
}

func (c *counter) Merge(later Values) { c.extend(later.(*counter)) }

func (c *counter) extend(later *counter) {
	switch {
	case later.count == 0:
		return
	case c.count == 0:
		c.first = later.first
	case later.first.F < c.last.F:
		c.lost += c.last.F
	}
	c.last, c.count, c.lost = later.last, c.count+later.count, c.lost+later.lost
}

// Result extrapolates as Prometheus does: to an edge of the range if the
// samples come within 1.1 spacings of it, else by half a spacing, and never to
// before a counter would have been zero.
func (c *counter) Result(f *promql.Finalize, end int64) (float64, bool) {
	if c.count < 2 {
		return 0, false
	}
	covered := float64(c.last.T-c.first.T) / 1000
	spacing := covered / float64(c.count-1)
	margin := func(milliseconds int64) float64 {
		if gap := float64(milliseconds) / 1000; gap < spacing*1.1 {
			return gap
		}
		return spacing / 2
	}
	before, after := margin(c.first.T-(end-f.Window.Range.Milliseconds())), margin(end-c.last.T)
	change := c.last.F - c.first.F
	if f.Function != "delta" {
		change += c.lost
		if toZero := covered * (c.first.F / change); change > 0 && c.first.F >= 0 && toZero < before {
			before = toZero
		}
	}
	factor := (covered + before + after) / covered
	if f.Function == "rate" {
		factor /= f.Window.Range.Seconds()
	}
	return change * factor, true
}
