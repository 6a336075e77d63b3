package rulefile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planselect/planselect/internal/input/document"
)

// Ruler is the program that evaluates a group, as far as its file tells.
type Ruler int

// The rulers. A plain file with no key of another's is taken to be for Prometheus.
const (
	UnknownRuler Ruler = iota
	Prometheus
	Mimir
	Thanos
	VMAlert
	Loki
)

func (r Ruler) String() string {
	return [...]string{"an unknown ruler", "Prometheus", "Mimir", "Thanos", "vmalert", "Loki"}[r]
}

// ownKeys lists the keys of a group or a rule that only one ruler takes.
var ownKeys = []struct {
	ruler Ruler
	keys  []string
}{
	{VMAlert, []string{
		"type", "concurrency", "params", "headers", "notifier_headers", "tenant", "extra_filter_labels",
		"eval_offset", "eval_delay", "eval_alignment", "debug", "update_entries_limit",
	}},
	{Thanos, []string{"partial_response_strategy"}},
	{Mimir, []string{"source_tenants", "evaluation_delay", "align_evaluation_time_on_interval"}},
}

var separators = strings.NewReplacer("-", "", "_", "")

// RulerNamed returns the ruler that a name speaks of, as "vmalert-rules" and
// "thanosRuler" do. It knows only those whose files can pass for Prometheus's.
func RulerNamed(name string) Ruler {
	switch name = separators.Replace(strings.ToLower(name)); {
	case strings.Contains(name, "vmalert"), strings.Contains(name, "victoriametricsalert"):
		return VMAlert
	case strings.Contains(name, "thanosrule"):
		return Thanos
	}
	return UnknownRuler
}

// Place tells groups that stand together where they were found. The Kubernetes
// object around them may be absent, and sign is the ruler that a key around them
// names, if any. Namespaced is for Mimir's own layouts, which put groups under
// the name of a namespace.
func Place(groups []Group, object document.Value, sign Ruler, namespaced bool) {
	ruler := objectRuler(object)
	if ruler == Prometheus {
		ruler = cmp.Or(sign, ruler)
	}
	if ruler == Prometheus {
		// A ruler refuses a whole file for one foreign key, so one group speaks for all.
		ruler = keysRuler(groups)
	}
	if ruler == Prometheus && namespaced {
		ruler = Mimir
	}
	for i := range groups {
		g := &groups[i]
		g.Ruler, g.Namespace = ruler, object.Get("metadata", "namespace").Text()
		if ruler == Loki {
			g.setOtherLanguage("a rule for Loki, in LogQL")
		}
	}
}

// objectRuler returns Prometheus where the object leaves the ruler to the keys.
func objectRuler(object document.Value) Ruler {
	api, _, _ := strings.Cut(object.Get("apiVersion").Text(), "/")
	kind := object.Get("kind").Text()
	switch {
	// The label is the one by which Loki's chart finds its rules.
	case api == "loki.grafana.com" || object.Get("metadata", "labels").Has("loki_rule"):
		return Loki
	case kind == "VMRule":
		return VMAlert
	case kind == "PrometheusRule" && (api == "monitoring.coreos.com" || api == ""):
		return Prometheus
	case !object.Exists() || kind == "ConfigMap" || kind == "Secret":
		return cmp.Or(RulerNamed(object.Get("metadata", "name").Text()), Prometheus)
	}
	return UnknownRuler
}

func keysRuler(groups []Group) Ruler {
	if slices.ContainsFunc(groups, func(g Group) bool { return isBareSeconds(g.Get("interval")) }) {
		return VMAlert
	}
	for _, own := range ownKeys {
		ruleHasKey := func(r Rule) bool { return slices.ContainsFunc(own.keys, r.Has) }
		hasKey := func(g Group) bool {
			return slices.ContainsFunc(own.keys, g.Has) || slices.ContainsFunc(g.Rules, ruleHasKey)
		}
		if slices.ContainsFunc(groups, hasKey) {
			return own.ruler
		}
	}
	return Prometheus
}
