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

func TestATermKnowsItsLabelsAndWhetherItCanBeRecorded(t *testing.T) {
	const a, ab = "sum by (a) (m)", "sum by (a, b) (n)"
	for _, c := range []struct {
		expr, labels string
		risky        bool
	}{
		{"rate(m[5m]) / rate(n[5m])", "without ()", false},
		{"sum without (a) (" + ab + ")", "by (b)", false},
		{"histogram_quantile(0.9, sum by (a, le) (m))", "by (a)", false},
		{ab + " / on (a) group_left " + a, "by (a, b)", false},
		{a + " / on (a) group_left " + ab, "by (a)", true},
		{a + " / on (a) " + ab, "by (a)", true},
		{a + " or " + ab, "by (a, b)", false},
		{a + " unless m", "by (a)", false},
		{"sum(m or n)", "by ()", true},
		{`label_replace(` + a + `, "c", "1", "", "")`, "by (a, c)", false},
		{`label_replace(` + ab + `, "b", "1", "", "")`, "by (a, b)", true},
		{"sum by (__name__) (m)", "without ()", true},
		{`sum({job="a"})`, "by ()", true},
	} {
		term := parse(t, c.expr)
		require.Equal(t, c.labels, term.Labels.String(), c.expr)
		require.Equal(t, c.risky, term.Risk() != nil, c.expr)
	}
}

func TestVariablesLeaveOpenTheSelectorsWithNoFixedMetric(t *testing.T) {
	for query, want := range map[string][]string{
		`sum by ($label) (rate(m{job="${job}", $filter}[$__rate_interval])) > $limit`: nil,
		`node_${kind}_total{a="{"} # {}`:                                              nil,
		`{__name__=~"$v", job="a,b"}`:                                                 {`{job="a,b"}`},
		`m and {job=~"[[job]]", pod!=""} or $metric{a=""}`:                            {`{pod!=""}`, `{a=""}`},
		`sum($query)`:         {"{}"},
		`rate(${metric}[5m])`: {"{}"},
		`$query`:              {"{}"},
	} {
		var got []string
		for _, matchers := range OpenSelectors(query) {
			got = append(got, matchers.String())
		}
		require.Equal(t, want, got, query)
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
		require.True(t, ok, part.String())
		replaced := source.Replace([]Replacement{{span, "r"}})
		parse(t, replaced)
		for _, comment := range []string{"# a)", "# b]", "# c)", "# d)", "# e)", "# f)", "# g)"} {
			require.Contains(t, replaced, comment)
		}
	}
}
