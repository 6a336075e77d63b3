package dag

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/planselect/planselect/internal/text/human"
)

// mermaidLabel writes as an entity code each ASCII mark that is not known to be
// inert. Mermaid reads HTML, Markdown, maths, icons and directives in labels.
func mermaidLabel(lines ...string) string {
	var b strings.Builder
	for i, line := range lines {
		if i > 0 {
			b.WriteString("<br>")
		}
		for _, r := range line {
			if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ,.()[]{}=/+-", r) {
				b.WriteRune(r)
			} else {
				fmt.Fprintf(&b, "#%d;", r)
			}
		}
	}
	if b.Len() == 0 {
		return `" "` // An empty label is a syntax error.
	}
	return `"` + b.String() + `"`
}

// WriteMermaid writes the plan as a flowchart. Arrows follow the data, from runs to queries.
func (p Picture) WriteMermaid(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "flowchart BT\n  %%%% %s\n", p.Caption)
	for i := range p.Runs {
		run := &p.Runs[i]
		fmt.Fprintf(out, "  r%d[%s]:::%s\n", run.ID, mermaidLabel(label(run)...), styleOf(run).name)
		for position, input := range run.Inputs {
			arrow := "-->"
			if name := operand(run, position); name != "" {
				arrow += "|" + mermaidLabel(name) + "|"
			}
			fmt.Fprintf(out, "  r%d %s r%d\n", input, arrow, run.ID)
		}
	}
	for i, q := range p.Queries {
		fmt.Fprintf(out, "  q%d([%s]):::%s\n", i, mermaidLabel(human.Clip(q.Name, labelWidth)), queryStyle.name)
		if q.Root != nil {
			fmt.Fprintf(out, "  r%d --> q%d\n", *q.Root, i)
		}
	}
	for _, s := range []style{queryStyle, ownStyle, sharedStyle, keptStyle} {
		fmt.Fprintf(out, "  classDef %s fill:%s,stroke:%s,color:%s\n", s.name, s.fill, s.stroke, s.text)
	}
	return out.Flush()
}
