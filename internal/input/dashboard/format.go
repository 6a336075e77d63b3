package dashboard

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// format joins the values of a variable as a reference asks.
func (f *filler) format(ref reference, v *variable) string {
	same := func(value string) string { return value }
	join := func(each func(string) string, separator string) string {
		values := make([]string, len(v.chosen))
		for i, o := range v.chosen {
			values[i] = each(o.Value)
		}
		return strings.Join(values, separator)
	}
	enclose := func(left, text, right string) string {
		if len(v.chosen) == 1 {
			return text
		}
		return left + text + right
	}
	switch ref.format {
	case "csv", "raw":
		return join(same, ",")
	case "pipe":
		return join(same, "|")
	case "join":
		return join(same, cmp.Or(ref.argument, ","))
	case "doublequote", "singlequote":
		return join(strconv.Quote, ",")
	case "text":
		texts := make([]string, len(v.chosen))
		for i, o := range v.chosen {
			texts[i] = cmp.Or(o.Text, o.Value)
		}
		return strings.Join(texts, " + ")
	case "", "regex":
	default:
		return enclose("{", join(same, ","), "}") // Grafana falls back on a glob.
	}
	switch {
	case f.quote == 0:
		// Grafana would write a regular expression here too, which does not parse.
		return join(same, ",")
	case v.multi || ref.format == "regex":
		return enclose("(", join(func(value string) string { return f.escape(f.quoteMeta(value)) }, "|"), ")")
	}
	return enclose("(", join(f.escape, "|"), ")")
}

// quoteMeta escapes a value for a regular expression, but for the variables in it.
func (f *filler) quoteMeta(value string) string {
	var quoted strings.Builder
	plain := 0
	for i := range len(value) {
		if ref, ok := parseReference(value[i:]); ok && i >= plain && f.scope.find(ref.name) != nil {
			quoted.WriteString(regexp.QuoteMeta(value[plain:i]) + ref.written)
			plain = i + len(ref.written)
		}
	}
	return quoted.String() + regexp.QuoteMeta(value[plain:])
}

// escape keeps a value within the current string.
func (f *filler) escape(value string) string {
	if f.quote == '`' {
		return strings.ReplaceAll(value, "`", `\x60`)
	}
	value = strings.ReplaceAll(value, `\`, `\\`)
	value = strings.ReplaceAll(value, string(f.quote), `\`+string(f.quote))
	return strings.ReplaceAll(value, "\n", `\n`)
}
