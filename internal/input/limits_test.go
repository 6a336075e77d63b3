package input

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input/dashboard"
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/workloadfile"
)

// chain defines each of n anchors by the one before, which format calls *a%[1]d.
func chain(n int, format string) string {
	var text strings.Builder
	text.WriteString("a0: &a0 {k: v}\n")
	for i := range n {
		fmt.Fprintf(&text, "a%[2]d: &a%[2]d "+format+"\n", i, i+1)
	}
	return text.String()
}

func TestInputPastALimitIsRefused(t *testing.T) {
	const deep, far = "nested too deeply: the limit is 200 levels", "aliases expand too far: the limit is 32 MiB"
	repeat := strings.Repeat
	for name, c := range map[string]struct{ text, want string }{
		"deep JSON":           {repeat("[", 1e6), deep},
		"deep flow YAML":      {"a: " + repeat("[", 1e6), "max depth"},
		"deep block YAML":     {repeat("- ", 300) + "a", deep},
		"depth from aliases":  {chain(300, "[*a%[1]d]"), deep},
		"a deep e-graph":      {`{"nodes": {"n": {"x": ` + repeat("[", 1e6), "depth"},
		"an alias bomb":       {chain(60, "[*a%[1]d, *a%[1]d]"), far},
		"a bomb of merges":    {chain(60, "{<<: [*a%[1]d, *a%[1]d]}"), far},
		"a long text aliased": {"a: &a " + repeat("x", 1<<20) + "\nb: [" + repeat("*a,", 40) + "]", far},
		"an alias in itself":  {"a: &a [*a]", "the alias *a is inside its own anchor"},
		"a large tree":        {repeat(" ", document.MaxTreeBytes+1), "too large"},
		"dense YAML":          {repeat("- a\n", document.MaxValues), "too many lines"},
		"dense YAML with CR":  {repeat("-\r", document.MaxValues+1), "too many lines"},
		"dense keys in YAML":  {repeat(repeat("? ", 100)+"\n", document.MaxValues/100), "too many lines"},
		"dense JSON":          {"[" + repeat("1,", document.MaxValues) + "1]", "too many keys and values"},
		"many overrides":      {"version: 1\noverrides: [&o {match: a}" + repeat(",*o", workloadfile.MaxOverrides) + "]", "too many overrides"},
		"many rules":          {"groups: [{rules: [&r {alert: A, expr: up}" + repeat(",*r", maxQueries) + "]}]", "too many queries"},
		"many targets":        {"panels: [{targets: [&t {expr: up}" + repeat(",*t", dashboard.MaxRequests) + "]}]", "too many targets"},
		"a bomb of variables": {"templating: {list: [{name: v, current: {value: " + repeat("x", 1<<20) + "}}]}\npanels: [{targets: [&t {expr: " + repeat("$v+", 1e4) + "}" + repeat(",*t", 40) + "]}]",
			"variables expand too far"},
		"a bomb of empty variables": {"templating: {list: [{name: e, type: constant, query: ''}, {name: v, current: {value: " + repeat("$e$v", 100) + "}}]}\npanels: [{targets: [&t {expr: $v}" + repeat(",*t", 40) + "]}]",
			"variables expand too far"},
		"a bomb of repeats": {"templating: {list: [{name: a, current: &c {value: [" + repeat("x,", 200) + "]}}, {name: b, current: *c}, {name: c, current: *c}]}\npanels: [{repeat: a, panels: [{repeat: b, panels: [{repeat: c}]}]}]",
			"too many panels"},
	} {
		_, err := loadText(t, c.text)
		assert.ErrorContains(t, err, c.want, name)
		assert.ErrorContains(t, err, "stdin", name)
	}
}

func TestAnOversizedFileIsRefusedUnread(t *testing.T) {
	tree{"a.yaml": rule("A"), "huge.json": ""}.enter(t)
	require.NoError(t, os.Truncate("huge.json", document.MaxFileBytes+1))
	const want = "huge.json: too large: the limit for any file is 256 MiB"
	_, err := Load(t.Context(), []string{"huge.json"}, nil)
	assert.EqualError(t, err, want)
	assert.Contains(t, listing(load(t, ".")), "skipped huge.json: the whole file is left out: "+strings.TrimPrefix(want, "huge.json: "))
}

func TestAGzippedFileIsHeldToTheLimitsOfTheFileInside(t *testing.T) {
	// Files that are joined unpack as one.
	mebibyte := gzipped(strings.Repeat(" ", 1<<20))
	_, err := loadText(t, strings.Repeat(mebibyte, 10_000))
	assert.EqualError(t, err, "stdin: too large: the limit for any file is 256 MiB")
}

func TestLimitsAreTotalsOverAllPaths(t *testing.T) {
	aliased := func(n int, expr string) string {
		return "groups: [{rules: [&r {alert: A, expr: " + expr + "}" + strings.Repeat(",*r", n-1) + "]}]"
	}
	for want, c := range map[string]struct {
		copies int
		text   string
	}{
		"too many queries":             {2, aliased(maxQueries/2+1, "up")},
		"the expressions are too long": {2, aliased(17, strings.Repeat("x", 1<<20))},
		"too much text":                {18, rule("A") + "a: &a " + strings.Repeat("x", 1<<16) + "\nb: [" + strings.Repeat("*a,", 500) + "]"},
	} {
		files := tree{}
		for i := range c.copies {
			files[fmt.Sprint(i, ".yaml")] = c.text
		}
		files.enter(t)
		load(t, "0.yaml")
		_, err := Load(t.Context(), []string{"."}, nil)
		assert.ErrorContains(t, err, want+": the limit for all PATHs together is")
	}

	patterns := "version: 1\nqueries: [&q {expr: 'm{a=~\"" + strings.Repeat("x{1000}", 90) + "\"}'}" + strings.Repeat(",*q", 30) + "]"
	tree{"a.yaml": patterns, "b.yaml": patterns}.enter(t)
	load(t, "a.yaml")
	_, err := Load(t.Context(), []string{"."}, nil)
	assert.ErrorContains(t, err, "b.yaml: the regular expressions are too long")

	var held total
	require.NoError(t, held.add("a", document.Size{Values: maxValues}))
	assert.ErrorContains(t, held.add("b", document.Size{Values: 1}), "b: too many keys and values")
}
