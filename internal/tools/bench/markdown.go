package main

import (
	"fmt"
	"log"
	"math"
	"strings"
	"time"
)

// table is a Markdown table with names in its first column and figures in the rest.
type table struct {
	heads []string
	rows  [][]string
}

func newTable(heads ...string) *table { return &table{heads: heads} }

// add also logs the row, as a section takes minutes.
func (t *table) add(cells ...string) {
	t.rows = append(t.rows, cells)
	log.Print(strings.Join(cells, "  "))
}

// String leaves out the columns that are empty in every row.
func (t *table) String() string {
	lines := make([]string, 2+len(t.rows))
	for column, head := range t.heads {
		cells, filled := []string{" " + head + " ", "--:"}, false
		if column == 0 {
			cells[1] = "---"
		}
		for _, row := range t.rows {
			cells = append(cells, " "+row[column]+" ")
			filled = filled || row[column] != ""
		}
		for i := 0; filled && i < len(lines); i++ {
			lines[i] += "|" + cells[i]
		}
	}
	if len(t.rows) == 0 {
		return ""
	}
	return strings.Join(lines, "|\n") + "|\n"
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

func percent(share float64) string {
	switch p := 100 * share; {
	case math.Abs(p) < 1e-6:
		return "0%"
	case math.Abs(p) < 1:
		return fmt.Sprintf("%.2g%%", p)
	default:
		return fmt.Sprintf("%.1f%%", p)
	}
}

// ifCompared returns a cell about the other program, or "" if there is none.
func (b *bench) ifCompared(cell string) string {
	if b.other == "" {
		return ""
	}
	return cell
}
