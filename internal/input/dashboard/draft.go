package dashboard

import (
	"bytes"
	"slices"
	"strings"
)

// draft is PromQL that is being written, and knows what may come next. The
// text does not parse until its variables are filled in, so no parser can tell.
type draft struct {
	text []byte
	// quote is the one that opened the current string, or 0.
	quote byte
	// literal reports that the string is the value of a matcher with = or !=.
	literal                   bool
	escaped, comment          bool
	inMatchers, inRangeOrStep bool
	calls                     []call
	// closedMatching reports that the last parenthesis closed a list such as
	// on (job), which an operand follows.
	closedMatching bool
}

// call is an open parenthesis, with the word before it.
type call struct {
	name     string
	argument int
}

const space = " \t\r\n"

func (d *draft) writeString(text string) {
	for i := range len(text) {
		d.write(text[i])
	}
}

func (d *draft) write(c byte) {
	switch {
	case d.comment:
		d.comment = c != '\n'
	case d.escaped:
		d.escaped = false
	case d.quote != 0:
		d.escaped = c == '\\' && d.quote != '`'
		if c == d.quote {
			d.quote = 0
		}
	default:
		d.readMark(c)
	}
	d.text = append(d.text, c)
}

// readMark takes note of a character outside strings and comments.
func (d *draft) readMark(c byte) {
	switch last := len(d.calls) - 1; {
	case c == '"' || c == '\'' || c == '`':
		d.quote, d.literal = c, d.endsIn("=")
	case c == '#':
		d.comment = true
	case c == '{' || c == '}':
		d.inMatchers, d.closedMatching = c == '{', false
	case c == '[' || c == ']':
		d.inRangeOrStep = c == '['
	case c == '(':
		d.calls = append(d.calls, call{name: d.lastWord()})
	case c == ')' && last >= 0:
		d.closedMatching = slices.Contains(matchingWords, strings.ToLower(d.calls[last].name))
		d.calls = d.calls[:last]
	case c == ',' && last >= 0 && !d.inMatchers:
		d.calls[last].argument++
	}
}

// These words come before a list of labels.
var (
	matchingWords = []string{"on", "ignoring", "group_left", "group_right"}
	labelLists    = append([]string{"by", "without"}, matchingWords...)
)

// openCall returns the innermost open parenthesis, or the zero call.
func (d *draft) openCall() call {
	if len(d.calls) == 0 {
		return call{}
	}
	return d.calls[len(d.calls)-1]
}

func (d *draft) inLabelList() bool {
	return slices.Contains(labelLists, strings.ToLower(d.openCall().name))
}

// before returns the end of the text, without the space after it.
func (d *draft) before() string {
	return string(bytes.TrimRight(d.text[max(len(d.text)-near, 0):], space))
}

// endsIn reports whether the last character before any space is one of marks.
func (d *draft) endsIn(marks string) bool {
	before := d.before()
	return before != "" && strings.Contains(marks, before[len(before)-1:])
}

// lastWord returns the name or the number that the text ends in, or "".
func (d *draft) lastWord() string { return lastWord(d.before()) }

func lastWord(text string) string { return text[len(strings.TrimRightFunc(text, isWordRune)):] }

func isWordRune(r rune) bool {
	return r == '_' || r == '.' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}
