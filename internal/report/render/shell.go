// Package render writes the HTML pages: that of a plan, and that of the changes
// of the rules command. Each is one file that needs no network, and in which
// users' text stays text.
package render

import (
	"embed"
	"html/template"
	"io"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/planselect/planselect/internal/text/human"
)

//go:embed page/*.html page/*.css page/*.js page/dagre/dagre.min.js*
var files embed.FS

// Header is the top of a page. Every figure comes worded, so that a page and
// the text of the same report agree.
type Header struct {
	// Status is "optimal", or another word, which is then shown as a caution.
	Status            string
	Headline, Summary string
	Figures           []Figure
	Notices           []Notice
}

// Figure is a number in a card of its own.
type Figure struct {
	Title, Value, Note string
	// Bar is the filled part of a bar, up to 1. With 0 there is no bar.
	Bar float64
	// Mark, if set, singles the card out, as in "this plan".
	Mark string
}

// Notice is a list that opens on a click. One with no items is left out.
type Notice struct {
	Title string
	Items []Item
	// Open shows the list from the start.
	Open bool
	// Uncounted is for prose, whose number of items says nothing.
	Uncounted bool
}

// Item is an entry of a notice. Any field may be empty.
type Item struct {
	Name, Source, Text, Code string
	// Subjects are listed as links that search the page.
	Subjects []string
}

// Lines returns an item for each line of text.
func Lines(lines []string) []Item {
	items := make([]Item, len(lines))
	for i, line := range lines {
		items[i].Text = line
	}
	return items
}

// shell is a page: a header, and a main part with its own template, style and scripts.
type shell struct {
	Header
	Command string
	// Main is what the main part's template reads. If it is nil, there is only the header.
	Main   any
	Style  template.CSS
	Script template.JS
}

// write writes one file that needs no network. The main part is name.html,
// name.css and name.js, which runs after the other scripts.
func (s shell) write(w io.Writer, name string, scripts ...string) error {
	t, err := template.New("shell.html").Funcs(template.FuncMap{
		"line":    human.Line,
		"code":    code,
		"count":   func(n int) string { return humanize.Comma(int64(n)) },
		"percent": func(part float64) string { return strconv.FormatFloat(100*min(max(part, 0), 1), 'f', 1, 64) + "%" },
	}).ParseFS(files, "page/shell.html", "page/"+name+".html")
	if err != nil {
		return err
	}
	style, err := concatenate("shell.css", name+".css")
	if err != nil {
		return err
	}
	script, err := concatenate(append(scripts, "shell.js", name+".js")...)
	if err != nil {
		return err
	}
	s.Style, s.Script = template.CSS(style), template.JS(script)
	return t.Execute(w, s)
}

// code is [human.Line] for text that keeps its lines and indentation.
func code(text string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(text), "\n")
	for i, line := range lines {
		lines[i] = human.Line(line)
	}
	return strings.Join(lines, "\n")
}

func concatenate(names ...string) (string, error) {
	var all strings.Builder
	for _, name := range names {
		text, err := files.ReadFile("page/" + name)
		if err != nil {
			return "", err
		}
		all.Write(text)
	}
	return all.String(), nil
}

// addresses gives out the IDs by which a page's address names its entries. They
// are names, so that a link still works in a later report on the same files.
type addresses map[string]int

func (taken addresses) of(name string) string {
	id := name
	for id == "" || taken[id] > 0 {
		taken[name]++
		id = name + "#" + strconv.Itoa(taken[name])
	}
	taken[id] = 1
	return id
}
