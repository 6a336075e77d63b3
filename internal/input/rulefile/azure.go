package rulefile

import (
	"cmp"
	"strings"

	"github.com/planselect/planselect/internal/input/document"
)

// IsAzureGroup reports whether v is a group as a resource of an Azure template.
func IsAzureGroup(v document.Value) bool {
	return strings.EqualFold(v.Get("type").Text(), "Microsoft.AlertsManagement/prometheusRuleGroups")
}

// ReadAzureGroup reads a group of an Azure template, which has keys of its own.
func ReadAzureGroup(v document.Value) (Group, error) {
	g := Group{Value: v, Name: v.Get("name").Text()}
	if interval := v.Get("properties", "interval"); interval.Exists() && !isAzureFormula(interval) {
		// After its prefix, an ISO 8601 time such as PT1M30S is a duration in capitals.
		text, isTime := strings.CutPrefix(interval.Text(), "PT")
		var ok bool
		if g.Interval, ok = parseMillis(strings.ToLower(text)); !ok || !isTime {
			return g, interval.Want("interval", "a duration such as PT1M")
		}
	}
	rules := v.Get("properties", "rules")
	if !rules.IsList() {
		return g, cmp.Or(rules, v).Want("rules", "a list")
	}
	for _, item := range rules.Items() {
		r := Rule{Value: item, Record: item.Get("record").Text(), Alert: item.Get("alert").Text(), Expr: item.Get("expression")}
		switch {
		case item.Get("enabled").Text() == "false" || v.Get("properties", "enabled").Text() == "false":
			r.Skip = "the rule is not enabled"
		case isAzureFormula(r.Expr):
			r.Skip = "the expression is a formula of the Azure template: export the deployed group instead"
		default:
			r.Skip = r.fault()
		}
		g.Rules = append(g.Rules, r)
	}
	return g, nil
}

func isAzureFormula(v document.Value) bool { return strings.HasPrefix(v.Text(), "[") }
