package dominance

import (
	"slices"

	"github.com/planselect/planselect/memo"
)

var (
	private = memo.Placement{}
	shared  = memo.Placement{Materialization: memo.Shared}
)

// AnyShared reports whether the memo has a shared candidate.
func (f *Facts) AnyShared() bool { return slices.Contains(f.hasShared, true) }

// SharingIsOptional reports whether every shared candidate has an
// unmaterialized twin that is no worse. A group that an audience does not
// contest then needs no shared run for it.
func (f *Facts) SharingIsOptional() bool {
	if f.minimumReaders || f.loops {
		return false
	}
	for g, hasShared := range f.hasShared {
		if hasShared && !hasTwins(f.m, memo.GroupID(g), shared, private) {
			return false
		}
	}
	return true
}

// SharingIsFree reports whether every unmaterialized candidate of a contested
// group has a shared twin that is no worse, and no query could mind what lies
// under it. An audience then needs only shared runs of those groups.
func (f *Facts) SharingIsFree(contested map[Audience][]memo.GroupID) bool {
	if f.perQuery {
		return false
	}
	checked := make([]bool, f.m.NumGroups())
	for _, groups := range contested {
		for _, g := range groups {
			if !checked[g] && !hasTwins(f.m, g, private, shared) {
				return false
			}
			checked[g] = true
		}
	}
	return true
}

// hasTwins reports whether each of a group's candidates in one placement has a
// twin in another that is no worse.
func hasTwins(m *memo.Memo, g memo.GroupID, of, in memo.Placement) bool {
	// In the order of keys, twins differ in the last place, so they are neighbours.
	members := m.SortedMembers(g)
	for i, id := range members {
		c := m.Candidate(id)
		if c.Placement != of || c.Readers.AdmitsNone() {
			continue
		}
		isTwin := func(other memo.CandidateID) bool {
			// A plan that moves only some runs to the twin would set up both.
			twin := m.Candidate(other)
			return twin.Placement == in && twin.Setup == 0 && sameProperties(twin, c) && noWorse(twin, c)
		}
		if !slices.ContainsFunc(members[max(i-1, 0):min(i+2, len(members))], isTwin) {
			return false
		}
	}
	return true
}

// Audience is those who can read one run of a shared candidate: the queries of a
// schedule that have no weight, or the views of a refresh interval.
type Audience struct {
	Schedule memo.Schedule
	Refresh  bool
}

// Contested returns, for each audience, the groups that two or more of its
// members can reach within an evaluation, in order.
func Contested(m *memo.Memo) map[Audience][]memo.GroupID {
	// Each member of an audience is the groups that it reads.
	audiences := map[Audience][][]memo.GroupID{}
	for id := range memo.QueryID(m.NumQueries()) {
		if q := m.Query(id); q.Weight == 0 {
			a := Audience{Schedule: q.Schedule}
			audiences[a] = append(audiences[a], []memo.GroupID{q.Root})
		}
	}
	for _, id := range Refreshed(m) {
		c := m.Candidate(id)
		a := Audience{Schedule: memo.Schedule{Interval: c.Storage.Refresh}, Refresh: true}
		audiences[a] = append(audiences[a], appendInputGroups(nil, c))
	}
	contested := map[Audience][]memo.GroupID{}
	w := walker{m: m, reachedBy: make([]int, m.NumGroups())}
	for a, members := range audiences {
		if len(members) > 1 {
			contested[a] = w.reachedTwice(a.Schedule, members)
		}
	}
	return contested
}

// Refreshed returns the candidates that are refreshed at an interval.
func Refreshed(m *memo.Memo) []memo.CandidateID {
	var views []memo.CandidateID
	for id := range memo.CandidateID(m.NumCandidates()) {
		if m.Candidate(id).Storage.Refresh > 0 {
			views = append(views, id)
		}
	}
	return views
}

// walker numbers its walks, so that no audience needs to clear reachedBy.
type walker struct {
	m *memo.Memo
	// reachedBy holds the last walk that was first to reach each group.
	reachedBy []int
	walk      int
}

func (w *walker) reachedTwice(schedule memo.Schedule, members [][]memo.GroupID) []memo.GroupID {
	w.walk++
	several := w.walk // stands for more than one of the walks after it
	var groups, stack []memo.GroupID
	for _, roots := range members {
		w.walk++
		for stack = append(stack, roots...); len(stack) > 0; {
			g := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			switch by := w.reachedBy[g]; {
			case by < several:
				w.reachedBy[g] = w.walk
			case by == w.walk || by == several:
				continue
			default:
				w.reachedBy[g] = several
				groups = append(groups, g)
			}
			for _, id := range w.m.Members(g) {
				c := w.m.Candidate(id)
				if c.Placement.Timing == memo.QueryTime && c.Placement.Materialization != memo.Kept && schedule.Aligned(c.Alignment) {
					stack = appendInputGroups(stack, c)
				}
			}
		}
	}
	slices.Sort(groups)
	return groups
}

func appendInputGroups(groups []memo.GroupID, c *memo.Candidate) []memo.GroupID {
	for i := range c.Inputs {
		groups = append(groups, c.Inputs[i].Group)
	}
	return groups
}
