package against

import (
	"fmt"
	"math"
	"time"

	"github.com/prometheus/common/model"
)

// departure is how far a result with a labelled effect was from the old one.
type departure struct {
	// share is the largest error as a share of the series' greatest old value. The
	// result was then now in place of was, after that much of the incident.
	share, was, now float64
	after           time.Duration
	// late is set if an incident set the alert off, to the most by which it fired later.
	late *time.Duration
}

// measure notes the largest error. Relative to the value of the moment, that would
// be nearly 100% whenever an incident starts from nothing.
func (d *departure) measure(both outcomes, incident time.Time) {
	for _, name := range both.names() {
		peak := both.old.peak(name)
		for step := range both.steps {
			was, now := both.old.at(name, step), both.new.at(name, step)
			share := math.Abs(now.value-was.value) / peak
			if was.present && now.present && share > max(d.share, rounding.relative) && !math.IsInf(share, 0) {
				d.share, d.was, d.now, d.after = share, was.value, now.value, both.time(step).Sub(incident)
			}
		}
	}
}

// timeAlert notes how much later an alert fires, if the incident sets it off. It
// returns a mismatch if the alert fired for longer than its delay, and now never does.
func (d *departure) timeAlert(p pair, both outcomes, incident time.Time) string {
	was, wasFor := both.old.firstFiring(p.old.settings.hold, both.every)
	now, nowFor := both.new.firstFiring(p.new.settings.hold, both.every)
	fired := time.Duration(wasFor) * both.every
	switch {
	case nowFor == 0 && fired > p.allowed.Late+2*both.every:
		return fmt.Sprintf("it never fires, and fired for %v", model.Duration(fired))
	case nowFor > 0 && wasFor > 0 && both.time(was).After(incident):
		if late := time.Duration(now-was) * both.every; d.late == nil || late > *d.late {
			d.late = &late
		}
	}
	return ""
}
