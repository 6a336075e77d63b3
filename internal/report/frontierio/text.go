package frontierio

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/selection"
)

// WriteText writes a row for each point. Its last column says what the plan keeps
// that the one above does not, or that the first does not if they are ranked.
func (f *Frontier) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	heading, against := "budget", "row above"
	if f.ranked {
		heading, against = "plan", "first row"
	}
	fmt.Fprintf(table, "%s\tholds\tcost\tvs. first\tstatus\tkeeps, against the %s\n", heading, against)
	size := f.sizeWriter()
	var first, before *Point
	for i := range f.Points {
		p := &f.Points[i]
		name := size(p.Budget)
		if f.ranked {
			name = strconv.Itoa(i + 1)
		}
		if !p.Cost.Known() {
			fmt.Fprintf(table, "%s\t-\t-\t-\t%s\t%s\n", name, p.Status, human.Line(strings.TrimPrefix(p.Reason, p.Status+": ")))
			continue
		}
		first = cmp.Or(first, p)
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", name, size(p.HeldBytes), human.Cost(float64(p.Cost)),
			p.versus(first), p.statusText(), p.keepsAgainst(before))
		if before == nil || !f.ranked {
			before = p
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return out.Flush()
}

// sizeWriter writes sizes with as few digits as tell the budgets apart. On top of
// 1.5 GB of raw data, the bends may lie only megabytes from one another.
func (f *Frontier) sizeWriter() func(report.Figure) string {
	const fewest, most = 2, 7
	digits := fewest
	write := func(size report.Figure) string {
		switch {
		case !size.Known():
			return "none"
		case digits == fewest || size >= math.MaxInt64:
			return human.Bytes(float64(size))
		}
		return humanize.BytesN(uint64(size), digits)
	}
	for i := 1; i < len(f.Points) && !f.ranked; i++ {
		for digits < most && write(f.Points[i].Budget) == write(f.Points[i-1].Budget) {
			digits++
		}
	}
	return write
}

func (p *Point) versus(first *Point) string {
	switch change := float64(p.Cost/first.Cost - 1); {
	case p == first || !report.Figure(change).Known():
		return "-"
	case change < 0:
		return "-" + human.Percent(-change)
	default:
		return "+" + human.Percent(change)
	}
}

func (p *Point) statusText() string {
	if p.Status == selection.Feasible.String() {
		return p.Status + ", gap " + human.Percent(float64(1-p.Bound/p.Cost))
	}
	return p.Status
}

// keepsAgainst names what the plan keeps more and less than another, which may be nil.
func (p *Point) keepsAgainst(other *Point) string {
	const namesWidth = 60
	if other == nil {
		return cmp.Or(human.Names(namesOnlyIn(p.Keeps, nil), namesWidth), "nothing")
	}
	var parts []string
	if added := namesOnlyIn(p.Keeps, other.Keeps); added != nil {
		parts = append(parts, "adds "+human.Names(added, namesWidth))
	}
	if dropped := namesOnlyIn(other.Keeps, p.Keeps); dropped != nil {
		parts = append(parts, "drops "+human.Names(dropped, namesWidth))
	}
	return cmp.Or(strings.Join(parts, "; "), "the same")
}

func namesOnlyIn(these, others []Kept) []string {
	elsewhere := map[string]bool{}
	for _, k := range others {
		elsewhere[k.Key] = true
	}
	var names []string
	for _, k := range these {
		if !elsewhere[k.Key] {
			names = append(names, k.name)
		}
	}
	return names
}
