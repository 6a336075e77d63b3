package dag

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/planselect/planselect/internal/text/human"
)

// dotEscaper also escapes "&", because Graphviz reads HTML entities in labels.
var dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`)

func dotLabel(lines ...string) string {
	return `"` + dotEscaper.Replace(strings.Join(lines, "\n")) + `"`
}

// WriteDOT writes the plan for Graphviz. Arrows follow the data, from runs to queries.
func (p Picture) WriteDOT(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "digraph plan {\n  graph [rankdir=BT, fontname=Helvetica, labelloc=b, label=%s];\n", dotLabel(p.Caption))
	fmt.Fprintln(out, `  node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=11];`)
	for i := range p.Runs {
		run := &p.Runs[i]
		s := styleOf(run)
		fmt.Fprintf(out, "  r%d [label=%s, fillcolor=%q, color=%q];\n", run.ID, dotLabel(label(run)...), s.fill, s.stroke)
		for position, input := range run.Inputs {
			attributes := ""
			if name := operand(run, position); name != "" {
				attributes = " [label=" + dotLabel(name) + ", fontname=Helvetica, fontsize=10]"
			}
			fmt.Fprintf(out, "  r%d -> r%d%s;\n", input, run.ID, attributes)
		}
	}
	for i, q := range p.Queries {
		fmt.Fprintf(out, "  q%d [label=%s, fillcolor=%q, fontcolor=%q];\n",
			i, dotLabel(human.Clip(q.Name, labelWidth)), queryStyle.fill, queryStyle.text)
		if q.Root != nil {
			fmt.Fprintf(out, "  r%d -> q%d;\n", *q.Root, i)
		}
	}
	fmt.Fprintln(out, "}")
	return out.Flush()
}
