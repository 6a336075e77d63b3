package milp

import (
	"bufio"
	"fmt"
	"io"

	"github.com/planselect/planselect/internal/solve/model"
)

// WriteMPS writes the model in free MPS format, with the names of [Model.WriteLP].
func (m *Model) WriteMPS(w io.Writer) error {
	out, p := bufio.NewWriter(w), m.program
	m.writeLegend(out, "*")
	fmt.Fprintf(out, "NAME planselect\nROWS\n N cost\n E %s\n", constantRow)
	type entry struct{ row, at int32 }
	byColumn := make([][]entry, len(p.Cost))
	for r := range p.RowFamily {
		kind := "L"
		if p.RowLower[r] == p.RowUpper[r] {
			kind = "E"
		}
		fmt.Fprintf(out, " %s %s\n", kind, m.rowName(r))
		for i := p.RowStart[r]; i < p.RowStart[r+1]; i++ {
			byColumn[p.Index[i]] = append(byColumn[p.Index[i]], entry{int32(r), i})
		}
	}
	fmt.Fprintf(out, "COLUMNS\n %s %s 1\n", m.columnName(int(model.One)), constantRow)
	for c, entries := range byColumn {
		name := m.columnName(c)
		fmt.Fprintf(out, " %s cost %v\n", name, p.Cost[c])
		for _, e := range entries {
			fmt.Fprintf(out, " %s %s %v\n", name, m.rowName(int(e.row)), p.Value[e.at])
		}
	}
	fmt.Fprintf(out, "RHS\n rhs %s 1\n", constantRow)
	for r, limit := range p.RowUpper {
		if limit != 0 {
			fmt.Fprintf(out, " rhs %s %v\n", m.rowName(r), limit)
		}
	}
	fmt.Fprint(out, "BOUNDS\n")
	for c, binary := range p.Integer {
		switch {
		case binary:
			fmt.Fprintf(out, " BV bound %s\n", m.columnName(c))
		case p.Lower[c] == p.Upper[c]:
			fmt.Fprintf(out, " FX bound %s %v\n", m.columnName(c), p.Upper[c])
		default:
			fmt.Fprintf(out, " UP bound %s %v\n", m.columnName(c), p.Upper[c])
		}
	}
	fmt.Fprint(out, "ENDATA\n")
	return out.Flush()
}
