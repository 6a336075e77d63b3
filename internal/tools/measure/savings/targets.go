package savings

import (
	"fmt"
	"math"
	"strings"

	"github.com/planselect/planselect/internal/prom/effect"
)

const (
	// maxCountError bounds a reported count's distance from the server's, as a share of that.
	maxCountError = 0.15
	// maxTimeFactor bounds a predicted time's distance from the server's, either way.
	maxTimeFactor = 2
)

// Missed returns a sentence for each promise of docs/savings.md that the figures break.
func (r *Result) Missed() []string {
	var missed []string
	for _, b := range r.baselines {
		if factor := max(b.predicted/b.measured, b.measured/b.predicted); factor > maxTimeFactor {
			missed = append(missed, fmt.Sprintf("%s: the baseline is off by a factor of %.1f", b.name, factor))
		}
	}
	for _, w := range r.rewrites {
		for _, miss := range w.missed() {
			missed = append(missed, w.name+": "+miss)
		}
	}
	return missed
}

func (w rewrite) missed() []string {
	if w.failure != nil {
		return []string{w.failure.Error()}
	}
	var missed []string
	require := func(holds bool, format string, args ...any) {
		if !holds {
			missed = append(missed, fmt.Sprintf(format, args...))
		}
	}
	before, after := totalsOf(w.before), totalsOf(w.after)
	near := func(reported, counted float64) bool { return math.Abs(reported-counted) <= maxCountError*counted }
	require(near(w.reported.Before, before.ruleSamples), "reports %.0f samples a second before, for %.0f", w.reported.Before, before.ruleSamples)
	require(near(w.reported.After, after.ruleSamples), "reports %.0f samples a second after, for %.0f", w.reported.After, after.ruleSamples)
	require(w.unverified == nil, "%v", w.unverified)
	require(w.worstChange() <= 1, "a change reads %s of what it did", percent(w.worstChange()))
	reported, counted := w.newSeries()
	require(counted <= (1+maxCountError)*reported, "reports %.0f new series, for %.0f", reported, counted)
	if w.mostSamples > 0 {
		require(after.ruleSamples <= w.mostSamples*before.ruleSamples, "reads %s of today's samples", percent(after.ruleSamples/before.ruleSamples))
	}
	if w.mostViewTime > 0 {
		share := after.viewMilliseconds / before.viewMilliseconds
		require(share > 0 && share <= w.mostViewTime, "a view takes %s of today's time", percent(share))
		require(w.variableKept, "a panel has lost $job")
	}
	for _, old := range w.before {
		now, kept := named(w.after, old.Name)
		require(kept && now.series == old.series, "%s gives %d series, for %d", old.Name, now.series, old.series)
		if strings.HasSuffix(old.Record, "ratio_rate1h") {
			exact := effect.Of(now.Expr).Kind == effect.Same && now.Schedule.Interval == old.Schedule.Interval
			require(exact, "the paging window %s is no longer exact", old.Name)
		}
	}
	return missed
}
