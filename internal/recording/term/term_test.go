package term

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func parse(t *testing.T, text string) *Term {
	t.Helper()
	parsed, err := Parse(text)
	require.NoError(t, err, text)
	return parsed
}

func TestSpellingsOfOneTermHaveOneTextAndNoOtherHasIt(t *testing.T) {
	owners := map[string]string{}
	for _, spellings := range [][]string{
		{`m{a="1",b="2"}`, `({b='2', __name__="m", a="1"})`, `{"m", a="1", b="2"}`},
		{`{__name__="inf"}`}, {"inf", "+Inf"},
		{"sum by (a, b) (rate(m[1m]))", "SUM(rate(m[60s])) BY (b, a, a)", "sum by (a, b) (rate(m[2*30s]))"},
		{"sum(m)", "sum by () (m)"}, {"sum without () (m)"},
		{"a - b - c", "(a - b) - c"}, {"a - (b - c)"},
		{"-a ^ 2", "-(a ^ 2)"}, {"(-a) ^ 2"}, {"(-2) ^ a"}, {"-2 ^ a"},
		{"a * on (x) group_left () (b + c)"}, {"a * on (x) group_left (b) c"}, {"a * on (x) b"}, {"a > bool b"}, {"a > b"},
		{"max_over_time((a + b)[5m:1m] offset 1m)"}, {"max_over_time((a + b offset 1m)[5m:1m])"}, {"max_over_time((a + b)[5m:])"},
		{"rate(m[5m] @ 100)"}, {"rate(m[5m] offset -1m)"},
	} {
		text := parse(t, spellings[0]).Text
		require.NotContains(t, owners, text)
		owners[text] = spellings[0]
		for _, spelling := range append(spellings, text) {
			require.Equal(t, text, parse(t, spelling).Text, spelling)
		}
	}
}

func TestAFilterNeedsEverySeriesOfTheNarrowSelection(t *testing.T) {
	for _, c := range []struct{ narrow, wide, filter string }{
		{`m{a="1",b="2"}`, `m{a="1"}`, `r{b="2"}`},
		{`m{a!="1",a!="2"}`, `m{a!="1"}`, `r{a!="2"}`},
		{`m{a=~"1|2"}`, `m{a=~"[0-9]"}`, `r{a=~"1|2"}`},
		{`m{a="1"}`, `m{a!=""}`, `r{a="1"}`},
		{`m{a=~"1|"}`, `m{a!=""}`, ""},
		{`m{a="12"}`, `m{a=~"1"}`, ""},
		{`m{a=~"(?i)x"}`, `m{a="x"}`, ""},
		{`m{a=~"1.*"}`, `m{a=~"1|2"}`, ""},
		{`m{b="1"}`, `m{a="1"}`, ""},
		{`m{__type__="counter"}`, `m`, ""},
	} {
		filter, ok := ViewOf(parse(t, c.narrow)).Filter(ViewOf(parse(t, c.wide)).Matchers)
		require.Equal(t, c.filter != "", ok, "%s from %s", c.narrow, c.wide)
		if ok {
			require.Equal(t, c.filter, Select("r", filter))
		}
	}
}

func TestEveryTermIsFoundAmongComments(t *testing.T) {
	const text = "sum( # a)\n rate(m[5m] # b]\n offset 1m) # c)\n) # d)\n by (x) # e)\n + -max by (y) (n) # f)\n * (n @ 5) # g)"
	source := NewSource(text)
	for part := range parse(t, text).All() {
		if !part.IsVector() {
			continue
		}
		span, ok := source.Find(part)
		require.True(t, ok, part.Text)
		replaced := source.Replace([]Replacement{{span, "r"}})
		parse(t, replaced)
		for _, comment := range []string{"# a)", "# b]", "# c)", "# d)", "# e)", "# f)", "# g)"} {
			require.Contains(t, replaced, comment)
		}
	}
}
