package recording

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/common/model"

	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/recording/term"
)

// namer gives new rules names that nothing records or selects.
type namer struct {
	taken    map[string]bool
	watchers []watcher
}

func newNamer(b *book) *namer {
	n := &namer{taken: maps.Clone(b.outside.recorded), watchers: slices.Clone(b.outside.watchers)}
	for name := range b.recorders {
		n.taken[name] = true
	}
	seen := map[normal.ID]bool{}
	for _, t := range b.terms() {
		for source := range t.Sources() {
			n.taken[source.Metric()] = true
			if source.Metric() == "" && !seen[source.Normal.ID] {
				seen[source.Normal.ID] = true
				n.watchers = append(n.watchers, watcher{source.Normal.Selector, "the selector " + brief(source)})
			}
		}
	}
	return n
}

// nameFor returns the name that a rule of g has if it is not taken. It ends in a
// hash of the group's name and the expression. That keeps it apart from metrics
// that no input mentions, and lets a later run find the rule again.
func nameFor(g *group, t *term.Term, attempt int) string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%q %q %d", g.name, t, attempt))
	return fmt.Sprintf("%s%s_ps%x", effect.Prefix, describe(t), hash[:3])
}

// take returns a free name for a rule of g.
func (n *namer) take(g *group, t *term.Term) string {
	for attempt := 0; ; attempt++ {
		if name := nameFor(g, t, attempt); !n.taken[name] {
			n.taken[name] = true
			return name
		}
	}
}

// watcherOf describes a selector that might match a new rule's series, or
// returns "".
func (n *namer) watcherOf(name string, t *term.Term) string {
	// An operator can put its object's namespace on all that a rule records.
	set := t.Labels.Union(normal.NewGrouping([]string{"namespace"}, false))
	for _, w := range n.watchers {
		if w.sees(name, set) {
			return w.what
		}
	}
	return ""
}

// describe returns level:metric:operations for a term, going down its first
// operand that reads data.
func describe(t *term.Term) string {
	if t.Selectors == 0 {
		return "group:evaluations:one"
	}
	level, operations := "", []string{}
	for !t.IsSelector() {
		arg := t.FirstReader()
		operation := t.Normal.Op
		switch {
		case t.MergesRows():
			level = cmp.Or(level, levelOf(t.Normal.Grouping))
		case t.Normal.Kind == normal.Binary, t.Normal.Kind == normal.Unary:
			operation = operatorNames[operation]
		}
		if arg.Range() > 0 {
			operation += model.Duration(arg.Range()).String()
		}
		if operation != "" {
			operations = append(operations, operation)
		}
		t = arg
	}
	metric := t.Metric()
	if parts := strings.Split(metric, ":"); len(parts) >= 3 {
		metric = parts[len(parts)-2]
	}
	if last := len(operations) - 1; last >= 0 && countsUp.MatchString(operations[last]) {
		metric = strings.TrimSuffix(metric, "_total")
	}
	if len(operations) > 3 {
		operations = slices.Delete(operations, 2, len(operations)-1)
	}
	return word(level, "series") + ":" + word(metric, "metrics") + ":" + word(strings.Join(operations, "_"), "value")
}

func levelOf(g normal.Grouping) string {
	if g.Without {
		return strings.Join(append([]string{"without"}, g.Labels...), "_")
	}
	return cmp.Or(strings.Join(g.Labels, "_"), "all")
}

var (
	operatorNames = map[string]string{"+": "plus", "-": "minus", "*": "times", "/": "ratio", "and": "and", "or": "or", "unless": "unless"}
	countsUp      = regexp.MustCompile(`^(rate|irate|increase)\d`)
	notInWord     = regexp.MustCompile(`^[0-9]|[^a-zA-Z0-9_]+`)
)

// word makes text fit for one part of a name.
func word(text, otherwise string) string {
	const longest = 64
	text = notInWord.ReplaceAllString(text, "_")
	return cmp.Or(text[:min(len(text), longest)], otherwise)
}
