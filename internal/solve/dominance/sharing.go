package dominance

import (
	"slices"

	"github.com/planselect/planselect/memo"
)

var (
	private = memo.Placement{}
	shared  = memo.Placement{Materialization: memo.Shared}
)

// SharingIsOptional reports whether every shared candidate has an
// unmaterialized twin that is no worse. A group that only one query of a
// schedule group reaches then needs no shared run for that schedule.
func SharingIsOptional(m *memo.Memo) bool {
	for g := range memo.GroupID(m.NumGroups()) {
		if !hasTwins(m, g, shared, private) {
			return false
		}
	}
	return !survey(m).minimumReaders
}

// SharingIsFree reports whether every unmaterialized candidate of a contested
// group has a shared twin that is no worse, and no query could mind what lies
// under it. A schedule group then needs only shared runs of those groups.
func SharingIsFree(m *memo.Memo, contested map[memo.Schedule][]memo.GroupID) bool {
	checked := map[memo.GroupID]bool{}
	for _, groups := range contested {
		for _, g := range groups {
			if !checked[g] && !hasTwins(m, g, private, shared) {
				return false
			}
			checked[g] = true
		}
	}
	return !survey(m).perQuery
}

// hasTwins reports whether each of a group's candidates in one placement has a
// twin in another that is no worse.
func hasTwins(m *memo.Memo, g memo.GroupID, of, in memo.Placement) bool {
	twins := map[string][]*memo.Candidate{}
	for _, id := range m.Members(g) {
		if c := m.Candidate(id); c.Placement == in {
			twins[c.Op] = append(twins[c.Op], c)
		}
	}
	for _, id := range m.Members(g) {
		c := m.Candidate(id)
		isTwin := func(t *memo.Candidate) bool { return sameProperties(t, c) && noWorse(t, c) }
		if c.Placement == of && !slices.ContainsFunc(twins[c.Op], isTwin) {
			return false
		}
	}
	return true
}

// Contested returns, for each schedule group, the groups that two or more of
// its queries can reach within an evaluation, in order.
func Contested(m *memo.Memo) map[memo.Schedule][]memo.GroupID {
	bySchedule := map[memo.Schedule][]memo.QueryID{}
	for q := range memo.QueryID(m.NumQueries()) {
		s := m.Query(q).Schedule
		bySchedule[s] = append(bySchedule[s], q)
	}
	contested := map[memo.Schedule][]memo.GroupID{}
	for schedule, queries := range bySchedule {
		if len(queries) > 1 {
			contested[schedule] = reachedTwice(m, schedule, queries)
		}
	}
	return contested
}

func reachedTwice(m *memo.Memo, schedule memo.Schedule, queries []memo.QueryID) []memo.GroupID {
	const several = memo.QueryID(-1)
	reachedBy := map[memo.GroupID]memo.QueryID{}
	var groups []memo.GroupID
	for _, q := range queries {
		for stack := []memo.GroupID{m.Query(q).Root}; len(stack) > 0; {
			g := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			switch by, seen := reachedBy[g]; {
			case !seen:
				reachedBy[g] = q
			case by == q || by == several:
				continue
			default:
				reachedBy[g], groups = several, append(groups, g)
			}
			for _, id := range m.Members(g) {
				c := m.Candidate(id)
				if c.Placement.Timing == memo.QueryTime && c.Placement.Materialization != memo.Kept && schedule.Aligned(c.Alignment) {
					for i := range c.Inputs {
						stack = append(stack, c.Inputs[i].Group)
					}
				}
			}
		}
	}
	slices.Sort(groups)
	return groups
}
