package recording

import (
	"slices"
	"time"

	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/recording/term"
)

// ties is how the rules of a book read each other.
type ties struct {
	*book
	// sources holds the rules that a rule reads, and readers is the reverse.
	sources, readers links
	alerts           []recorder
	effects          map[*rule]effect.Label
	below, above     map[*rule]time.Duration
}

// links holds, for two rules, how long the source must run before the reader can
// switch to it.
type links map[*rule]map[*rule]time.Duration

func (l links) add(from, to *rule, wait time.Duration) {
	if l[from] == nil {
		l[from] = map[*rule]time.Duration{}
	}
	l[from][to] = max(l[from][to], wait)
}

func newTies(b *book) *ties {
	t := &ties{
		book: b, sources: links{}, readers: links{},
		effects: map[*rule]effect.Label{}, below: map[*rule]time.Duration{}, above: map[*rule]time.Duration{},
	}
	rules := b.rules()
	t.alerts = slices.DeleteFunc(slices.Clone(rules), func(r recorder) bool { return r.record != "" })
	for _, r := range rules {
		if r.term != nil {
			t.add(r)
		}
	}
	// In a cycle, effects depend on where one starts.
	for _, r := range rules {
		t.effect(r.rule)
	}
	return t
}

func (t *ties) add(r recorder) {
	for source := range r.term.Sources() {
		for _, writer := range t.writers(source) {
			var wait time.Duration
			if isStagedRead(source) {
				wait = source.Range()
			}
			if writer.group != r.group && effect.IsAdded(writer.record) {
				wait = max(wait, writer.group.every)
			}
			t.sources.add(r.rule, writer.rule, wait)
			t.readers.add(writer.rule, r.rule, wait)
		}
	}
}

// writers returns the rules whose series a selector may match.
func (t *ties) writers(selector *term.Term) []recorder {
	if selectsAlerts(selector) && selector.Metric() != "" {
		return t.alerts
	}
	var writers []recorder
	for _, name := range t.namesIn(selector) {
		writers = append(writers, t.recorders[name]...)
	}
	return slices.DeleteFunc(writers, func(r recorder) bool { return r.excludedBy(selector.Normal.Selector) })
}

// effect returns a rule's own label, after those of all that it reads.
func (t *ties) effect(r *rule) effect.Label {
	if _, known := t.effects[r]; !known {
		own := effect.Of(r.text)
		t.effects[r] = own
		var inherited effect.Label
		for source := range t.sources[r] {
			inherited = inherited.Beside(t.effect(source))
		}
		t.effects[r] = own.After(inherited)
	}
	return t.effects[r]
}

// panelEffect returns the label of a panel's text, after those of all that it reads.
func (t *ties) panelEffect(text string) effect.Label {
	var inherited effect.Label
	if _, template, ok := term.ParseTemplate(text); ok {
		for source := range template.Sources() {
			for _, writer := range t.recorders[source.Metric()] {
				inherited = inherited.Beside(t.effect(writer.rule))
			}
		}
	}
	return effect.Of(text).After(inherited)
}

// warmUp returns how long an added rule must run before its readers can switch.
// Along a chain of added rules, the waits add up.
func (t *ties) warmUp(r *rule) time.Duration {
	return t.sources.longest(r, t.below, func(*rule) time.Duration { return 0 }) + t.waitAbove(r)
}

// waitAbove is the part of a rule's warm-up that its readers, and theirs, ask for.
func (t *ties) waitAbove(r *rule) time.Duration { return t.readers.longest(r, t.above, (*rule).shown) }

// shown returns how much of a new rule's history its panels show.
func (r *rule) shown() (longest time.Duration) {
	for _, p := range r.panels {
		longest = max(longest, p.reach(), chartInterval)
	}
	return longest
}

// longest returns the longest wait on a path from r through rules of this run,
// which ends with what last gives for a rule.
func (l links) longest(r *rule, known map[*rule]time.Duration, last func(*rule) time.Duration) time.Duration {
	if _, done := known[r]; !done {
		known[r] = last(r)
		for other, wait := range l[r] {
			if other.source == nil {
				wait += l.longest(other, known, last)
			}
			known[r] = max(known[r], wait)
		}
	}
	return known[r]
}

// wait returns the longest that any direct reader of a rule must wait for it.
func (t *ties) wait(r *rule) time.Duration {
	longest := r.shown()
	for _, wait := range t.readers[r] {
		longest = max(longest, wait)
	}
	return longest
}

// upkeep returns each changed rule's part of what the new rules read per second.
// A new rule's samples are split evenly among the changed rules that need it.
func (t *ties) upkeep() map[*rule]float64 {
	parts := map[*rule]float64{}
	for _, added := range t.rules() {
		if added.source != nil {
			continue
		}
		users := map[*rule]bool{}
		t.findUsers(added.rule, users)
		for user := range users {
			parts[user] += t.samples(added) / float64(len(users))
		}
	}
	return parts
}

func (t *ties) findUsers(added *rule, users map[*rule]bool) {
	for reader := range t.readers[added] {
		if reader.source == nil {
			t.findUsers(reader, users)
		} else if reader.changed() {
			users[reader] = true
		}
	}
}
