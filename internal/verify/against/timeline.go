package against

import (
	"slices"
	"time"
)

// start is when results begin to be watched: shortly before a midnight, where
// windows of every usual width end.
var start = time.Date(2024, time.December, 31, 23, 30, 0, 0, time.UTC)

// timeline says when rules run.
type timeline struct {
	// watched is how long results are compared for.
	watched time.Duration
	// thin is set if rules may skip evaluations in the depth of their history.
	// Two rules that give the same result still record the same series then.
	thin bool
}

// stretch is evaluations in a row.
type stretch struct {
	first time.Time
	every time.Duration
	steps int
}

func (s stretch) time(step int) time.Time { return s.first.Add(time.Duration(step) * s.every) }

func (s stretch) times() []time.Time {
	times := make([]time.Time, s.steps)
	for i := range times {
		times[i] = s.time(i)
	}
	return times
}

// between returns the multiples of every from the last one at or before from, until to.
func between(from, to time.Time, every time.Duration) stretch {
	first := from.Truncate(every)
	return stretch{first: first, every: every, steps: int(to.Sub(first)/every) + 1}
}

const (
	// A thin history is whole for denseHistory. Before that it has short stretches,
	// each deepening times as far back as the next.
	denseHistory = 30 * time.Minute
	deepening    = 1.25
)

// stretches returns, in order of time, when a rule runs whose series are read that
// long before the watched period.
func (t timeline) stretches(every, history time.Duration) []stretch {
	end := start.Add(t.watched)
	if !t.thin || history <= denseHistory {
		return []stretch{between(start.Add(-history), end, every)}
	}
	all := []stretch{between(start.Add(-denseHistory), end, every)}
	for back := float64(denseHistory) * deepening; back < float64(history)*deepening && back < float64(maxHistory); back *= deepening {
		// Of two evaluations, the second sees the first of another group.
		at := start.Add(-time.Duration(back))
		if s := between(at.Add(-every), at, every); s.time(s.steps - 1).Before(all[len(all)-1].first) {
			all = append(all, s)
		}
	}
	slices.Reverse(all)
	return all
}

// maxHistory keeps times within what a duration can hold.
const maxHistory = 50 * 365 * 24 * time.Hour
