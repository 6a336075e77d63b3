package promql

import (
	"cmp"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// ladder holds the wide levels. It is fixed, so that the readers of different
// ranges share chains.
var ladder = []time.Duration{time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 12 * time.Hour, 72 * time.Hour}

// wideWidths returns the two rungs at which a state is quickest to stitch.
// Wider windows are fewer to merge, but leave longer ends. The choice depends on
// no other query and no accuracy target.
func (p *planner) wideWidths(s *state) []time.Duration {
	const offered, minWindows, minSamples = 2, 3, 4
	span, data := s.input.window().Range, p.shape(s.input)
	rungs := slices.DeleteFunc(slices.Clone(ladder), func(w time.Duration) bool {
		return w*minWindows > span || w <= minSamples*data.interval
	})
	stitching := func(w time.Duration) float64 {
		samples := data.samplesIn(w)
		c := s.family.cost(Size{K: 200, Alpha: 0.01}, samples)
		middle := float64(span) / float64(w) * (c.merge + c.bytes*(c.mergeByte+opcost.ScanByte))
		return middle + c.build + samples*(opcost.ScanSample+opcost.SampleBytes*opcost.ScanByte)
	}
	slices.SortStableFunc(rungs, func(a, b time.Duration) int { return cmp.Compare(stitching(a), stitching(b)) })
	return rungs[:min(offered, len(rungs))]
}

// addStitch lets a state be merged from wide windows and two ends. Wherever the
// range falls, the ends together are about one wide window long.
func (p *planner) addStitch(s *state, from *chains, size sizing, c cut) {
	op := Stitch{Family: s.family, Size: size.Size, Window: s.input.window(), Wide: c.wide, Narrow: c.narrow, Matchers: from.filter(s)}
	middle, w := p.readChain(s, from, size, c.wide, op.Window.Range)
	var ends memo.Input
	if c.narrow > 0 {
		var merging work
		ends, merging = p.readChain(s, from, size, c.narrow, c.wide)
		w.operations += merging.operations
	} else {
		scan := p.ends(s, c.wide)
		ends.Group = scan.id
		w.operations += s.rows * s.family.cost(size.Size, p.shape(scan).samples).build
	}
	// A plain merge can read the chain of the ends too. The solver's bound is
	// much tighter if both read it through their first input.
	p.addFromChains(s, from, size, Payload{op, TwoLevelWindows}, c.narrow, w, ends, middle)
}

// ends returns the scan of what wide windows leave of a state's range.
func (p *planner) ends(s *state, wide time.Duration) *node {
	scan := s.input.scan()
	scan.Ends = wide
	n := p.scanNode(scan, s.frame)
	p.use(n, s.readers.keys[0])
	return n
}
