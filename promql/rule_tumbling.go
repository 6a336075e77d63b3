package promql

import (
	"time"

	"github.com/planselect/planselect/memo"
)

// addMerge lets a state be merged from the windows of one width.
func (p *planner) addMerge(s *state, from *chains, size sizing, width time.Duration) {
	op := Merge{Family: s.family, Size: size.Size, Window: s.input.window(), Width: width, Matchers: from.filter(s)}
	in, w := p.readChain(s, from, size, width, op.Window.Range)
	p.addFromChains(s, from, size, Payload{op, TumblingWindows}, width, w, in)
}

// largestWidth returns the widest windows that make up a scan's range exactly
// at every time it is evaluated. The other widths that do are its divisors.
func largestWidth(scan *node, s memo.Schedule) time.Duration {
	grid := scan.frame.grid
	if grid == 0 {
		grid = gcd(s.Interval, gcd(s.Phase, s.Step))
	}
	return gcd(grid, gcd(scan.window().Range, scan.window().Offset))
}
