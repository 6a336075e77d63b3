package input

import (
	"regexp"

	"github.com/planselect/planselect/internal/input/document"
)

// exprKey matches the key expr in YAML, in JSON, and in JSON within a string.
var exprKey = regexp.MustCompile(`expr(:|\\?")`)

// readString reads the file that a string holds. Most strings are no file, so
// only one with the name of a file, or with the key expr, is parsed.
func (r *reader) readString(name string, v document.Value) {
	if v.Text() != "" && (hasKnownExtension(name) || exprKey.MatchString(v.Text())) {
		r.readEmbedded(v.Embedded(r.ctx, name))
	}
}

// readPacked reads the file that a string holds in base64.
func (r *reader) readPacked(name string, v document.Value) {
	if v.Text() != "" {
		r.readEmbedded(v.Unpacked(r.ctx, name))
	}
}

// readEmbedded reads all of an embedded file or, like one in a folder, sets it aside.
func (r *reader) readEmbedded(tree *document.File, err error) {
	before := r.contents
	if err == nil {
		inner := reader{file: r.file, ctx: r.ctx, kinds: r.kinds, object: r.object, keys: r.keys}
		err = inner.readEach(tree.Roots())
	}
	if err != nil {
		r.contents = before
		r.setAside(err)
	}
}
