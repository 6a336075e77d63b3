package dashboard

import (
	"cmp"
	"strings"

	"github.com/planselect/planselect/internal/input/document"
)

// source is a data source. Either field is empty if the file does not say.
type source struct{ name, plugin string }

const (
	mixedPlugin      = "mixed"
	expressionPlugin = "__expr__"
)

// sources maps the variables and import inputs that stand for a data source to
// the id of its plugin.
type sources map[string]string

func readSources(dashboard document.Value, vars variables) sources {
	s := sources{}
	for _, input := range dashboard.Get("__inputs").Items() {
		s[input.Get("name").Text()] = label(input, "pluginId")
	}
	for name, v := range vars {
		if v.plugin != "" {
			s[name] = v.plugin
		}
	}
	return s
}

// find reads a data source, which is a name or a mapping with a type and a uid.
func (s sources) find(v document.Value) source {
	name := clip(cmp.Or(v.Get("uid"), v).Text())
	if ref, ok := parseReference(name); ok && s[ref.name] != "" {
		return source{name, s[ref.name]}
	}
	kind := label(v, "type")
	switch plain := strings.ToLower(strings.Trim(name, "- ")); {
	case plain == mixedPlugin || plain == expressionPlugin:
		return source{name, plain}
	case name == "-100":
		return source{name, expressionPlugin} // its uid until Grafana 9
	case kind != "" && kind != "datasource" && !strings.HasPrefix(kind, "$"):
		return source{name, kind}
	// LogQL can pass for PromQL, so Loki is worth knowing by its usual name.
	case plain == "grafana" || plain == "dashboard" || plain == "loki":
		return source{name, plain}
	}
	return source{name: name}
}

// over returns the source that a target with its own is sent to from a panel with s.
func (s source) over(own source) source {
	switch {
	case s.plugin == mixedPlugin || own.isExpression():
		return own
	case s.plugin == "":
		// The target's is the best evidence of what the panel's is.
		return source{cmp.Or(s.name, own.name), own.plugin}
	}
	return s
}

func (s source) isExpression() bool { return s.plugin == expressionPlugin }

// isForeign reports whether the source is known not to speak PromQL.
func (s source) isForeign() bool {
	plugin := strings.ToLower(s.plugin)
	isVictoriaMetrics := strings.HasPrefix(plugin, "victoriametrics") && !strings.Contains(plugin, "logs")
	return plugin != "" && !strings.Contains(plugin, "prometheus") && !isVictoriaMetrics
}

// mayBe reports whether the two can be one source of PromQL.
func (s source) mayBe(other source) bool {
	return !s.isForeign() && !other.isForeign() && (s.name == other.name || !s.isNamed() || !other.isNamed())
}

func (s source) isNamed() bool { return s.name != "" && !strings.HasPrefix(s.name, "$") }
