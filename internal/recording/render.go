package recording

import (
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/recording/yamledit"
)

// File is the new text of a file with rules.
type File struct {
	// Source is the path that was read, and Relative its path below the folder
	// that it was found in.
	Source, Relative string
	Text             []byte
	Changed          bool
}

// render writes the book into the texts that it was read from.
func (b *book) render(warmUp bool) ([]File, error) {
	editors := map[*document.File]*yamledit.Editor{}
	editorOf := func(f *document.File) *yamledit.Editor {
		if editors[f] == nil {
			editors[f] = yamledit.New(f)
		}
		return editors[f]
	}
	for _, g := range b.groups {
		g.edit(editorOf(g.file.File), warmUp)
	}
	// A ConfigMap holds files in strings.
	for _, f := range b.files {
		if f.Host.Exists() && editorOf(f.File).Changed() {
			text, err := editorOf(f.File).Text()
			if err != nil {
				return nil, err
			}
			editorOf(f.Host.File).Set(f.Host.Node, string(text))
		}
	}
	var files []File
	done := map[*document.File]bool{}
	for _, f := range b.files {
		whole := f.File
		if f.Host.Exists() {
			whole = f.Host.File
		}
		if done[whole] {
			continue
		}
		done[whole] = true
		text, err := editorOf(whole).Text()
		if err != nil {
			return nil, err
		}
		files = append(files, File{Source: f.Path, Relative: f.Relative, Text: text, Changed: editorOf(whole).Changed()})
	}
	return files, nil
}

func (g *group) edit(editor *yamledit.Editor, warmUp bool) {
	var pending []*rule
	for _, r := range g.rules {
		if r.source == nil {
			pending = append(pending, r)
			continue
		}
		for _, added := range pending {
			editor.InsertBefore(r.source.Node, yamledit.Field{Key: "record", Value: added.record}, yamledit.Field{Key: "expr", Value: added.text})
		}
		pending = nil
		if r.changed() && !warmUp {
			editor.Set(r.source.Expr.Node, r.text)
		}
	}
}

// changed reports whether an existing rule has a new expression.
func (r *rule) changed() bool { return r.source != nil && len(r.reads) > 0 }
