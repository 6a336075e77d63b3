// Package human words numbers, lists and users' text for a person to read.
package human

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/planselect/planselect/memo"
)

// Cost returns three significant digits, and all of a whole part that is longer.
func Cost(v float64) string {
	if v >= 999.5 && v < 1e15 {
		return humanize.Comma(int64(math.Round(v)))
	}
	if v >= 1e-6 && v < 1e-4 {
		// Among plain decimals, an exponent makes a small number look large.
		return strings.TrimRight(strconv.FormatFloat(v, 'f', 2-int(math.Floor(math.Log10(v))), 64), "0")
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

// Percent returns a fraction as a percentage. Only rounding noise is
// rounded to 0% or 100%.
func Percent(fraction float64) string {
	p := 100 * fraction
	switch {
	case math.Abs(p) < 1e-7:
		return "0%"
	case p < 0:
		return "-" + strings.TrimPrefix(Percent(-fraction), "<")
	case p < 0.1:
		return "<0.1%"
	case p > 99.9 && p < 100-1e-9:
		return ">99.9%"
	case p < 10 || p > 99 && p < 100:
		return strings.TrimSuffix(strconv.FormatFloat(p, 'f', 1, 64), ".0") + "%"
	default:
		return humanize.Commaf(math.Round(p)) + "%"
	}
}

// Duration returns a duration as Prometheus writes it, as in "1h30m". Below a
// minute it keeps three significant digits.
func Duration(seconds float64) string {
	if seconds >= 60 && seconds < math.MaxInt64/1e9 {
		return wholeSeconds(int64(math.Round(seconds)))
	}
	for _, unit := range []string{"s", "ms", "µs"} {
		if seconds >= 0.9995 || seconds == 0 {
			return Cost(seconds) + unit
		}
		seconds *= 1000
	}
	return Cost(seconds) + "ns"
}

// wholeSeconds uses years and weeks only where they leave no rest, since 90d
// reads better than 12w6d. Prometheus's own code for this is not to be linked here.
func wholeSeconds(left int64) string {
	const day = 24 * 60 * 60
	var text string
	for _, unit := range []struct {
		name    string
		seconds int64
	}{{"y", 365 * day}, {"w", 7 * day}, {"d", day}, {"h", 60 * 60}, {"m", 60}, {"s", 1}} {
		if left >= unit.seconds && (unit.seconds <= day || left%unit.seconds == 0) {
			text += strconv.FormatInt(left/unit.seconds, 10) + unit.name
			left %= unit.seconds
		}
	}
	return text
}

// Accuracy returns "exact", or the bound, as in "rank ε=0.01 δ=0.01".
func Accuracy(a memo.Accuracy) string {
	if a.Metric == memo.Exact {
		return a.Metric.String()
	}
	return fmt.Sprintf("%s ε=%.2g δ=%.2g", a.Metric, a.Epsilon, a.Delta)
}

// Bytes returns a size, as in "1.2 GB".
func Bytes(n float64) string {
	if n >= math.MaxInt64 {
		return Cost(n) + " B"
	}
	return humanize.Bytes(uint64(math.Round(n)))
}

// Count returns a number with its noun, as in "1 query" or "2,570 queries".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return humanize.Comma(int64(n)) + " " + many
}

// Line keeps text on one line and away from a terminal's controls. It writes
// line breaks, control characters, changes of direction and bytes that are not
// UTF-8 as Go escapes.
func Line(s string) string {
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		invalid := r == utf8.RuneError && size == 1
		if invalid || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control, unicode.Noncharacter_Code_Point) {
			quoted := strconv.QuoteToASCII(s[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

// Clip is [Line] in at most width characters. It cuts from the middle, since
// similar names and expressions mostly differ at one end.
func Clip(s string, width int) string {
	runes := []rune(Line(s))
	if len(runes) <= width {
		return string(runes)
	}
	tail := (width - 1) * 2 / 5
	return string(runes[:width-1-tail]) + "…" + string(runes[len(runes)-tail:])
}

// Place is [Clip] for a source such as "rules/api.yaml:12". It drops leading
// folders first.
func Place(source string, width int) string {
	for rest := source; utf8.RuneCountInString(source) > width; source = "…/" + rest {
		var found bool
		if _, rest, found = strings.Cut(rest, "/"); !found {
			break
		}
	}
	return Clip(source, width)
}

// Names joins as many names as fit in about width characters, and counts the
// rest: "a, b and 7 more".
func Names(names []string, width int) string {
	var b strings.Builder
	for i, name := range names {
		name = Clip(name, width)
		if i > 0 && b.Len()+len(name) > width {
			return fmt.Sprintf("%s and %s more", b.String(), humanize.Comma(int64(len(names)-i)))
		}
		if i > 0 {
			b.WriteString(", ")
		}
		b.WriteString(name)
	}
	return b.String()
}
