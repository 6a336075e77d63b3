package main

import (
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// drawGrowth draws time against queries. A run without a proof is a cross at the
// time that it was given.
func drawGrowth(path string, rows []*row) error {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = "coupled queries", "seconds to a proved optimum"
	p.Add(plotter.NewGrid())
	var unproved plotter.XYs
	for i, f := range families {
		for dashes, model := range []string{"tuned", "plain"} {
			var points plotter.XYs
			for _, r := range rows {
				o := []outcome{r.tuned, r.plain}[dashes]
				if r.name != f.name || o.Status == "" {
					continue
				}
				point := plotter.XY{X: float64(len(o.Queries)), Y: o.elapsed.Seconds()}
				points = append(points, point)
				if !o.proved() {
					unproved = append(unproved, point)
				}
			}
			line, err := plotter.NewLine(points)
			if err != nil {
				return err
			}
			line.Color, line.Dashes, line.Width = plotutil.DarkColors[2*i], plotutil.Dashes(dashes), 1.5
			p.Add(line)
			p.Legend.Add(f.name+", "+model, line)
		}
	}
	crosses, err := plotter.NewScatter(unproved)
	if err != nil {
		return err
	}
	crosses.Shape, crosses.Radius = draw.CrossGlyph{}, 4
	p.Add(crosses)
	p.Legend.Add("stopped without a proof", crosses)
	logarithmic(&p.X, 16, 64, 256, 1024, 4096)
	logarithmic(&p.Y, 0.01, 0.1, 1, 10)
	return p.Save(7*vg.Inch, 4*vg.Inch, path)
}

// curve is the times in which one program proved problems.
type curve struct {
	name  string
	runs  int
	times []float64
}

func (c *curve) add(o outcome) {
	if o.Status != "" {
		c.runs++
	}
	if o.proved() {
		c.times = append(c.times, o.elapsed.Seconds())
	}
}

// drawProved draws how many of the problems each program proves within a time.
func drawProved(path string, problems int, limit time.Duration, curves ...curve) error {
	const shortest = 0.01
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = "seconds", "problems proved"
	p.Legend.Top, p.Legend.Left = true, true
	p.Add(plotter.NewGrid())
	for i, c := range curves {
		if c.runs == 0 {
			continue
		}
		points := plotter.XYs{{X: shortest}}
		for before, seconds := range slices.Sorted(slices.Values(c.times)) {
			points = append(points, plotter.XY{X: max(seconds, shortest), Y: float64(before + 1)})
		}
		last := points[len(points)-1]
		line, err := plotter.NewLine(append(points, plotter.XY{X: max(last.X, limit.Seconds()), Y: last.Y}))
		if err != nil {
			return err
		}
		line.StepStyle, line.Color, line.Dashes, line.Width = plotter.PostStep, plotutil.DarkColors[i], plotutil.Dashes(i), 1.5
		p.Add(line)
		p.Legend.Add(c.name, line)
	}
	logarithmic(&p.X, shortest, 0.1, 1, 10, 60)
	p.Y.Min, p.Y.Max = 0, float64(problems)
	return p.Save(7*vg.Inch, 4*vg.Inch, path)
}

func logarithmic(axis *plot.Axis, values ...float64) {
	var ticks plot.ConstantTicks
	for _, v := range values {
		ticks = append(ticks, plot.Tick{Value: v, Label: humanize.Commaf(v)})
	}
	axis.Scale, axis.Tick.Marker = plot.LogScale{}, ticks
	axis.Min, axis.Max = min(axis.Min, values[0]), 1.1*axis.Max
}
