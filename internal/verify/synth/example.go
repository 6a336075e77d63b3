package synth

import (
	"math/rand/v2"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/prometheus/prometheus/model/labels"
)

// exampleTries is how many strings are drawn from a pattern before giving up.
const exampleTries = 8

// satisfy returns a label value that every matcher accepts: a preferred one if
// it can, else the turn-th of those that it finds.
func satisfy(matchers []*labels.Matcher, turn int, rng *rand.Rand, preferred ...string) (string, bool) {
	if i := slices.IndexFunc(preferred, func(v string) bool { return accepts(matchers, v) }); i >= 0 {
		return preferred[i], true
	}
	found := slices.DeleteFunc(examples(matchers, rng), func(v string) bool { return !accepts(matchers, v) })
	if len(found) > 0 {
		return found[turn%len(found)], true
	}
	if accepts(matchers, "other") {
		return "other", true
	}
	return "", accepts(matchers, "")
}

func accepts(matchers []*labels.Matcher, v string) bool {
	return !slices.ContainsFunc(matchers, func(m *labels.Matcher) bool { return !m.Matches(v) })
}

// examples returns values that the matchers name, to accept or to refuse.
func examples(matchers []*labels.Matcher, rng *rand.Rand) []string {
	var found []string
	for _, m := range matchers {
		if m.Type == labels.MatchEqual || m.Type == labels.MatchNotEqual {
			found = append(found, m.Value)
		} else if pattern, err := syntax.Parse(m.Value, syntax.Perl); err == nil {
			for range exampleTries {
				var b strings.Builder
				draw(&b, pattern, rng)
				found = append(found, b.String())
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// draw writes a random string that the pattern matches, ignoring assertions.
func draw(b *strings.Builder, re *syntax.Regexp, rng *rand.Rand) {
	repeats := 1
	switch re.Op {
	case syntax.OpLiteral:
		b.WriteString(string(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		b.WriteByte('0' + byte(rng.IntN(2)))
	case syntax.OpCharClass:
		if len(re.Rune) > 0 {
			i := 2 * rng.IntN(len(re.Rune)/2)
			b.WriteRune(min(max(re.Rune[i], '0')+rng.Int32N(2), re.Rune[i+1]))
		}
	case syntax.OpAlternate:
		draw(b, re.Sub[rng.IntN(len(re.Sub))], rng)
		return
	case syntax.OpStar, syntax.OpQuest:
		repeats = rng.IntN(2)
	case syntax.OpRepeat:
		repeats = re.Min
	}
	for range repeats {
		for _, sub := range re.Sub {
			draw(b, sub, rng)
		}
	}
}
