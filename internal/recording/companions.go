package recording

import (
	"strings"
	"time"

	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/recording/term"
)

// A companion is an added group that stands beside a host, and records for it at
// an interval of its own.
const companionPrefix = "planselect-"

// slowInterval is the interval of slowed windows. It leaves room for one missed
// evaluation within the lookback.
const slowInterval = 2 * time.Minute

// companionKey identifies a group, so that a later run finds a companion again.
type companionKey struct {
	file            *rulefile.File
	namespace, name string
}

func (g *group) isCompanion() bool { return strings.HasPrefix(g.name, companionPrefix) }

// companion returns the index of a host's companion, which it proposes if need be.
func (r *round) companion(host *group, every time.Duration) int {
	k := companionKey{host.file, host.source.Namespace, companionPrefix + normal.Duration(every) + "-" + host.name}
	if _, exists := r.companions[k]; !exists {
		r.companions[k] = len(r.groups)
		r.groups = append(r.groups, &group{
			source: host.source, file: host.file, added: true, name: k.name, every: every, timed: true, oddity: host.oddity,
		})
	}
	return r.companions[k]
}

// recordedBeside returns the rule that records a term in a host's companion, or
// nil. It proposes one if need be.
func (r *round) recordedBeside(host *group, every time.Duration, t *term.Term, label effect.Label) *producer {
	index := r.companion(host, every)
	if !host.listed || r.groups[index].every != every || t.Selectors > maxSelectors {
		return nil
	}
	if p := r.addedTo(index, t); p != nil {
		return p
	}
	p := r.newProducer(spot{group: index}, t.String())
	if p != nil {
		p.label = label
		r.named[p.name] = p
	}
	return p
}

// addedTo returns the rule that was added to a group, or is proposed, to record a
// term. It goes by the rule's name, since a later round may have rewritten it.
func (r *round) addedTo(group int, t *term.Term) *producer {
	// A group of the same name in another file may have taken the first names.
	for attempt := 0; ; attempt++ {
		name := nameFor(r.groups[group], t, attempt)
		if p := r.named[name]; p != nil && p.at.group == group {
			return p
		}
		if !r.names.taken[name] {
			return nil
		}
	}
}

// slow returns the read that leaves a site of long windows to a slower
// companion, or nil.
func (r *round) slow(s *site) *read {
	host := r.groups[s.in.at.group]
	if r.SlowFrom == 0 || s.in.proposed || host.every >= slowInterval || host.isCompanion() {
		return nil
	}
	for source := range s.Sources() {
		if source.Range() < r.SlowFrom {
			return nil
		}
	}
	if s.Flickers() {
		// A slower group could miss the moment at which an alert fires.
		return nil
	}
	var moved effect.Label
	if s.inexact {
		moved = s.in.label
	}
	p := r.recordedBeside(host, slowInterval, s.Term, moved)
	if p == nil {
		return nil
	}
	x := &read{site: s, kind: slowed, from: p, rows: s.Normal, points: 1, multiple: 1}
	x.Text = regrouped(s, p, p.name)
	x.label = effect.Label{Kind: effect.Delayed, Late: slowInterval}
	return x
}

// subqueryStage returns the stage of a function of a long subquery, or nil. A
// rule is evaluated at other moments than a subquery's steps, and can miss some,
// so the function must not add up or count them.
func (r *round) subqueryStage(call *site, subquery *term.Term) *stage {
	step := r.estimate.Step(subquery.Normal)
	summarizes := call.Is("min_over_time", "max_over_time", "avg_over_time", "quantile_over_time", "stddev_over_time", "stdvar_over_time")
	if !summarizes || step < time.Second || 2*step > subquery.Range() || subquery.Selectors != call.Selectors || subquery.Selectors == 0 {
		return nil
	}
	if !subquery.Trails() {
		return nil
	}
	return &stage{site: call, window: subquery.Range(), step: step, subquery: true, stated: subquery.Normal.Step > 0}
}

// recordedSubquery returns the read that takes a subquery's steps from a
// companion that runs at that step, or nil.
func (r *round) recordedSubquery(st *stage) *read {
	call := st.site
	subquery := call.Args[len(call.Args)-1]
	p := r.recordedBeside(r.groups[call.in.at.group], st.step, subquery.Args[0], effect.Label{})
	if p == nil {
		return nil
	}
	steps := windowsIn(st.window, st.step)
	x := &read{site: call, kind: staged, stage: st, from: p, rows: subquery.Args[0].Normal, points: steps, multiple: steps}
	x.label = effect.Label{Kind: effect.Approximate, Late: st.step}
	x.Text = call.Normal.Spell(func(arg *normal.Expr) string {
		if arg == subquery.Normal {
			return p.name + rangeOf(st.window)
		}
		return arg.String()
	})
	x.Text = regrouped(call, p, x.Text)
	return x
}
