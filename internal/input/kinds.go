package input

import (
	"slices"
	"strings"

	"github.com/planselect/planselect/internal/input/dashboard"
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/querylog"
	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/internal/input/workloadfile"
	"github.com/planselect/planselect/promql"
)

// place says how likely a value is to be meant for this program. The likelier,
// the less it takes to be read as a kind, whose reader can then say what is
// wrong with it.
type place int

const (
	// nested is anywhere within a document of another kind, such as a chart's values.
	nested place = iota
	// top is a document, or an item of a list of them.
	top
	// namedTop is a document of a file that is named as a PATH.
	namedTop
)

// kind is one thing that a value can be.
type kind struct {
	// from is the least likely place in which the kind is looked for.
	from place
	is   func(document.Value) bool
	read func(*reader, document.Value) error
}

// kinds lists all that a tree can hold. The first that fits a value reads it.
func kinds() []kind {
	return []kind{
		{top, isWholeInYAML, refuse("a memo or an e-graph must be valid JSON")},
		{top, querylog.IsEntry, refuse("a query log must be as Prometheus wrote it, with each entry on one line and its times and steps unchanged")},
		{top, isPerses, skip("a Perses dashboard, which is not read: list its queries in a workload file, or plan the server's query log")},
		{top, isSloth, skip("an SLO for Sloth: plan the rules that \"sloth generate\" writes from it")},
		{top, isPyrra, skip("an SLO for Pyrra: plan the rules that \"pyrra generate\" writes from it")},
		{nested, rulefile.IsBareRules, (*reader).readBareRules},
		{top, dashboard.Is, (*reader).readDashboard},
		{top, document.Value.IsList, (*reader).readItems},
		{top, rulefile.IsReply, (*reader).readReply},
		{top, hasAlertingGroups, (*reader).readAlertingGroups},
		{nested, dashboard.IsAlerting, (*reader).readAlerting},
		{top, hasKind, (*reader).readObject},
		{top, rulefile.Is, (*reader).readGroups},
		{namedTop, hasGroups, (*reader).readGroups},
		{top, workloadfile.Is, (*reader).readWorkload},
		{namedTop, workloadfile.Resembles, (*reader).readWorkload},
		{top, isUnitTest, passOver("a unit test of rules")},
		{top, rulefile.IsConfig, (*reader).readConfig},
		{nested, rulefile.IsAzureGroup, (*reader).readAzureGroup},
		{nested, rulefile.IsGroup, (*reader).readGroup},
		{nested, hasExpr, (*reader).skipExpr},
		{nested, isObject, (*reader).readObject},
	}
}

func isWholeInYAML(v document.Value) bool {
	return !v.File.JSON && (v.Has("root_eclasses") || v.Has("candidates") && v.Has("groups"))
}

func hasKind(v document.Value) bool   { return v.Has("kind") || v.Has("apiVersion") && !v.Has("groups") }
func isObject(v document.Value) bool  { return v.Has("apiVersion") && v.Get("kind").IsScalar() }
func hasGroups(v document.Value) bool { return v.Has("groups") }
func hasExpr(v document.Value) bool   { return v.Get("expr").IsScalar() }

func isUnitTest(v document.Value) bool {
	testsAnExpr := func(test document.Value) bool { return test.Has("promql_expr_test") }
	return v.Has("tests") && v.Has("rule_files") || slices.ContainsFunc(v.Get("tests").Items(), testsAnExpr)
}

func isPerses(v document.Value) bool {
	return v.Get("spec", "panels").IsMapping() && v.Get("spec").Has("layouts") || v.Get("kind").Text() == "PersesDashboard"
}

func isSloth(v document.Value) bool {
	return v.Has("service") && v.Has("slos") || v.Get("kind").Text() == "PrometheusServiceLevel"
}

func isPyrra(v document.Value) bool {
	return strings.HasPrefix(v.Get("apiVersion").Text(), "pyrra.dev/")
}

func skip(why string) func(*reader, document.Value) error {
	return func(r *reader, v document.Value) error {
		r.skipped = append(r.skipped, promql.Skipped{Source: v.Position().String(), Reason: why})
		return nil
	}
}

func refuse(why string) func(*reader, document.Value) error {
	return func(_ *reader, v document.Value) error { return v.Errorf("%s", why) }
}

func passOver(what string) func(*reader, document.Value) error {
	return func(r *reader, v document.Value) error {
		r.passOver(v.Position(), what)
		return nil
	}
}
