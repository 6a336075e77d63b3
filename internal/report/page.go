package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// page collects a text report.
type page struct{ text strings.Builder }

func (p *page) writeTo(w io.Writer) error {
	_, err := io.WriteString(w, p.text.String())
	return err
}

func (p *page) heading(title string) { fmt.Fprintf(&p.text, "\n%s\n", title) }

func (p *page) item(line string) { fmt.Fprintf(&p.text, "  %s\n", line) }

// more says how many items a list left out, if any.
func (p *page) more(n int) {
	if n > 0 {
		p.item("and " + whole(n) + " more; --format json lists all")
	}
}

// flushLeft makes a table of labels and values, with no indent.
const flushLeft = 0

// table aligns rows of equal length. The first columns, as many as numeric, are
// aligned right. (text/tabwriter aligns all columns one way.)
func (p *page) table(numeric int, rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if i < numeric {
				fmt.Fprintf(&line, "  %*s", widths[i], cell)
			} else {
				fmt.Fprintf(&line, "  %-*s", widths[i], cell)
			}
		}
		text := strings.TrimRight(line.String(), " ")
		if numeric == flushLeft {
			text = text[2:]
		}
		fmt.Fprintln(&p.text, text)
	}
}

// top returns up to n items, the heaviest first and equal ones in their order.
func top[T any](items []T, n int, weight func(T) float64) []T {
	sorted := slices.Clone(items)
	slices.SortStableFunc(sorted, func(a, b T) int { return cmp.Compare(weight(b), weight(a)) })
	return sorted[:min(n, len(sorted))]
}
