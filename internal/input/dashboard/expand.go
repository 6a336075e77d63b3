package dashboard

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

// view is what fills in the variables of one target.
type view struct {
	variables                  variables
	sampleInterval, span, step time.Duration
}

func (v *view) setSpan(span time.Duration) {
	v.span, v.step = span, wholeMillis(max(v.sampleInterval, span/points))
}

// rateInterval follows Grafana's definition of $__rate_interval.
func (v *view) rateInterval() time.Duration {
	return max(v.step+v.sampleInterval, 4*v.sampleInterval)
}

// setting fills in a panel's option. It returns "" where the option is left to
// a variable with no saved value, or to the step itself.
func (v *view) setting(text string) string {
	text = strings.TrimLeft(strings.TrimSpace(text), "> ")
	ref, ok := parseReference(text)
	if !ok {
		return text
	}
	saved := v.variables[ref.name]
	switch {
	case saved != nil && saved.autoCount > 0:
		return v.auto(saved)
	case saved != nil && len(saved.values) > 0 && !strings.HasPrefix(saved.values[0], "$"):
		return clip(saved.values[0]) + text[ref.length:]
	}
	return ""
}

func (v *view) auto(saved *variable) string {
	return duration(max(saved.autoMin, v.span/time.Duration(saved.autoCount), time.Second).Truncate(time.Second))
}

func duration(d time.Duration) string { return model.Duration(d).String() }

// builtin returns the value of one of Grafana's own variables.
func (v *view) builtin(name string) (string, bool) {
	millis := func(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }
	switch name {
	case "__interval":
		return duration(v.step), true
	case "__interval_ms":
		return millis(v.step), true
	case "__rate_interval":
		return duration(v.rateInterval()), true
	case "__rate_interval_ms":
		return millis(v.rateInterval()), true
	case "__range":
		return duration(v.span), true
	case "__range_s":
		return millis(v.span / 1000), true
	case "__range_ms":
		return millis(v.span), true
	}
	return "", false
}

// place is the lexical state of PromQL at a point in an expression.
type place struct {
	quote                     byte // that opened the current string
	escaped, comment          bool
	inMatchers, inRangeOrStep bool
}

func (p *place) advance(c byte) {
	switch {
	case p.comment:
		p.comment = c != '\n'
	case p.escaped:
		p.escaped = false
	case p.quote != 0:
		p.escaped = c == '\\' && p.quote != '`'
		if c == p.quote {
			p.quote = 0
		}
	case c == '"' || c == '\'' || c == '`':
		p.quote = c
	case c == '#':
		p.comment = true
	case c == '{' || c == '}':
		p.inMatchers = c == '{'
	case c == '[' || c == ']':
		p.inRangeOrStep = c == '['
	}
}

// expand fills in the variables of an expression. It stops once the result is
// longer than room.
func (v *view) expand(expr string, room int) string {
	var out strings.Builder
	var at place
	for i := 0; i < len(expr) && out.Len() <= room; {
		ref, ok := parseReference(expr[i:])
		if !ok || at.comment || at.escaped {
			at.advance(expr[i])
			out.WriteByte(expr[i])
			i++
			continue
		}
		written := expr[i : i+ref.length]
		i += ref.length
		if value, ok := v.builtin(ref.name); ok {
			out.WriteString(value)
		} else if at.quote != 0 {
			out.WriteString(v.inString(ref, written, at))
		} else {
			out.WriteString(v.inCode(ref, out.String(), expr[i:], at))
		}
	}
	return out.String()
}

// placeholder stands for a value that the file does not hold. It is valid as a
// label value, a regular expression, a label name and a metric name.
func placeholder(ref reference) string { return "var_" + ref.name }

func (v *view) inString(ref reference, written string, at place) string {
	saved := v.variables[ref.name]
	switch {
	case saved == nil && !at.inMatchers:
		return written // such as label_replace's $1
	case saved != nil && saved.all != "":
		return saved.all
	case saved == nil || len(saved.values) == 0:
		return placeholder(ref)
	case ref.format == "raw" || ref.format == "csv":
		return strings.Join(saved.values, ",")
	}
	values := make([]string, len(saved.values))
	for i, value := range saved.values {
		if ref.format == "regex" || saved.regex && ref.format == "" {
			value = regexp.QuoteMeta(value)
		}
		values[i] = escape(value, at.quote)
	}
	if len(values) == 1 || ref.format == "pipe" {
		return strings.Join(values, "|")
	}
	return "(" + strings.Join(values, "|") + ")"
}

// escape keeps a value within the string that quote opened.
func escape(value string, quote byte) string {
	if quote == '`' {
		return strings.ReplaceAll(value, "`", `\x60`)
	}
	value = strings.ReplaceAll(value, `\`, `\\`)
	value = strings.ReplaceAll(value, string(quote), `\`+string(quote))
	return strings.ReplaceAll(value, "\n", `\n`)
}

// inCode fills in a reference outside a string, between the given texts.
func (v *view) inCode(ref reference, before, after string, at place) string {
	saved := v.variables[ref.name]
	switch {
	case saved != nil && saved.autoCount > 0:
		return v.auto(saved)
	case saved == nil || len(saved.values) == 0:
		return v.standIn(ref, before, after, at)
	case ref.format == "doublequote" || ref.format == "singlequote":
		return strconv.Quote(saved.values[0])
	}
	value := strings.Join(saved.values, ",")
	// A list of intervals often offers $__rate_interval as a choice.
	if inner, ok := parseReference(value); ok {
		if text, ok := v.builtin(inner.name); ok {
			return text + value[inner.length:]
		}
	}
	return value
}

var (
	endsInOffset = regexp.MustCompile(`(?i)\boffset\s*-?$`)
	wantsNumber  = regexp.MustCompile(`(?i)(?:[<>=]|\bbool|(?:topk|bottomk|limitk|limit_ratio|quantile|quantile_over_time|vector)\s*\(|\)\s*\()$`)
	startsAsUnit = regexp.MustCompile(`^[smhdwy]`)
)

// standIn gives a variable with no saved value one that fits where it stands.
func (v *view) standIn(ref reference, before, after string, at place) string {
	const near, space = 64, " \t\r\n"
	before = strings.TrimRight(before[max(len(before)-near, 0):], space)
	switch next := strings.TrimLeft(after, space); {
	case strings.HasSuffix(before, "@"):
		return "end()"
	case at.inRangeOrStep || endsInOffset.MatchString(before):
		if startsAsUnit.MatchString(after) {
			return "1"
		}
		return duration(v.rateInterval())
	case at.inMatchers && (strings.HasPrefix(next, "=") || strings.HasPrefix(next, "!")):
		return placeholder(ref)
	case at.inMatchers && (strings.HasSuffix(before, "{") || strings.HasSuffix(before, ",")):
		return placeholder(ref) + `!=""`
	case at.inMatchers && strings.HasSuffix(before, `"`):
		return ""
	case ref.name == "__from" || ref.name == "__to" || wantsNumber.MatchString(before) && !strings.HasPrefix(next, "{"):
		return "1"
	}
	return placeholder(ref)
}
