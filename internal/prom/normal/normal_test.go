package normal_test

import (
	"testing"

	"github.com/prometheus/prometheus/promql/parser"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/promexpr"
)

func parse(t *testing.T, text string) parser.Expr {
	t.Helper()
	syntax, err := promexpr.Parse(text)
	require.NoError(t, err, text)
	return syntax
}

var normalForms = map[string]string{
	`2 * sum(rate({b="y", __name__="m", a="x"}[300s])) by (job)`: `sum by (job) (rate(m{a="x",b="y"}[5m])) * 2`,
	`b + (a)`:                               `a + b`,
	`(b - a) * -1`:                          `(b - a) * (-1)`,
	`(-2) ^ -m`:                             `(-2) ^ (-m)`,
	`a / on (y, x) group_left (q, p) b`:     `a / on (x, y) group_left (p, q) b`,
	`topk by ("on", b) (5.5, m)`:            `topk by (b, "on") (5, m)`,
	`{__name__="inf"} + 1`:                  `{__name__="inf"} + 1`,
	`(a + b)[1h:] offset 60s`:               `(a + b)[1h:] offset 1m`,
	`rate(m[5m] anchored offset 1m @ 10)`:   `rate(m[5m] anchored @ 10.000 offset 1m)`,
	`info(m, {__name__="build"})`:           `info(m, {__name__="build"})`,
	`absent(m{b="1",a="2"})`:                `absent(m{a="2",b="1"})`,
	`absent(m{a=~"2",a="1"})`:               `absent(m{a=~"2",a="1"})`,
	`label_join(m, 'a', "\n")`:              `label_join(m, "a", "\n")`,
	`z * {job="x"}`:                         `z * {job="x"}`,
	`z * label_join(a or b, "x", "")`:       `z * label_join(a or b, "x", "")`,
	`z * label_join(a, "__name__", "", "")`: `z * label_join(a, "__name__", "", "")`,
}

func TestTheNormalFormIsValidPromQLAndItsOwnNormalForm(t *testing.T) {
	for written, want := range normalForms {
		e := normal.Of(parse(t, written))
		assert.Equal(t, want, e.String())
		assert.Equal(t, e.ID, normal.Of(parse(t, want)).ID, want)
	}
}

func TestTheSyntaxIsLeftAsItIs(t *testing.T) {
	for written := range normalForms {
		syntax := parse(t, written)
		before := syntax.String()
		normal.Of(syntax)
		assert.Equal(t, before, syntax.String())
	}
}

func TestSwappedOperandsRememberHowTheyWereWritten(t *testing.T) {
	e := normal.Of(parse(t, "b * a"))
	assert.Equal(t, "a", e.Args[0].String())
	assert.Equal(t, "b", e.Written()[0].String())
}

func TestADerivedExpressionEqualsTheOneThatIsWritten(t *testing.T) {
	rate := normal.Of(parse(t, `rate(m{job="a"}[5m])`))
	scan := rate.Args[0]
	wider := rate.Replacing(scan, normal.Selecting(scan.Selector.Metric(), scan.Window))
	derived := normal.Aggregate("sum", scan.Selector.Filters().Labels(), wider)
	assert.Equal(t, normal.Of(parse(t, "sum by (job) (rate(m[5m]))")).ID, derived.ID)
}

func TestDifferentSelectorsHaveDifferentKeys(t *testing.T) {
	keys := map[string]bool{}
	selectors := []string{`{a="bc"}`, `{ab="c"}`, `{a=~"bc"}`, `{a="b",c=""}`, `{a="bc",d=""}`}
	for _, text := range selectors {
		keys[normal.Of(parse(t, text)).Selector.Key()] = true
	}
	assert.Len(t, keys, len(selectors))
}
