package dashboard

import (
	"regexp"
	"strings"
)

// reference is one use of a variable.
type reference struct {
	written, name, field string
	// format is as in ${v:csv}, and argument as in ${__to:date:seconds}.
	format, argument string
}

// spellings matches $v, [[v]], [[v:format]], ${v}, ${v.field} and ${v:format}.
var spellings = regexp.MustCompile(`^(?:\$(\w+)|\[\[(\w+)(?::(\w+))?\]\]|\$\{(\w+)(?:\.([\w.]{1,64}))?(?::([^}]{1,64}))?\})`)

// parseReference reads the reference that text starts with.
func parseReference(text string) (reference, bool) {
	if !strings.HasPrefix(text, "$") && !strings.HasPrefix(text, "[[") {
		return reference{}, false
	}
	m := spellings.FindStringSubmatch(text[:min(len(text), near)])
	if m == nil {
		return reference{}, false
	}
	format, argument, _ := strings.Cut(m[3]+m[6], ":")
	return reference{written: m[0], name: m[1] + m[2] + m[4], field: m[5], format: format, argument: argument}, true
}
