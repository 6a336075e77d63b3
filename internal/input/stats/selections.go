package stats

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"github.com/planselect/planselect/internal/prom/normal"
)

const (
	// shortWindow is what a rule records so that long windows can be estimated from it.
	shortWindow = 5 * time.Minute
	// maxSelections and maxGroupings bound the questions about one metric, and
	// about one of its selections.
	maxSelections = 256
	maxGroupings  = 16
	// maxVariables is the most matchers of a panel of which every subset is dropped.
	maxVariables = 3
)

// question asks what some matchers select in a window, and how that groups.
type question struct {
	matchers  normal.Selector
	window    time.Duration
	groupings []normal.Grouping
	// serves holds the narrower selectors that could read this one, if no query
	// reads it today.
	serves []normal.Selector
}

// questionsAbout returns what to count of a metric: each selector in use, and
// each wider one that a new rule might record. Shorter windows come first, and
// each selector is also asked about with no window. It reports false if it left
// some out.
func questionsAbout(uses []use) ([]question, bool) {
	byWindow := map[time.Duration][]use{}
	for _, u := range uses {
		for _, window := range u.windows() {
			byWindow[window] = append(byWindow[window], u)
		}
	}
	var used, wider []question
	for _, window := range slices.Sorted(maps.Keys(byWindow)) {
		readers := byWindow[window]
		own := distinct(readers, func(u use) []normal.Selector { return []normal.Selector{u.matchers} })
		for _, matchers := range own {
			used = append(used, question{matchers: matchers, window: window})
		}
		for _, matchers := range widenings(readers, window) {
			if !slices.ContainsFunc(own, equalTo(matchers)) {
				serves := slices.DeleteFunc(slices.Clone(own), func(narrow normal.Selector) bool { return !holds(narrow, matchers) })
				wider = append(wider, question{matchers: matchers, window: window, serves: serves})
			}
		}
		if len(used) > maxSelections {
			break
		}
	}
	all := slices.Concat(used, wider)
	complete := len(all) <= maxSelections
	all = all[:min(len(all), maxSelections)]
	for i, q := range all {
		all[i].groupings = groupingsOf(q.matchers, byWindow[q.window])
	}
	return withInstants(all), complete
}

// windows returns those that a use reads, and the short one if a rule might
// record that for it: a panel's range often follows its step.
func (u use) windows() []time.Duration {
	all := []time.Duration{u.window, u.reach}
	if u.window > shortWindow || u.inPanel && u.window > 0 {
		all = append(all, shortWindow)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// withInstants adds a question with no window for each selector that lacks one,
// and sorts all by their windows.
func withInstants(questions []question) []question {
	all := slices.Clone(questions)
	for _, q := range questions {
		instant := func(other question) bool { return other.window == 0 && equalTo(q.matchers)(other.matchers) }
		if !slices.ContainsFunc(all, instant) {
			all = append(all, question{matchers: q.matchers})
		}
	}
	slices.SortStableFunc(all, func(a, b question) int { return cmp.Compare(a.window, b.window) })
	return all
}

// distinct returns the selectors that the uses give, each once, and stops past the limit.
func distinct(uses []use, of func(use) []normal.Selector) []normal.Selector {
	var all []normal.Selector
	seen := map[string]bool{}
	for _, u := range uses {
		for _, s := range of(u) {
			if text := selector(s); !seen[text] && len(all) <= maxSelections {
				seen[text] = true
				all = append(all, s)
			}
		}
	}
	return all
}

// widenings returns the wider selectors that a rule might record for some uses:
// what all of them have in common and, for a panel, its selector without the
// matchers that may hold a variable.
func widenings(uses []use, window time.Duration) []normal.Selector {
	common := uses[0].matchers
	for _, u := range uses {
		common = common.Minus(common.Minus(u.matchers))
	}
	return distinct(uses, func(u use) []normal.Selector {
		if u.inPanel && window <= max(u.window, shortWindow) {
			return append(withoutVariables(u.matchers), common)
		}
		return []normal.Selector{common}
	})
}

func withoutVariables(matchers normal.Selector) []normal.Selector {
	variables := slices.DeleteFunc(slices.Clone(matchers), func(m *labels.Matcher) bool {
		return m.Type == labels.MatchNotEqual || m.Type == labels.MatchNotRegexp
	})
	if len(variables) > maxVariables {
		return []normal.Selector{matchers.Minus(variables)}
	}
	all := []normal.Selector{matchers}
	for i := range variables {
		for _, wider := range all {
			all = append(all, wider.Minus(variables[i:i+1]))
		}
	}
	return all[1:]
}

// groupingsOf returns the groupings that a rule might record of a selector. A
// use that reads such a rule needs its own grouping, and the labels of the
// matchers that it would apply afterwards. A rule may serve one use, two or all.
func groupingsOf(matchers normal.Selector, uses []use) []normal.Grouping {
	var own, needed []normal.Grouping
	var whole normal.Grouping
	for _, u := range uses {
		if len(u.groupings) == 0 || !holds(u.matchers, matchers) {
			continue
		}
		filter := u.matchers.Minus(matchers).Labels()
		if len(filter.Labels) == 0 {
			own = addGroupings(own, u.groupings...)
		}
		needed = addGroupings(needed, u.groupings[0].Union(filter))
		whole = whole.Union(u.groupings[0]).Union(filter)
	}
	if len(needed) == 0 {
		return nil
	}
	all := addGroupings(addGroupings([]normal.Grouping{whole}, own...), needed...)
	for i, g := range needed {
		for _, h := range needed[:i] {
			all = addGroupings(all, g.Union(h))
		}
	}
	return all
}

// addGroupings adds those that are new, up to the limit.
func addGroupings(all []normal.Grouping, more ...normal.Grouping) []normal.Grouping {
	for _, g := range more {
		if len(all) < maxGroupings && !slices.ContainsFunc(all, g.Equal) {
			all = append(all, g)
		}
	}
	return all
}

// holds reports whether narrow has every matcher of wide.
func holds(narrow, wide normal.Selector) bool { return len(wide.Minus(narrow)) == 0 }

func equalTo(a normal.Selector) func(normal.Selector) bool {
	return func(b normal.Selector) bool { return len(a) == len(b) && holds(a, b) }
}
