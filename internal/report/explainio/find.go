package explainio

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/memo"
)

// find returns the queries of a name or, failing that, of a source such as
// "rules.yaml:12". With no error there is at least one.
func find(problem *pipeline.Problem, name string) ([]memo.QueryID, error) {
	m := problem.Memo
	wanted := filepath.Clean(name)
	isSource := func(source string) bool {
		if source == "" {
			return false // Clean would make it ".".
		}
		source = filepath.Clean(source)
		return source == wanted || strings.HasSuffix(source, string(filepath.Separator)+wanted)
	}
	var byName, bySource []memo.QueryID
	for id := range memo.QueryID(m.NumQueries()) {
		if q := m.Query(id); q.Name == name {
			byName = append(byName, id)
		} else if isSource(q.Source) {
			bySource = append(bySource, id)
		}
	}
	if byName != nil {
		return byName, nil
	}
	if bySource != nil {
		return bySource, nil
	}
	for _, skip := range problem.Skipped {
		if skip.Name == name || isSource(skip.Source) {
			return nil, fmt.Errorf("%s: query %q was skipped: %s", skip.Source, name, skip.Reason)
		}
	}
	return nil, fmt.Errorf("no query is named %q; the nearest: %s", name, strings.Join(nearestNames(m, name), ", "))
}

// nearestNames puts the names that contain the wanted one first.
func nearestNames(m *memo.Memo, wanted string) []string {
	const suggestions, longest = 3, 200
	fold := func(s string) string { return strings.ToLower(human.Clip(s, longest)) }
	wanted = fold(wanted)
	distances := map[string]int{}
	var names []string
	for id := range memo.QueryID(m.NumQueries()) {
		name := m.Query(id).Name
		names, distances[name] = append(names, name), levenshtein.ComputeDistance(fold(name), wanted)
		if !strings.Contains(fold(name), wanted) {
			distances[name] += longest
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(a, b)) })
	names = slices.Compact(names)
	names = names[:min(len(names), suggestions)]
	for i, name := range names {
		names[i] = fmt.Sprintf("%q", name)
	}
	return names
}
