package frontierio

import (
	"errors"
	"image/color"
	"io"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/selection"
)

var (
	costColour  = color.RGBA{0x25, 0x63, 0xc9, 0xff}
	boundColour = color.RGBA{0xc9, 0x63, 0x25, 0xff}
)

// WriteSVG plots cost against budget. The line runs in steps, since a plan also
// serves every larger budget. A point that is not proved has its bound under it.
func (f *Frontier) WriteSVG(w io.Writer) error {
	costs, bounds := f.series()
	if len(costs) == 0 {
		return errors.New("no budget has a plan to plot")
	}
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = "budget", "cost per second"
	p.X.Tick.Marker, p.Y.Tick.Marker = ticksIn(human.Bytes), ticksIn(human.Cost)
	p.Legend.Top = true
	line, dots, err := plotter.NewLinePoints(costs)
	if err != nil {
		return err
	}
	line.StepStyle, line.Color = plotter.PostStep, costColour
	dots.Shape, dots.Color = draw.CircleGlyph{}, costColour
	p.Add(plotter.NewGrid(), line, dots)
	if len(bounds) > 0 {
		marks, err := plotter.NewScatter(bounds)
		if err != nil {
			return err
		}
		marks.Shape, marks.Color = draw.PlusGlyph{}, boundColour
		p.Add(marks)
		p.Legend.Add("best plan", line, dots)
		p.Legend.Add("bound, where not proved", marks)
	}
	p.X.Min, p.Y.Min = 0, 0

	canvas := vgsvg.New(18*vg.Centimeter, 11*vg.Centimeter)
	const margin = 4 * vg.Millimeter
	p.Draw(draw.Crop(draw.New(canvas), margin, -margin, margin, -margin))
	_, err = canvas.WriteTo(w)
	return err
}

// series places a plan that had no budget at the bytes that it holds.
func (f *Frontier) series() (costs, bounds plotter.XYs) {
	x := 0.0
	for _, p := range f.Points {
		if !p.Cost.Known() {
			continue
		}
		if x = max(x, float64(p.HeldBytes)); p.Budget.Known() {
			x = float64(p.Budget)
		}
		costs = append(costs, plotter.XY{X: x, Y: float64(p.Cost)})
		if p.Status == selection.Feasible.String() {
			bounds = append(bounds, plotter.XY{X: x, Y: float64(p.Bound)})
		}
	}
	return costs, bounds
}

func ticksIn(words func(float64) string) plot.Ticker {
	return plot.TickerFunc(func(least, most float64) []plot.Tick {
		ticks := plot.DefaultTicks{}.Ticks(least, most)
		const roomForLabels = 8
		for i, tick := range ticks {
			if !tick.IsMinor() || len(ticks) <= roomForLabels {
				ticks[i].Label = words(tick.Value)
			}
		}
		return ticks
	})
}
