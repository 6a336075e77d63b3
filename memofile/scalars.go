package memofile

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/memo"
)

// The kinds of scalar, each with its own range in the schema.
type (
	number float64
	// amount is a cost, a size or a price.
	amount float64
	// factor is how often an input is read.
	factor float64
	weight float64
	// duration is text, since a number of seconds would lose nanoseconds.
	duration time.Duration
	// text is a string that may have bytes that are not UTF-8.
	text string

	timing          memo.Timing
	materialization memo.Materialization
	metric          memo.ErrorMetric
)

// The names are part of the format, in the order of the memo's constants.
var (
	timingNames          = []string{"query", "ingestion"}
	materializationNames = []string{"none", "shared", "kept"}
	metricNames          = []string{"exact", "rank", "relative", "absolute"}
)

func (d duration) MarshalText() ([]byte, error)        { return []byte(time.Duration(d).String()), nil }
func (t text) MarshalText() ([]byte, error)            { return []byte(t.valid()), nil }
func (t timing) MarshalText() ([]byte, error)          { return []byte(timingNames[t]), nil }
func (m materialization) MarshalText() ([]byte, error) { return []byte(materializationNames[m]), nil }
func (m metric) MarshalText() ([]byte, error)          { return []byte(metricNames[m]), nil }

// valid spells out the bytes that are not UTF-8. One replacement character for
// them all could give two groups the same key.
func (t text) valid() string {
	if utf8.ValidString(string(t)) {
		return string(t)
	}
	var valid strings.Builder
	for rest := string(t); rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&valid, `\x%02x`, rest[0])
		} else {
			valid.WriteString(rest[:size])
		}
		rest = rest[size:]
	}
	return valid.String()
}

// refuse stops at a value that has been read, and is not what it must be.
func (r *reader) refuse(start int, must string) {
	r.fail(fault{offset: start, must: must, quote: true})
}

// start returns the offset of the next value.
func (r *reader) start() int {
	r.peek()
	return r.at
}

// finite refuses null, which is what many JSON writers make of NaN.
func (r *reader) finite() float64 {
	value, ok := r.number()
	if !ok {
		r.refuse(r.at, "a finite number with no quotes")
	}
	return value
}

func (r *reader) amount() float64 {
	start := r.start()
	value := r.finite()
	if value < 0 || value > memo.MaxAmount {
		r.refuse(start, fmt.Sprintf("a number from 0 to %v, never negative", memo.MaxAmount))
	}
	return value
}

// positive refuses 0, which in a memo means that a value is not set.
func (r *reader) positive() float64 {
	start := r.start()
	value := r.finite()
	if value <= 0 {
		r.refuse(start, "above 0, or left out")
	}
	return value
}

func (r *reader) integer() int {
	if r.null() {
		return 0
	}
	start := r.start()
	value, ok := r.number()
	if !ok || value != math.Trunc(value) || math.Abs(value) > 1<<53 {
		r.fail(fault{offset: start, must: "a whole number"})
	}
	return int(value)
}

func (r *reader) queryID() memo.QueryID {
	start := r.start()
	id := r.integer()
	if id != int(int32(id)) || r.fault == nil && r.text[start] == 'n' {
		r.refuse(start, "the number of a query")
	}
	return memo.QueryID(id)
}

func (r *reader) boolean() bool {
	r.peek()
	for _, word := range [...]string{"true", "false", "null"} {
		if string(r.text[r.at:min(r.at+len(word), len(r.text))]) == word {
			r.at += len(word)
			return word == "true"
		}
	}
	r.want("true or false")
	return false
}

type parsedDuration struct {
	text  string
	value time.Duration
}

func (r *reader) duration() time.Duration {
	if r.null() {
		return 0
	}
	start := r.start()
	text := r.quoted(`a duration in quotes, such as "30s"`)
	if len(text) == 0 || string(text) != r.lastDuration.text {
		value, ok := document.ParseDuration(string(text))
		if !ok {
			r.refuse(start, "a duration such as 1.5ms or 1h30m")
		}
		r.lastDuration = parsedDuration{string(text), value}
	}
	return r.lastDuration.value
}

// oneOf returns the position of a name in a list.
func (r *reader) oneOf(names []string) uint8 {
	if r.null() {
		return 0
	}
	start := r.start()
	name := r.bytes()
	i := slices.IndexFunc(names, func(known string) bool { return known == string(name) })
	if i < 0 {
		r.refuse(start, "one of "+strings.Join(names, ", "))
	}
	return uint8(max(i, 0))
}

// maxWords keeps the table of words small enough to stay in the processor's cache.
const maxWords = 4096

// word reads a string that is likely to come again, and stores it once.
func (r *reader) word() string {
	text := r.bytes()
	word, ok := r.words[string(text)]
	if !ok {
		word = string(text)
		if len(r.words) < maxWords {
			r.words[word] = word
		}
	}
	return word
}
