// Package figures keeps measured tables in the documentation current. The
// programs under it measure, and the command line links none of them.
package figures

import (
	"fmt"
	"os"
	"strings"
)

// Replace puts text between the lines "<!-- name -->" and "<!-- /name -->" of
// a Markdown file.
func Replace(path, name, text string) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("%w: run this from the root of the repository", err)
	}
	open, end := "<!-- "+name+" -->\n", "<!-- /"+name+" -->"
	before, rest, _ := strings.Cut(string(page), open)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return fmt.Errorf("%s has no section %q", path, name)
	}
	return os.WriteFile(path, []byte(before+open+text+end+after), 0o644)
}
