package term

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/prometheus/prometheus/promql/parser"
)

// Source is an expression as its author wrote it.
type Source struct {
	// text is what was written, and parsed the same with stand-ins of equal length
	// for any variables outside strings.
	text, parsed string
	tokens       []parser.Item
}

// NewSource returns the source of a text that parses.
func NewSource(text string) *Source {
	s := &Source{text: text, parsed: text}
	for lexer := parser.Lex(text); ; {
		var token parser.Item
		if lexer.NextItem(&token); token.Typ == parser.EOF || token.Typ == parser.ERROR {
			return s
		}
		s.tokens = append(s.tokens, token)
	}
}

// ParseTemplate reads a panel's expression, whose variables stay as they are in
// strings. It reports false if one elsewhere is neither a duration nor a number.
func ParseTemplate(text string) (*Source, *Term, bool) {
	// A matcher is written out in double quotes, where a value needs other escapes.
	if strings.Contains(text, "`") && HasVariable(text) {
		return nil, nil, false
	}
	parsed := token.ReplaceAllStringFunc(text, func(word string) string {
		if !startsWithVariable(word) {
			return word
		}
		return fmt.Sprintf("%-*s", len(word), "1s")
	})
	t, err := Parse(parsed)
	if err != nil || len(parsed) != len(text) {
		return nil, nil, false
	}
	s := NewSource(parsed)
	s.text = text
	return s, t, true
}

// Span is the tokens of one term, with the comments between them.
type Span []parser.Item

func (s Span) start() int { return int(s[0].Pos) }
func (s Span) end() int   { return int(s[len(s)-1].PositionRange().End) }

// ReadsRequest reports whether the span calls start(), end(), step() or range(),
// which mean something else in each request. A term cannot tell, as its durations
// are resolved.
func (s Span) ReadsRequest() bool {
	for i, token := range s[1:] {
		if token.Typ == parser.LEFT_PAREN && slices.Contains([]string{"start", "end", "step", "range"}, strings.ToLower(s[i].Val)) {
			return true
		}
	}
	return false
}

// Find returns the span of a term of the source. The parser's idea of where a
// term ends can be off near a comment, so Find reads the span back, and reports
// false if that gives another term, or holds a variable outside a string.
func (s *Source) Find(t *Term) (Span, bool) {
	at := t.Expr.PositionRange()
	first := sort.Search(len(s.tokens), func(i int) bool { return s.tokens[i].Pos >= at.Start })
	last := sort.Search(len(s.tokens), func(i int) bool { return s.tokens[i].Pos >= at.End })
	for last > first && s.tokens[last-1].Typ == parser.COMMENT {
		last--
	}
	if last <= first {
		return nil, false
	}
	span := Span(s.tokens[first:last])
	written := s.text[span.start():span.end()]
	read, err := Parse(written)
	return span, err == nil && written == s.parsed[span.start():span.end()] && read.Normal.ID == t.Normal.ID
}

// Replacement is the new text of a span. It must bind as tightly as a selector.
type Replacement struct {
	Span Span
	Text string
}

// Replace returns the source with the replacements, which are in order and do
// not overlap. The comments of a span move in front of its replacement.
func (s *Source) Replace(replacements []Replacement) string {
	var text strings.Builder
	done := 0
	for _, r := range replacements {
		start, end := r.Span.start(), r.Span.end()
		text.WriteString(s.text[done:start])
		// In "a or(b)+c" and "sum(a)or b", a parenthesis is all that ends a word.
		if start > 0 && isWordByte(s.text[start-1]) {
			text.WriteByte(' ')
		}
		line := s.text[strings.LastIndexByte(s.text[:start], '\n')+1:]
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		for _, token := range r.Span {
			if token.Typ == parser.COMMENT {
				text.WriteString(token.Val + "\n" + indent)
			}
		}
		text.WriteString(r.Text)
		if end < len(s.text) && isWordByte(s.text[end]) {
			text.WriteByte(' ')
		}
		done = end
	}
	return text.String() + s.text[done:]
}

func isWordByte(b byte) bool {
	return b == '_' || b >= '0' && b <= '9' || b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z'
}
