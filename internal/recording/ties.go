package recording

import (
	"slices"
	"time"
)

// ties is how the rules of a book depend on each other through this run's changes.
type ties struct {
	// sources holds the rules that a changed or new rule was made to read, and
	// readers is the reverse.
	sources, readers links
	effects          map[*rule]Effect
	below, above     map[*rule]time.Duration
}

// links holds, for two rules, how long the source must run before the reader.
type links map[*rule]map[*rule]time.Duration

func (l links) add(from, to *rule, wait time.Duration) {
	if l[from] == nil {
		l[from] = map[*rule]time.Duration{}
	}
	l[from][to] = max(l[from][to], wait)
}

func newTies(b *book) *ties {
	t := &ties{
		sources: links{}, readers: links{},
		effects: map[*rule]Effect{}, below: map[*rule]time.Duration{}, above: map[*rule]time.Duration{},
	}
	for _, g := range b.groups {
		for _, r := range g.rules {
			if r.changed() || r.source == nil {
				t.add(b, g, r)
			}
		}
	}
	return t
}

func (t *ties) add(b *book, g *group, r *rule) {
	for part := range r.term.All() {
		for _, writer := range b.estimate.recorders[part.Metric()] {
			if writer.source != nil && !slices.Contains(r.reads, writer.record) || writer.excludedBy(part.Selector().LabelMatchers) {
				continue
			}
			wait := part.Range()
			if writer.group != g {
				wait = max(wait, writer.group.every)
			}
			if !isAdded(writer.record) {
				// It is running already.
				wait = 0
			}
			t.sources.add(r, writer.rule, wait)
			t.readers.add(writer.rule, r, wait)
		}
	}
}

// effect includes the effects of the rules that r was made to read.
func (t *ties) effect(r *rule) Effect {
	if _, known := t.effects[r]; !known {
		t.effects[r] = r.effect
		for source := range t.sources[r] {
			t.effects[r] = max(t.effects[r], t.effect(source))
		}
	}
	return t.effects[r]
}

// warmUp returns how long an added rule must run before its readers can switch.
// Along a chain of added rules, the waits add up.
func (t *ties) warmUp(r *rule) time.Duration {
	return t.sources.longest(r, t.below) + t.readers.longest(r, t.above)
}

// longest returns the longest wait on a path from r through added rules.
func (l links) longest(r *rule, known map[*rule]time.Duration) time.Duration {
	if _, done := known[r]; !done {
		known[r] = 0
		for other, wait := range l[r] {
			if isAdded(other.record) {
				wait += l.longest(other, known)
			}
			known[r] = max(known[r], wait)
		}
	}
	return known[r]
}

// longestWait also covers the rules of an earlier run that have new readers.
func (t *ties) longestWait() (longest time.Duration) {
	for r := range t.readers {
		longest = max(longest, t.warmUp(r))
	}
	return longest
}
