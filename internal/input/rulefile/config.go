package rulefile

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/promql"
)

// Config is what a prometheus.yml says of rules.
type Config struct {
	At document.Position
	Globals
	// patterns holds rule_files, as absolute paths.
	patterns []string
}

// Globals stand in for the interval and the offset that a group leaves out.
type Globals struct{ Interval, Offset time.Duration }

// IsConfig reports whether v is a prometheus.yml. Many other programs have the
// keys global and scrape_configs, so only those about rules count.
func IsConfig(v document.Value) bool {
	global := v.Get("global")
	return v.Has("rule_files") || global.Has("evaluation_interval") || global.Has("rule_query_offset")
}

// ReadConfig reads a prometheus.yml.
func ReadConfig(v document.Value) (Config, error) {
	c := Config{At: v.Position()}
	fields, err := v.Get("global").Fields()
	for _, f := range fields {
		switch key := f.Key.Text(); {
		case err != nil || !f.Value.Exists():
		case key == "evaluation_interval":
			c.Interval, err = duration(f)
		case key == "rule_query_offset":
			c.Offset, err = duration(f)
		}
	}
	c.Interval = cmp.Or(c.Interval, promql.DefaultInterval)
	for _, item := range v.Get("rule_files").Items() {
		pattern := item.Text()
		if !filepath.IsAbs(pattern) {
			pattern = absolute(filepath.Join(filepath.Dir(v.File.Path), pattern))
		}
		c.patterns = append(c.patterns, pattern)
	}
	return c, err
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path) // With no working folder, nothing matches.
	return whole
}

// Loads reports whether the config's rule_files names f where it lies now.
func (c Config) Loads(f *File) bool {
	path := absolute(f.Path)
	return slices.ContainsFunc(c.patterns, func(pattern string) bool {
		matched, _ := filepath.Match(pattern, path) // A malformed pattern matches nothing.
		return matched
	})
}

// Apply gives the globals to the groups of f that Prometheus evaluates.
func (g Globals) Apply(f *File) {
	for i := range f.Groups {
		group := &f.Groups[i]
		if group.Ruler != Prometheus || group.Reported {
			continue
		}
		group.Interval = cmp.Or(group.Interval, g.Interval)
		if !group.OffsetKnown {
			group.Offset, group.OffsetKnown = g.Offset, true
		}
	}
}
