package dashboard

import (
	"cmp"
	"strings"

	"github.com/planselect/planselect/internal/input/document"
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

// plugin returns the plugin behind a data source, which is a name or a mapping
// with a type and a uid. It returns "" if the file does not say.
func (s sources) plugin(source document.Value) string {
	name := cmp.Or(source.Get("uid"), source).Text()
	if ref, ok := parseReference(name); ok && s[ref.name] != "" {
		return s[ref.name]
	}
	if kind := label(source, "type"); kind != "" && kind != "datasource" && !strings.HasPrefix(kind, "$") {
		return kind
	}
	// LogQL can pass for PromQL, so Loki is worth knowing by its usual name.
	switch name = strings.ToLower(strings.Trim(name, "- ")); name {
	case "grafana", "dashboard", "__expr__", "loki":
		return name
	}
	return ""
}

func speaksPromQL(plugin string) bool {
	plugin = strings.ToLower(plugin)
	return strings.Contains(plugin, "prometheus") ||
		strings.HasPrefix(plugin, "victoriametrics") && !strings.Contains(plugin, "logs")
}
