package report

import (
	"cmp"
	"io"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/internal/text/jsonout"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/milp"
)

// Size counts a memo and its model. docs/commands.md describes its JSON fields.
type Size struct {
	Queries     int            `json:"queries"`
	Groups      int            `json:"groups"`
	Candidates  int            `json:"candidates"`
	Edges       int            `json:"edges"`
	RuledOut    int            `json:"ruled_out"`
	Contexts    int            `json:"contexts"`
	Runs        int            `json:"runs"`
	Binaries    int            `json:"binaries"`
	Continuous  int            `json:"continuous"`
	Rows        int            `json:"rows"`
	Nonzeros    int            `json:"nonzeros"`
	Variables   map[string]int `json:"variables"`
	RowFamilies map[string]int `json:"row_families"`
	GroupList   []GroupSize    `json:"group_list"`

	// model keeps the families in the model's order.
	model milp.Size
}

// GroupSize counts one group.
type GroupSize struct {
	ID         memo.GroupID `json:"id"`
	Kind       string       `json:"kind"`
	Name       string       `json:"name"`
	Candidates int          `json:"candidates"`
	EdgesOut   int          `json:"edges_out"`
}

// NewSize describes the size of a model of m.
func NewSize(m *memo.Memo, model milp.Size) *Size {
	s := &Size{
		Queries: m.NumQueries(), Groups: model.Groups, Candidates: model.Candidates, Edges: model.Edges,
		RuledOut: model.RuledOut, Contexts: model.Contexts, Runs: model.Runs,
		Binaries: model.Binaries, Continuous: model.Continuous, Rows: model.Rows, Nonzeros: model.Nonzeros,
		Variables: byFamily(model.Variables), RowFamilies: byFamily(model.RowFamilies), model: model,
	}
	for _, g := range model.GroupList {
		group := m.Group(g.ID)
		s.GroupList = append(s.GroupList, GroupSize{g.ID, group.Kind, group.Name, g.Candidates, g.EdgesOut})
	}
	return s
}

func byFamily(counts []milp.Count) map[string]int {
	families := map[string]int{}
	for _, c := range counts {
		families[c.Family] = c.N
	}
	return families
}

// WriteJSON writes the size as one JSON object.
func (s *Size) WriteJSON(w io.Writer) error { return jsonout.Write(w, s) }

// maxGroupsShown keeps the text to a screen or so.
const maxGroupsShown = 40

// WriteText writes the totals and the groups with the most candidates.
func (s *Size) WriteText(w io.Writer) error {
	var out page
	out.table(flushLeft, [][]string{
		{"Memo", join(human.Count(s.Queries, "query", "queries"), human.Count(s.Groups, "group", "groups"),
			human.Count(s.Candidates, "candidate", "candidates"), human.Count(s.Edges, "edge", "edges")) +
			" (" + whole(s.RuledOut) + " more ruled out)"},
		{"Model", join(human.Count(s.Contexts, "context", "contexts"), human.Count(s.Runs, "run", "runs"),
			human.Count(s.Binaries, "binary", "binaries"), whole(s.Continuous)+" continuous",
			human.Count(s.Rows, "row", "rows"), human.Count(s.Nonzeros, "nonzero", "nonzeros"))},
		{"Variables", listFamilies(s.model.Variables)},
		{"Rows", listFamilies(s.model.RowFamilies)},
	})
	out.heading("Groups, most candidates first")
	rows := [][]string{{"id", "candidates", "edges out", "kind", "name"}}
	for _, g := range top(s.GroupList, maxGroupsShown, func(g GroupSize) float64 { return float64(g.Candidates) }) {
		rows = append(rows, []string{strconv.Itoa(int(g.ID)), whole(g.Candidates), whole(g.EdgesOut),
			human.Clip(cmp.Or(g.Kind, "-"), 12), human.Clip(g.Name, 72)})
	}
	out.table(3, rows)
	out.more(len(s.GroupList) - maxGroupsShown)
	return out.writeTo(w)
}

func listFamilies(counts []milp.Count) string {
	parts := make([]string, len(counts))
	for i, c := range counts {
		parts[i] = c.Family + " " + whole(c.N)
	}
	return join(parts...)
}

func join(parts ...string) string { return strings.Join(parts, ", ") }

func whole(n int) string { return humanize.Comma(int64(n)) }
