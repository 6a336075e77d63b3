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

// maxGroupLabels bounds the labels of a group, which each of its rules repeats.
const maxGroupLabels = 100

// Group is a list of rules that are evaluated in order.
type Group struct {
	// Value is the group's mapping.
	document.Value
	Name string
	// Interval is zero where the server's default applies.
	Interval time.Duration
	// Offset is how far in the past the rules are evaluated.
	Offset time.Duration
	// OffsetKnown reports that the group or a prometheus.yml states Offset.
	OffsetKnown bool
	// Phase is the time after each multiple of Interval at which vmalert starts.
	Phase time.Duration

	Ruler Ruler
	// Namespace is that of the Kubernetes object around the group, if any.
	Namespace string
	// OtherLanguage reports that the rules are not PromQL, and so are skipped.
	OtherLanguage bool
	// Reported marks a group from an API reply, which no server can load.
	Reported bool
	// Bare marks a list of rules that a chart's template makes a group of. Value
	// is then the list.
	Bare  bool
	Rules []Rule

	labels []document.Field
}

func (g *Group) setOtherLanguage(why string) {
	g.OtherLanguage = true
	for i := range g.Rules {
		g.Rules[i].Skip = why
	}
}

// Labels returns the labels that the group and its rule r set, or nil.
func (g *Group) Labels(r *Rule) map[string]string {
	ofRule, _ := r.Get("labels").Fields() // A repeated label is the server's to refuse.
	if len(g.labels)+len(ofRule) == 0 {
		return nil
	}
	labels := map[string]string{}
	for _, f := range slices.Concat(g.labels, ofRule) {
		labels[f.Key.Text()] = f.Value.Text()
	}
	return labels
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
			g.OffsetKnown = true
		case key == "eval_offset":
			g.Phase, err = signedDuration(f)
		case key == "labels":
			g.labels, err = groupLabels(f.Value)
		case key == "rules":
			g.Rules, err = readRules(f.Value)
		case key == "expr" || slices.ContainsFunc(f.Value.Items(), hasExpr):
			err = f.Key.Errorf("found %s in a group, whose rules must be a list under \"rules\"", document.Quote(key))
		}
		if err != nil {
			return g, err
		}
	}
	g.checkLanguage()
	return g, nil
}

// IsBareRules reports whether v is a list of rules, as a chart's values hold them.
func IsBareRules(v document.Value) bool {
	return slices.ContainsFunc(v.Items(), func(r document.Value) bool { return hasExpr(r) && (r.Has("record") || r.Has("alert")) })
}

// ReadBareRules reads a list of rules as one group, with the interval that the
// mapping around it may hold.
func ReadBareRules(list, parent document.Value) (g Group, err error) {
	g = Group{Value: list, Bare: true}
	g.Interval, _ = parseMillis(parent.Get("interval").Text())
	g.Rules, err = readRules(list)
	return g, err
}

func hasExpr(v document.Value) bool { return v.Has("expr") }

func groupLabels(v document.Value) ([]document.Field, error) {
	labels, err := v.Fields()
	if len(labels) > maxGroupLabels {
		return nil, v.Errorf("too many labels: the limit for a group is %d", maxGroupLabels)
	}
	return labels, err
}

// checkLanguage goes by vmalert's type of a group.
func (g *Group) checkLanguage() {
	if language := g.Get("type").Text(); language != "" && language != "prometheus" {
		g.setOtherLanguage(fmt.Sprintf("the group's type is %s, not PromQL", document.Quote(language)))
	}
}

func readRules(list document.Value) ([]Rule, error) {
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
		r.Skip = r.fault()
		rules = append(rules, r)
	}
	return rules, nil
}

func (r *Rule) fault() string {
	switch {
	case r.Expr.Exists() && !r.Expr.IsScalar():
		return "expr is not a string: quote an expression that starts with { or ["
	case strings.TrimSpace(r.Expr.Text()) == "":
		return "the rule has no expr"
	case r.Record != "" && r.Alert != "":
		return "the rule has both record and alert"
	case r.Name() == "":
		return "the rule has neither record nor alert"
	}
	return ""
}
