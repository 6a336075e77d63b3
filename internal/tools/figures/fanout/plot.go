package main

import (
	"bytes"
	"math"
	"os"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// drawPlot draws two panels, each with a curve for each strategy.
func drawPlot(path string, inBlocks, inBytes []plotter.XYs) error {
	canvas := vgsvg.New(10*vg.Inch, 3.6*vg.Inch)
	panels := [][]*plot.Plot{{panel("Imbalance in blocks", inBlocks), panel("Imbalance in bytes, as median blocks", inBytes)}}
	for i, area := range plot.Align(panels, draw.Tiles{Rows: 1, Cols: 2}, draw.New(canvas))[0] {
		panels[0][i].Draw(area)
	}
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	return os.WriteFile(path, svg.Bytes(), 0o644)
}

func panel(title string, curves []plotter.XYs) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, "blocks, n", "worst up to n"
	p.Legend.Top, p.Legend.Left = true, true
	p.Add(plotter.NewGrid())
	for i, curve := range curves {
		line, err := plotter.NewLine(worstSoFar(curve))
		check(err)
		line.StepStyle, line.Color, line.Dashes, line.Width = plotter.PostStep, plotutil.DarkColors[i], plotutil.Dashes(i), 1.5
		p.Add(line)
		p.Legend.Add(strategies[i].String(), line)
	}
	var ticks plot.ConstantTicks
	for v := 1.0; v < maxBlocks; v *= 10 {
		ticks = append(ticks, plot.Tick{Value: v, Label: humanize.Commaf(v)})
	}
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Scale, axis.Tick.Marker, axis.Min, axis.Max = plot.LogScale{}, ticks, 0.8, 1.2*maxBlocks
	}
	return p
}

// worstSoFar returns the corners of a curve's running maximum, from where it
// reaches 1, as a logarithmic axis has no zero.
func worstSoFar(curve plotter.XYs) (corners plotter.XYs) {
	worst := math.Nextafter(1, 0)
	for _, point := range curve {
		if point.Y > worst {
			worst, corners = point.Y, append(corners, point)
		}
	}
	return append(corners, plotter.XY{X: maxBlocks, Y: worst})
}
