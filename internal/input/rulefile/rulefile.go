// Package rulefile reads groups of recording and alerting rules, as Prometheus,
// Thanos, Mimir, vmalert and their Kubernetes operators store them.
//
// It reads only what planning needs and accepts any other key. Each group and
// rule keeps its node, so that a caller can read the rest or edit the text.
package rulefile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planselect/planselect/internal/input/document"
)

// File is a file with the rule groups of all its documents.
type File struct {
	*document.File
	// Relative is the path below the folder that the file was found in, or else
	// its base name.
	Relative string
	Groups   []Group
}

// Group is a list of rules that are evaluated in order.
type Group struct {
	// Value is the group's mapping.
	document.Value
	Name string
	// Interval is zero where the server's default applies.
	Interval time.Duration
	// Offset is how far in the past the rules are evaluated.
	Offset time.Duration
	// Reported marks a group from an API reply, which no server can load.
	Reported bool
	Rules    []Rule
}

// Rule is a recording or an alerting rule.
type Rule struct {
	// Value is the rule's mapping.
	document.Value
	// One of Record and Alert is set, unless the rule is skipped.
	Record, Alert string
	// Expr is the scalar that holds the expression.
	Expr document.Value
	// Query is the rule's unique name in the workload, once it is part of one.
	Query string
	// Skip, if set, says why the rule cannot be planned.
	Skip string
}

// Name returns the recorded name or the alert's.
func (r *Rule) Name() string { return cmp.Or(r.Record, r.Alert) }

// Position returns where the expression is, or else the rule.
func (r *Rule) Position() document.Position {
	if r.Expr.Exists() {
		return r.Expr.Position()
	}
	return r.Value.Position()
}

// IsGroup reports whether v is surely a group, wherever it was found.
func IsGroup(v document.Value) bool {
	return v.Has("name") && slices.ContainsFunc(v.Get("rules").Items(), hasExpr)
}

// Is reports whether v is a rule file, if only one that waits for its first rule.
func Is(v document.Value) bool {
	groups := v.Get("groups")
	isEmpty := v.Has("groups") && len(v.Children()) == 1 && len(groups.Children()) == 0 && !groups.IsScalar()
	return isEmpty || IsGroups(groups)
}

// IsGroups reports whether v, the value of a key "groups", is one of rules.
func IsGroups(v document.Value) bool {
	return slices.ContainsFunc(v.Items(), func(g document.Value) bool { return g.Has("rules") })
}

// ReadGroups reads a list of groups, which may be absent.
func ReadGroups(list document.Value) ([]Group, error) {
	if list.Exists() && !list.IsList() {
		return nil, list.Want("groups", "a list")
	}
	var groups []Group
	for _, item := range list.Items() {
		if !item.Exists() {
			continue
		}
		g, err := ReadGroup(item)
		if err != nil {
			return nil, err
		}
		groups = append(groups, g)
	}
	return groups, nil
}

// ReadGroup reads one group.
func ReadGroup(v document.Value) (Group, error) {
	g := Group{Value: v, Name: v.Get("name").Text()}
	if !v.IsMapping() {
		return g, v.Want("a group", "a mapping with a name and rules")
	}
	fields, err := v.Fields()
	if err != nil {
		return g, err
	}
	for _, f := range fields {
		switch key := f.Key.Text(); {
		case !f.Value.Exists():
		case key == "interval":
			g.Interval, err = duration(f)
		case key == "query_offset" || key == "evaluation_delay" || key == "eval_delay":
			g.Offset, err = duration(f)
		case key == "rules":
			g.Rules, err = readRules(f.Value, foreignLanguage(v))
		case key == "expr" || slices.ContainsFunc(f.Value.Items(), hasExpr):
			err = f.Key.Errorf("found %s in a group, whose rules must be a list under \"rules\"", document.Quote(key))
		}
		if err != nil {
			return g, err
		}
	}
	return g, nil
}

func hasExpr(v document.Value) bool { return v.Has("expr") }

// duration takes an empty string as unset, as the Prometheus operator does.
func duration(f document.Field) (time.Duration, error) {
	if f.Value.IsScalar() && f.Value.Text() == "" {
		return 0, nil
	}
	return f.Value.Millis(f.Key.Text())
}

// foreignLanguage returns why a vmalert group is not PromQL, or "".
func foreignLanguage(group document.Value) string {
	language := group.Get("type").Text()
	if language == "" || language == "prometheus" {
		return ""
	}
	return fmt.Sprintf("the group's type is %s, not PromQL", document.Quote(language))
}

func readRules(list document.Value, skip string) ([]Rule, error) {
	if !list.IsList() {
		return nil, list.Want("rules", "a list")
	}
	var rules []Rule
	for _, v := range list.Items() {
		if !v.Exists() {
			continue
		}
		if !v.IsMapping() {
			return nil, v.Want("a rule", "a mapping with an expr")
		}
		if _, err := v.Fields(); err != nil {
			return nil, err
		}
		r := Rule{Value: v, Record: v.Get("record").Text(), Alert: v.Get("alert").Text(), Expr: v.Get("expr")}
		r.Skip = cmp.Or(skip, r.fault())
		rules = append(rules, r)
	}
	return rules, nil
}

func (r *Rule) fault() string {
	switch {
	case r.Expr.Exists() && !r.Expr.IsScalar():
		return "expr is not a string: quote an expression that starts with { or ["
	case !r.Expr.Exists() && r.Has("data") && r.Has("title"):
		return "a Grafana-managed rule, not a Prometheus rule"
	case strings.TrimSpace(r.Expr.Text()) == "":
		return "the rule has no expr"
	case r.Record != "" && r.Alert != "":
		return "the rule has both record and alert"
	case r.Name() == "":
		return "the rule has neither record nor alert"
	}
	return ""
}
