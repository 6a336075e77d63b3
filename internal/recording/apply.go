package recording

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/planselect/planselect/internal/recording/term"
)

// apply returns the book with the chosen reads and the rules that they need.
func (r *round) apply(chosen []*read) (*book, error) {
	if len(chosen) == 0 {
		return r.book, nil
	}
	l := layout{reads: map[*expression][]*read{}, before: map[*producer]int{}}
	slices.SortStableFunc(chosen, func(a, b *read) int { return cmp.Compare(a.Span[0].Pos, b.Span[0].Pos) })
	for _, found := range chosen {
		l.reads[found.in] = append(l.reads[found.in], found)
	}
	changed := map[spot]*rule{}
	for _, x := range r.readers {
		if len(l.reads[x]) == 0 {
			continue
		}
		l.place(x, x.at.rule)
		next := *r.groups[x.at.group].rules[x.at.rule]
		if err := next.rewrite(x, l.reads[x]); err != nil {
			return nil, err
		}
		changed[x.at] = &next
	}
	added := map[spot][]*rule{}
	for _, p := range l.order {
		next, at := &rule{record: p.name}, spot{p.at.group, l.before[p]}
		if err := next.rewrite(p.expression, l.reads[p.expression]); err != nil {
			return nil, err
		}
		added[at] = append(added[at], next)
	}
	groups := make([]*group, len(r.groups))
	for i, old := range r.groups {
		next := *old
		next.rules = nil
		for j, rule := range old.rules {
			next.rules = append(append(next.rules, added[spot{i, j}]...), cmp.Or(changed[spot{i, j}], rule))
		}
		groups[i] = &next
	}
	return r.bookOf(groups), nil
}

// layout puts each new rule just before its first reader.
type layout struct {
	reads map[*expression][]*read
	// before holds the index of the rule that a producer goes in front of, and
	// order lists producers before their readers.
	before map[*producer]int
	order  []*producer
}

// place makes room for the producers of x, which stands at a position.
func (l *layout) place(x *expression, position int) {
	for _, found := range l.reads[x] {
		for _, p := range found.from {
			latest := position
			if p.at.group != x.at.group {
				latest = p.at.rule
			}
			current, placed := l.before[p]
			if !p.proposed || placed && current <= latest {
				continue
			}
			l.before[p] = latest
			l.place(p.expression, latest)
			if !placed {
				l.order = append(l.order, p)
			}
		}
	}
}

func (r *rule) rewrite(x *expression, reads []*read) (err error) {
	var replacements []term.Replacement
	r.reads = slices.Clone(r.reads)
	for _, found := range reads {
		replacements, r.effect = append(replacements, found.Replacement), max(r.effect, found.effect)
		for _, p := range found.from {
			r.reads = append(r.reads, p.name)
		}
	}
	r.text = x.source.Replace(replacements)
	if r.term, err = term.Parse(r.text); err != nil {
		return fmt.Errorf("cannot rewrite %s: %w", x.root.Text, err)
	}
	return nil
}
