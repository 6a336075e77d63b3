package recording

import (
	"fmt"
	"strings"
	"time"

	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/recording/term"
	"github.com/planselect/planselect/internal/recording/yamledit"
)

// warmUp returns the first of two steps from one book to another: the rules as
// they were, and those new ones that must run before they are read.
func warmUp(before, after *book) *book {
	ties, needed := newTies(after), map[string]*rule{}
	var need func(r *rule)
	need = func(r *rule) {
		if r.source != nil || needed[r.record] != nil {
			return
		}
		needed[r.record] = r.recognizable()
		for source := range needed[r.record].term.Sources() {
			for _, writer := range after.recorders[source.Metric()] {
				need(writer.rule)
			}
		}
	}
	for _, r := range after.rules() {
		if ties.wait(r.rule) > 0 {
			need(r.rule)
		}
	}
	originals := before.bySource()
	var groups []*group
	for _, g := range after.groups {
		var rules []*rule
		for _, r := range g.rules {
			if r.source != nil {
				rules = append(rules, originals[r.source].rule)
			} else if needed[r.record] != nil {
				rules = append(rules, needed[r.record])
			}
		}
		if len(rules) > 0 || !g.added {
			groups = append(groups, g.withRules(rules))
		}
	}
	return before.bookOf(groups, nil)
}

// recognizable returns a new rule with the text that it was added with, by which
// the second step finds it. One that later rounds gave an effect keeps that.
func (r *rule) recognizable() *rule {
	t, err := term.Parse(r.origin)
	if err != nil || effect.Of(r.text) != effect.Of(r.origin) {
		return r
	}
	plain := *r
	plain.text, plain.term = r.origin, t
	return &plain
}

// backfill returns the shell command that records the history of the new rules
// whose readers need one, or "". Promtool evaluates each rule by itself against
// the server, so the command gives them as they read the raw data.
func backfill(t *ties) string {
	var groups [][]yamledit.Field
	var history time.Duration
	for _, g := range t.groups {
		var rules [][]yamledit.Field
		for _, r := range g.rules {
			if r.source == nil && t.wait(r) > g.every {
				rules = append(rules, ruleFields(r.record, r.origin))
				history = max(history, t.waitAbove(r))
			}
		}
		if len(rules) > 0 {
			// Groups of several files can have one name, which one file does not allow.
			numbered := *g
			numbered.name = fmt.Sprint("backfill-", len(groups)+1)
			groups = append(groups, numbered.fields(rules))
		}
	}
	if len(groups) == 0 {
		return ""
	}
	// Every line of the list is indented or starts with a dash, so none ends the text.
	return strings.Join([]string{
		`promtool tsdb create-blocks-from rules --url="$URL" --output-dir="$DATA" \`,
		fmt.Sprintf(`  --start=$((LOADED - %.0f)) --end="$LOADED" /dev/stdin <<'END'`, history.Seconds()),
		"groups:",
		yamledit.BlockList(groups, 0, "\n") + "END",
	}, "\n")
}
