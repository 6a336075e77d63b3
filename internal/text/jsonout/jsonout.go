// Package jsonout writes the JSON that commands print.
package jsonout

import (
	"encoding/json"
	"io"
)

// Write writes a document, indented. Nothing is written if it cannot be encoded.
func Write(w io.Writer, document any) error { return write(w, document, "  ") }

// WriteLine writes a document on one line. It suits deep trees, whose
// indentation would outweigh them.
func WriteLine(w io.Writer, document any) error { return write(w, document, "") }

func write(w io.Writer, document any, indent string) error {
	encoder := json.NewEncoder(w)
	// People read this too, and an expression such as a > b should look like itself.
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	return encoder.Encode(document)
}
