package input

import (
	"cmp"
	"slices"

	"github.com/planselect/planselect/internal/input/rulefile"
)

// applyConfigs gives each rule file the globals of the prometheus.yml that loads it.
//
// A config often names its rule files by their paths on the server. One that
// names none of the files here stands for those that no other names.
func (m *merger) applyConfigs(configs []rulefile.Config) {
	if len(configs) == 0 {
		return
	}
	unplaced := slices.DeleteFunc(slices.Clone(configs), func(c rulefile.Config) bool { return slices.ContainsFunc(m.RuleFiles, c.Loads) })
	coverAll := true
	for _, f := range m.RuleFiles {
		loading := slices.DeleteFunc(slices.Clone(configs), func(c rulefile.Config) bool { return !c.Loads(f) })
		if len(loading) == 0 {
			loading = unplaced
		}
		switch other := firstToDiffer(loading); {
		case len(loading) == 0:
			coverAll = false
		case other != nil:
			m.Notes = append(m.Notes, Remark{f.Path, "took no interval or offset from " + loading[0].At.Path + ", as " + other.At.Path + " has others"})
		default:
			loading[0].Apply(f)
		}
	}
	if coverAll && firstToDiffer(configs) == nil {
		// It is also the step of a subquery that states none.
		defaults := &m.settings.Workload.Defaults
		defaults.Interval = cmp.Or(defaults.Interval, configs[0].Interval)
	}
}

// firstToDiffer returns nil if all configs have the same globals.
func firstToDiffer(configs []rulefile.Config) *rulefile.Config {
	for i, c := range configs {
		if c.Globals != configs[0].Globals {
			return &configs[i]
		}
	}
	return nil
}
