package rulefile

import (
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

// Surroundings is where some groups were found.
type Surroundings struct {
	// Object is the Kubernetes object around them, which may be absent.
	Object document.Value
	// Keys lead from the top of the file to them.
	Keys []string
	// Namespaced is for Mimir's own layouts, which put groups under the name of a namespace.
	Namespaced bool
}

var separators = strings.NewReplacer("-", "", "_", "")

// mention reports whether a key or the object's name holds one of some words,
// as "vmalert-rules" and "thanosRuler" do.
func (s Surroundings) mention(words ...string) bool {
	names := s.Object.Get("metadata", "name").Text() + " " + strings.Join(s.Keys, " ")
	names = separators.Replace(strings.ToLower(names))
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(names, word) })
}

// inSettings reports whether the groups lie within some other program's file, such
// as a chart's values.
func (s Surroundings) inSettings() bool {
	return !s.Object.Exists() && (len(s.Keys) > 1 || len(s.Keys) == 1 && !s.Namespaced)
}

// rulerOf tells the ruler by the strongest sign.
func (s Surroundings) rulerOf(groups []Group) Ruler {
	if ruler, told := objectRuler(s.Object); told {
		return ruler
	}
	// A ruler refuses a whole file for one foreign key, so one group speaks for all.
	switch byKeys := keysRuler(groups); {
	case s.Object.Get("kind").Text() == "PrometheusRule": // its name tells what it watches
		return byKeys
	case s.mention("vmalert", "victoriametricsalert"):
		return VMAlert
	case s.mention("thanosrule"):
		return Thanos
	case byKeys != Prometheus:
		return byKeys
	// The second word is where Prometheus's own chart takes its rules.
	case s.inSettings() && !s.mention("prometheus", "serverfiles", "mimir"):
		return UnknownRuler
	case s.Namespaced || s.inSettings() && s.mention("mimir"):
		return Mimir
	}
	return Prometheus
}

// Place tells groups that stand together where they were found.
func Place(groups []Group, s Surroundings) {
	ruler := s.rulerOf(groups)
	for i := range groups {
		g := &groups[i]
		g.Ruler, g.Namespace = ruler, s.Object.Get("metadata", "namespace").Text()
		if ruler == Loki {
			g.setOtherLanguage("a rule for Loki, in LogQL")
		}
	}
}

// objectRuler reports false where the object leaves the ruler to other signs.
func objectRuler(object document.Value) (ruler Ruler, told bool) {
	api, _, _ := strings.Cut(object.Get("apiVersion").Text(), "/")
	kind := object.Get("kind").Text()
	switch {
	// The label is the one by which Loki's chart finds its rules.
	case api == "loki.grafana.com" || object.Get("metadata", "labels").Has("loki_rule"):
		return Loki, true
	case kind == "VMRule":
		return VMAlert, true
	case kind == "PrometheusRule":
		return UnknownRuler, api != "monitoring.coreos.com" && api != ""
	}
	return UnknownRuler, object.Exists() && kind != "ConfigMap" && kind != "Secret"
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
