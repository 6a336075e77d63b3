package memofile

import (
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// cursor reads JSON values from text whose shape the caller knows.
//
// Reading a large memo can take longer than solving it, and a general decoder
// is several times slower than this. The cursor only accepts or stops. What it
// stopped at is for the JSON library to say: see [source.explain].
type cursor struct {
	text []byte
	at   int
	// fault is the first thing that was wrong. From then on the text has ended.
	fault *fault
	// keys is a stack of the keys that the open objects have had so far.
	keys [][]byte
}

// fail stops the cursor at a value.
func (c *cursor) fail(f fault) {
	if c.fault == nil {
		c.fault = &f
	}
	c.at = len(c.text)
}

// want stops the cursor at the next value, which is not what it must be.
func (c *cursor) want(what string) { c.fail(fault{offset: c.at, must: what}) }

// peek skips white space and returns the next byte, or 0 at the end.
func (c *cursor) peek() byte {
	for ; c.at < len(c.text); c.at++ {
		if b := c.text[c.at]; b > ' ' || b != ' ' && b != '\n' && b != '\t' && b != '\r' {
			return b
		}
	}
	return 0
}

func (c *cursor) accept(b byte) bool {
	if c.peek() != b {
		return false
	}
	c.at++
	return true
}

// null reads a null if that is next. It stands for an absent value.
func (c *cursor) null() bool {
	if c.peek() != 'n' || string(c.text[c.at:min(c.at+4, len(c.text))]) != "null" {
		return false
	}
	c.at += len("null")
	return true
}

// open reads the bracket of an object or a list, and reports whether an entry
// follows. A null counts as empty.
func (c *cursor) open(opening, closing byte, what string) bool {
	if c.accept(opening) {
		return !c.accept(closing)
	}
	if !c.null() {
		c.want(what)
	}
	return false
}

// more reads what follows an entry, and reports whether another one comes.
func (c *cursor) more(closing byte) bool {
	if c.accept(',') {
		return true
	}
	if !c.accept(closing) {
		c.want("valid JSON")
	}
	return false
}

// list calls read at each entry of a list of at most limit.
func (c *cursor) list(limit int, read func()) {
	c.peek()
	start := c.at
	for n, more := 0, c.open('[', ']', "a list"); more; n, more = n+1, c.more(']') {
		if n == limit {
			c.fail(tooLong(start, limit))
			return
		}
		read()
	}
}

// entries calls read at each value of an object, with its key and the offset
// of that. It does not look for repeated keys.
func (c *cursor) entries(read func(key []byte, offset int)) {
	for more := c.open('{', '}', "an object"); more; more = c.more('}') {
		c.peek()
		offset := c.at
		key := c.quoted("valid JSON")
		if !c.accept(':') {
			c.want("valid JSON")
			return
		}
		read(key, offset)
	}
}

// object calls read at each value of an object with the keys of Entry. read
// reports whether it knew the key.
func object[Entry any](c *cursor, read func(key []byte) bool) {
	outer := len(c.keys)
	c.entries(func(key []byte, offset int) {
		for _, earlier := range c.keys[outer:] {
			if string(earlier) == string(key) {
				c.fail(fault{offset: offset, must: "valid JSON"})
				return
			}
		}
		c.keys = append(c.keys, key)
		if !read(key) {
			c.fail(unknownKey[Entry](offset))
		}
	})
	c.keys = c.keys[:outer]
}

// plain marks the bytes that stand for themselves in a string.
var plain = func() (plain [256]bool) {
	for b := ' '; b < utf8.RuneSelf; b++ {
		plain[b] = b != '"' && b != '\\'
	}
	return plain
}()

// quoted reads a string. The result may be a part of the text.
func (c *cursor) quoted(what string) []byte {
	if c.peek() != '"' {
		c.want(what)
		return nil
	}
	rest := c.text[c.at+1:]
	for i, b := range rest {
		if plain[b] {
			continue
		}
		if b != '"' {
			break
		}
		c.at += i + 2
		return rest[:i]
	}
	end := c.endOfString(c.at)
	value, err := jsontext.AppendUnquote(nil, c.text[c.at:end])
	if err != nil {
		c.want(what)
		return nil
	}
	c.at = end
	return value
}

// endOfString returns the offset after the string that starts at an offset.
func (c *cursor) endOfString(start int) int {
	for i := start + 1; i < len(c.text); i++ {
		switch c.text[i] {
		case '"':
			return i + 1
		case '\\':
			i++
		}
	}
	return len(c.text)
}

// bytes reads a string, or a null as an empty one.
func (c *cursor) bytes() []byte {
	if c.null() {
		return nil
	}
	return c.quoted("a string")
}

// number reads a finite number, or reports false and stays where it is.
func (c *cursor) number() (float64, bool) {
	c.peek()
	end := c.at
	next := func(a, b byte) bool {
		found := end < len(c.text) && (c.text[end] == a || c.text[end] == b)
		if found {
			end++
		}
		return found
	}
	digits := func() bool {
		start := end
		for end < len(c.text) && c.text[end]-'0' <= 9 {
			end++
		}
		return end > start
	}
	next('-', '-')
	valid := next('0', '0') || digits()
	if next('.', '.') {
		valid = valid && digits()
	}
	if next('e', 'E') {
		next('+', '-')
		valid = valid && digits()
	}
	value, err := strconv.ParseFloat(string(c.text[c.at:end]), 64)
	if !valid || err != nil {
		return 0, false
	}
	c.at = end
	return value, true
}

// skip passes over a value that will be read later, and so checks nothing. It
// returns the number of the value's entries.
func (c *cursor) skip() (entries int) {
	for depth := 0; c.at < len(c.text); c.at++ {
		switch c.text[c.at] {
		case '"':
			c.at = c.endOfString(c.at) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth < 0 {
				return entries + 1
			}
		case ',':
			if depth == 0 {
				return entries + 1
			}
			if depth == 1 {
				entries++
			}
		}
	}
	return entries + 1
}
