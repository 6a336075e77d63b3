package recording

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/recording/term"
)

// apply returns the book with the chosen reads and the rules that they need.
func (r *round) apply(chosen []*read) (*book, error) {
	if len(chosen) == 0 {
		return r.book, nil
	}
	l := layout{reads: map[*expression][]*read{}, before: map[*producer]int{}}
	slices.SortStableFunc(chosen, func(a, b *read) int { return cmp.Compare(a.Span[0].Pos, b.Span[0].Pos) })
	panels := map[*producer][]*panel{}
	for _, found := range chosen {
		if p := found.site.in.panel; p != nil {
			panels[found.from] = append(panels[found.from], p)
		}
		l.reads[found.site.in] = append(l.reads[found.site.in], found)
	}
	changed, charts := map[spot]*rule{}, map[*panel]string{}
	maps.Copy(charts, r.charts)
	for _, x := range r.readers {
		if len(l.reads[x]) == 0 {
			continue
		}
		l.place(x, x.at.rule)
		if x.panel != nil {
			charts[x.panel] = x.with(l.reads[x])
			continue
		}
		next := *r.groups[x.at.group].rules[x.at.rule]
		if err := next.rewrite(x, l.reads[x]); err != nil {
			return nil, err
		}
		changed[x.at] = &next
	}
	added := map[spot][]*rule{}
	for _, p := range l.order {
		next := &rule{record: p.name, origin: p.label.Mark(p.text), series: p.series, panels: panels[p]}
		at := spot{p.at.group, l.before[p]}
		if err := next.rewrite(p.expression, l.reads[p.expression]); err != nil {
			return nil, err
		}
		added[at] = append(added[at], next)
	}
	var groups []*group
	for i, g := range r.groups {
		rules := added[spot{i, 0}]
		for j, rule := range g.rules {
			rules = append(rules, cmp.Or(changed[spot{i, j}], rule))
			rules = append(rules, added[spot{i, j + 1}]...)
		}
		if len(rules) > 0 || !g.added {
			groups = append(groups, g.withRules(rules))
		}
	}
	return r.bookOf(groups, charts), nil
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
		for _, p := range found.producers() {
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

// rewrite gives the rule the text of x with some reads in it.
func (r *rule) rewrite(x *expression, reads []*read) (err error) {
	r.reads = slices.Clone(r.reads)
	for _, found := range reads {
		for _, p := range found.producers() {
			r.reads = append(r.reads, p.name)
		}
	}
	r.text = x.with(reads)
	if r.term, err = term.Parse(r.text); err != nil {
		return fmt.Errorf("cannot rewrite %s: %w", brief(x.root.Term), err)
	}
	return nil
}

// with returns the expression's text with some reads in it, and their label.
func (x *expression) with(reads []*read) string {
	label := x.label
	var replacements []term.Replacement
	for _, found := range reads {
		if found.site == x.root {
			// What the old label spoke of has moved to the producer.
			label = effect.Label{}
		}
		label = label.Beside(found.label)
		replacements = append(replacements, found.Replacement)
	}
	return label.Mark(x.source.Replace(replacements))
}
