package milp

import (
	"bufio"
	"fmt"
	"io"

	"github.com/planselect/planselect/internal/solve/model"
	"github.com/planselect/planselect/internal/solve/rungraph"
)

// WriteLP writes the model in the CPLEX LP format. Names are generated, and
// comments say which column selects which run.
func (m *Model) WriteLP(w io.Writer) error {
	out, p := bufio.NewWriter(w), m.program
	m.writeLegend(out, `\`)
	fmt.Fprint(out, "Minimize\n cost:")
	for c, cost := range p.Cost {
		m.writeTerm(out, c, cost, c)
	}
	fmt.Fprintf(out, "\nSubject To\n %s: %s = 1\n", constantRow, m.columnName(int(model.One)))
	for r := range p.RowFamily {
		fmt.Fprintf(out, " %s:", m.rowName(r))
		for i := p.RowStart[r]; i < p.RowStart[r+1]; i++ {
			m.writeTerm(out, int(i-p.RowStart[r]), p.Value[i], int(p.Index[i]))
		}
		relation := "<="
		if p.RowLower[r] == p.RowUpper[r] {
			relation = "="
		}
		fmt.Fprintf(out, " %s %v\n", relation, p.RowUpper[r])
	}
	fmt.Fprint(out, "Bounds\n")
	for c, binary := range p.Integer {
		if !binary {
			fmt.Fprintf(out, " %v <= %s <= %v\n", p.Lower[c], m.columnName(c), p.Upper[c])
		}
	}
	fmt.Fprint(out, "Binary\n")
	for c, binary := range p.Integer {
		if binary {
			fmt.Fprintf(out, " %s\n", m.columnName(c))
		}
	}
	fmt.Fprint(out, "End\n")
	return out.Flush()
}

// constantRow repeats the bounds of the constant column, so that a model with
// no choice left still has a row. Some solvers need one.
const constantRow = "constant"

// termsPerLine keeps lines within the 255 characters that some readers allow.
const termsPerLine = 5

func (m *Model) writeTerm(out io.Writer, position int, coefficient float64, column int) {
	if position > 0 && position%termsPerLine == 0 {
		fmt.Fprint(out, "\n ")
	}
	fmt.Fprintf(out, " %+g %s", coefficient, m.columnName(column))
}

func (m *Model) columnName(c int) string { return fmt.Sprintf("%s_%d", m.program.ColumnFamily[c], c) }

// rowName has a prefix because a reader may take a leading E for an exponent.
func (m *Model) rowName(r int) string { return fmt.Sprintf("r%d_%s", r, m.program.RowFamily[r]) }

// writeLegend quotes the caller's text as ASCII, so that it cannot leave its
// comment, and shortens it.
func (m *Model) writeLegend(out io.Writer, comment string) {
	fmt.Fprintf(out, "%s To prove the optimum, set the solver's relative and absolute gaps to 0.\n", comment)
	fmt.Fprintf(out, "%s If it reports infeasible, confirm that without presolve, which can be wrong about it.\n", comment)
	g := m.graph
	for v, n := range g.Nodes {
		if n.Kind == rungraph.Run {
			c := g.Memo.Candidate(n.Candidate)
			run := fmt.Sprintf("%+q of %+q", c.Op, g.Memo.Group(c.Group).Name)
			fmt.Fprintf(out, "%s %s: candidate %d in %v context %d: %.160s\n",
				comment, m.columnName(int(m.program.X[v])), n.Candidate, g.Contexts[n.Context].Kind, n.Context, run)
		}
	}
}
