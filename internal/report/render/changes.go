package render

import (
	"io"
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// ChangesPage is what the rules command changed, for a reviewer.
type ChangesPage struct {
	Header
	// Sections with no changes are left out.
	Sections []Section
}

// Section is a ranked list, such as the changed rules or the new ones.
type Section struct {
	Title   string
	Changes []Change
}

// Change is an expression before and after. Old is empty for one that was added.
type Change struct {
	Name, Source string
	// Effect is what becomes of the result. It is shown as a caution unless Harmless.
	Effect   string
	Harmless bool
	// Saving is in words, and Weight sizes its bar against those of the others.
	Saving   string
	Weight   float64
	Old, New string
	// Facts are shown under the diff, a line each.
	Facts []string
}

// pageSection and pageChange are what the template reads.
type pageSection struct {
	Title   string
	Changes []pageChange
}

type pageChange struct {
	Change
	ID       string
	Rank     int
	Bar      float64
	Old, New []span
}

// Changes writes the page as one file that needs no network.
func Changes(w io.Writer, p ChangesPage) error {
	var heaviest float64
	for _, s := range p.Sections {
		for _, c := range s.Changes {
			heaviest = max(heaviest, c.Weight)
		}
	}
	var sections []pageSection
	ids := addresses{}
	for _, s := range p.Sections {
		section := pageSection{Title: s.Title}
		for i, c := range s.Changes {
			shown := pageChange{Change: c, ID: ids.of(c.Name), Rank: i + 1}
			if c.Weight > 0 {
				shown.Bar = c.Weight / heaviest
			}
			shown.Old, shown.New = diffWords(c.Old, c.New)
			section.Changes = append(section.Changes, shown)
		}
		if len(section.Changes) > 0 {
			sections = append(sections, section)
		}
	}
	page := shell{Header: p.Header, Command: "rules"}
	if len(sections) > 0 {
		page.Main = sections
	}
	return page.write(w, "changes")
}

// span is a stretch of an expression that the other side of a diff has or lacks.
type span struct {
	Text    string
	Changed bool
}

// word matches a name or a number, or any other mark, with the space after it.
var word = regexp.MustCompile(`(?:[\pL\pN_:.]+|\S)\s*`)

// diffWords marks the words in which two expressions differ. Layout is no
// difference, and nothing is marked in an expression that replaces none.
func diffWords(before, after string) (removed, added []span) {
	if before == "" {
		return nil, []span{{Text: after}}
	}
	a, b := word.FindAllString(before, -1), word.FindAllString(after, -1)
	var doneA, doneB int
	for _, d := range lcs.DiffLines(trimmed(a), trimmed(b)) {
		removed = appendSpans(removed, a[doneA:d.Start], a[d.Start:d.End])
		added = appendSpans(added, b[doneB:d.ReplStart], b[d.ReplStart:d.ReplEnd])
		doneA, doneB = d.End, d.ReplEnd
	}
	return appendSpans(removed, a[doneA:], nil), appendSpans(added, b[doneB:], nil)
}

func trimmed(words []string) []string {
	bare := make([]string, len(words))
	for i, w := range words {
		bare[i] = strings.TrimSpace(w)
	}
	return bare
}

// appendSpans adds words that stay, and then words that change. The space after
// the last of those is not marked.
func appendSpans(spans []span, same, changed []string) []span {
	text := strings.Join(changed, "")
	marked := strings.TrimRight(text, " \t\r\n")
	for _, s := range []span{{Text: strings.Join(same, "")}, {Text: marked, Changed: true}, {Text: text[len(marked):]}} {
		if s.Text != "" {
			spans = append(spans, s)
		}
	}
	return spans
}
