package input

import (
	"cmp"
	"strings"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/promql"
)

func (r *reader) readReply(v document.Value) error {
	groups, err := rulefile.ReadReply(v)
	r.addGroups(v, groups)
	return err
}

func (r *reader) readGroups(parent document.Value) error {
	// Two files joined with no "---" between them have the key twice.
	if _, err := parent.Fields(); err != nil {
		return err
	}
	groups, err := rulefile.ReadGroups(parent.Get("groups"))
	rulefile.Place(groups, rulefile.Surroundings{Object: r.object, Keys: r.keys, Namespaced: parent.Has("namespace")})
	r.addGroups(parent, groups)
	return err
}

// readGroup reads a group that was found by a search. Outside a list of groups it
// is in the form of Mimir's API.
func (r *reader) readGroup(v document.Value) error {
	group, err := rulefile.ReadGroup(v)
	groups := []rulefile.Group{group}
	rulefile.Place(groups, rulefile.Surroundings{Object: r.object, Keys: r.keys, Namespaced: !r.parent.Has("groups")})
	r.addGroups(v, groups)
	return err
}

func (r *reader) readBareRules(list document.Value) error {
	group, err := rulefile.ReadBareRules(list, r.parent)
	r.addGroups(list, []rulefile.Group{group})
	return err
}

// addGroups adds groups to the rule file that holds v.
func (r *reader) addGroups(v document.Value, groups []rulefile.Group) {
	if r.ruleFile == nil {
		r.ruleFile = &rulefile.File{File: v.File, Relative: r.relative}
		r.rules = append(r.rules, r.ruleFile)
	}
	r.ruleLists++
	r.ruleFile.Groups = append(r.ruleFile.Groups, groups...)
}

func (r *reader) readAzureGroup(v document.Value) error {
	group, err := rulefile.ReadAzureGroup(v)
	r.azureGroups = append(r.azureGroups, group)
	return err
}

func (r *reader) readConfig(v document.Value) error {
	config, err := rulefile.ReadConfig(v)
	r.configs = append(r.configs, config)
	return err
}

// addGroup adds the rules of a group to the workload.
func (m *merger) addGroup(g *rulefile.Group) {
	every := cmp.Or(g.Interval, m.settings.Workload.Defaults.Interval, promql.DefaultInterval)
	// An offset moves the times at which the rules are evaluated back.
	phase := ((g.Phase-g.Offset)%every + every) % every
	group := m.groupName(g.Name)
	for i := range g.Rules {
		r := &g.Rules[i]
		q := promql.Query{
			Name: r.Name(), Kind: promql.RuleQuery, Expr: strings.TrimSpace(r.Expr.Text()), Group: group,
			Record: r.Record, Alert: r.Alert != "", Schedule: promql.Schedule{Interval: g.Interval, Phase: phase},
		}
		if r.Record != "" {
			q.Labels = g.Labels(r)
		}
		m.addOrSkip(entry{Query: q, at: r.Position(), nameAt: &r.Query, isRulersOwn: true}, r.Skip)
	}
}
