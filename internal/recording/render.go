package recording

import (
	"context"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/recording/outdir"
	"github.com/planselect/planselect/internal/recording/yamledit"
)

// text is a file that is written out, or one that such a file holds in a string.
type text struct {
	*document.File
	relative string
}

// render writes the book into the texts that it was read from.
func (b *book) render(ctx context.Context) ([]outdir.File, error) {
	editors := editors{}
	for _, g := range b.groups {
		g.edit(editors.of(g.file.File))
	}
	for p, chart := range b.charts {
		editors.of(p.expr.File).Set(p.expr.Node, chart)
	}
	var wholes []text
	seen := map[*document.File]bool{}
	for _, t := range b.texts {
		if t.Host.Exists() && editors.of(t.File).Changed() && !seen[t.File] {
			seen[t.File] = true
			data, err := stored(t.File, editors)
			if err != nil {
				return nil, err
			}
			editors.of(t.Host.File).Set(t.Host.Node, string(data))
		}
		if t.Host.Exists() {
			t.File = t.Host.File
		}
		if !seen[t.File] {
			seen[t.File] = true
			wholes = append(wholes, t)
		}
	}
	var files []outdir.File
	for _, t := range wholes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		data, err := stored(t.File, editors)
		if err != nil {
			return nil, err
		}
		files = append(files, outdir.File{Source: t.Path, Relative: t.relative, Data: data, Changed: editors.of(t.File).Changed()})
	}
	return files, nil
}

// stored returns a file's edited text, in the encoding that it was read in.
func stored(f *document.File, editors editors) ([]byte, error) {
	edited, err := editors.of(f).Text()
	if err != nil {
		return nil, err
	}
	return f.Encoding.Encode(edited)
}

func (g *group) edit(editor *yamledit.Editor) {
	var pending [][]yamledit.Field
	for _, r := range g.rules {
		if r.source == nil {
			pending = append(pending, ruleFields(r.record, r.text))
			continue
		}
		for _, added := range pending {
			editor.InsertBefore(r.source.Node, added...)
		}
		pending = nil
		if r.changed() {
			editor.Set(r.source.Expr.Node, r.text)
		}
	}
	if g.added {
		editor.InsertBefore(g.source.Node, g.fields(pending)...)
	}
}

func ruleFields(record, expr string) []yamledit.Field {
	return []yamledit.Field{{Key: "record", Value: record}, {Key: "expr", Value: expr}}
}

// fields returns a new group with these rules, and the timing of g.
func (g *group) fields(rules [][]yamledit.Field) []yamledit.Field {
	fields := []yamledit.Field{{Key: "name", Value: g.name}, {Key: "interval", Value: normal.Duration(g.every)}}
	for _, key := range []string{"query_offset", "evaluation_delay"} {
		if offset := g.source.Get(key).Text(); offset != "" {
			fields = append(fields, yamledit.Field{Key: key, Value: offset})
		}
	}
	return append(fields, yamledit.Field{Key: "rules", Items: rules})
}
