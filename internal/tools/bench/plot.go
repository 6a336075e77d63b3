package main

import (
	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// drawPlot draws time against queries. A run without a proof is a cross at the
// time that it was given.
func drawPlot(path string, rows []*row) error {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = "coupled queries", "seconds to a proved optimum"
	p.Add(plotter.NewGrid())
	var unproved plotter.XYs
	for i, f := range families {
		for dashes, model := range []string{"tuned", "plain"} {
			var points plotter.XYs
			for _, r := range rows {
				o := []outcome{r.tuned, r.plain}[dashes]
				if r.family != f.name || o.Status == "" {
					continue
				}
				point := plotter.XY{X: float64(len(o.Queries)), Y: o.elapsed.Seconds()}
				if points = append(points, point); !o.proved() {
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

func logarithmic(axis *plot.Axis, values ...float64) {
	var ticks plot.ConstantTicks
	for _, v := range values {
		ticks = append(ticks, plot.Tick{Value: v, Label: humanize.Commaf(v)})
	}
	axis.Scale, axis.Tick.Marker = plot.LogScale{}, ticks
	axis.Min, axis.Max = min(axis.Min, values[0]), 1.1*axis.Max
}
