package dashboard

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/planselect/planselect/promql"
)

const (
	// maxNesting bounds variables within the values of variables.
	maxNesting = 8
	// referenceBytes is the room that filling in one variable takes, however short.
	referenceBytes = 128
	// near is how far around a variable the text is looked at.
	near = 256
)

// filler fills in variables.
type filler struct {
	scope *scope
	// timing is nil until it is known, and Grafana's own variables stay as written.
	timing *timing
	// room is how much more text may be read. Filling stops once it is negative.
	room int

	draft
	fills      []Fill
	assumed    []promql.Assumption
	usedTiming bool
	// madeUp counts the values that were made up.
	madeUp int
}

// fill returns an expression with its variables filled in.
func (f *filler) fill(expr string) string {
	f.draft, f.fills = draft{}, nil
	f.expand(expr, 0)
	return string(f.text)
}

// option fills in an option of a panel. It is unset if the file lacks a value for it.
func (f *filler) option(written string) string {
	madeUp, assumed := f.madeUp, len(f.assumed)
	text := f.fill(written)
	if f.madeUp == madeUp {
		return strings.TrimSpace(clip(text))
	}
	f.assumed = f.assumed[:assumed]
	f.assume(written, "")
	return ""
}

// expand writes text, which is the value of a variable if depth is positive.
func (f *filler) expand(text string, depth int) {
	f.room -= len(text)
	for text != "" && f.room >= 0 {
		ref, ok := parseReference(text)
		if !ok || f.comment || f.escaped {
			f.write(text[0])
			text = text[1:]
			continue
		}
		text = text[len(ref.written):]
		f.room -= referenceBytes
		fill := Fill{Start: len(f.text), Written: ref.written, InString: f.quote != 0}
		if !f.expandReference(ref, text[:min(len(text), near)], depth) {
			f.writeString(ref.written)
		} else if depth == 0 {
			fill.End, fill.Fixed = len(f.text), f.isFixed(ref)
			f.fills = append(f.fills, fill)
		}
	}
}

func (f *filler) isFixed(ref reference) bool {
	v := f.scope.find(ref.name)
	return v != nil && v.kind == "constant" && len(v.chosen) == 1 && !strings.ContainsAny(v.chosen[0].Value, "$[")
}

// expandReference writes the value of a reference, before the text after. It
// reports false for one that is no variable, such as label_replace's $1.
func (f *filler) expandReference(ref reference, after string, depth int) bool {
	if value, isOwn := ownVariables[ref.name]; isOwn {
		if f.timing != nil {
			f.usedTiming = true
			f.writeString(value(f, ref, after))
		}
		return f.timing != nil
	}
	switch v := f.scope.find(ref.name); {
	case v == nil && f.quote != 0 && (!f.inMatchers || depth > 0):
		return false
	case v == nil || depth >= maxNesting || ref.field != "":
		f.makeUp(ref, f.standIn(ref, &variable{}, after))
	case v.autoCount > 0:
		f.writeString(duration(truncate(interval(f.scope.span, v.autoCount, v.autoMin))))
	case v.all && ref.format == "text":
		f.writeString("All")
	case v.all && v.allValue != "":
		f.expand(v.allValue, depth+1)
	case len(v.chosen) == 0:
		f.makeUp(ref, f.standIn(ref, v, after))
	default:
		f.room -= len(v.chosen)
		f.expand(f.format(ref, v), depth+1)
	}
	return true
}

func (f *filler) makeUp(ref reference, value string) {
	f.madeUp++
	f.assume("$"+ref.name, value)
	f.writeString(value)
}

// maxAssumed bounds what one request lists.
const maxAssumed = 100

func (f *filler) assume(written, value string) {
	a := promql.Assumption{Statistic: AssumedVariable, Value: clip(written) + " = " + cmp.Or(clip(value), "nothing")}
	if len(f.assumed) < maxAssumed && !slices.Contains(f.assumed, a) {
		f.assumed = append(f.assumed, a)
	}
}

// ownVariables holds the variables of Grafana's own that follow from a request's times.
var ownVariables = map[string]func(f *filler, ref reference, after string) string{
	"__interval":         func(f *filler, _ reference, _ string) string { return duration(truncate(f.timing.step)) },
	"__interval_ms":      func(f *filler, _ reference, _ string) string { return inUnits(f.timing.step, milli) },
	"__rate_interval":    func(f *filler, _ reference, _ string) string { return duration(f.timing.rateInterval) },
	"__rate_interval_ms": func(f *filler, _ reference, _ string) string { return inUnits(f.timing.rateInterval, milli) },
	"__range":            func(f *filler, _ reference, _ string) string { return duration(f.timing.span) },
	"__range_s":          func(f *filler, _ reference, _ string) string { return inUnits(f.timing.span, time.Second) },
	"__range_ms":         func(f *filler, _ reference, _ string) string { return inUnits(f.timing.span, milli) },
	"__from":             func(f *filler, ref reference, after string) string { return f.moment(ref, f.timing.span, after) },
	"__to":               func(f *filler, ref reference, after string) string { return f.moment(ref, 0, after) },
}

func inUnits(d, unit time.Duration) string { return strconv.FormatInt(int64(d/unit), 10) }

// madeUpNow is when a view ends, where a number must stand for it.
var madeUpNow = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

var (
	offsetThenAt   = regexp.MustCompile(`(?i)\boffset\s*-?\w+\s*@$`)
	startsInOffset = regexp.MustCompile(`(?i)^\s*offset\b`)
)

// moment returns the time that lies ago before the end of the view. After an @
// it moves with the view, unless a selector would get two offsets.
func (f *filler) moment(ref reference, ago time.Duration, after string) string {
	before := f.before()
	switch isAt := f.quote == 0 && strings.HasSuffix(before, "@"); {
	case isAt && ago == 0:
		return "end()"
	case isAt && !offsetThenAt.MatchString(before) && !startsInOffset.MatchString(after):
		return "end() offset " + duration(ago)
	}
	at := madeUpNow.Add(-ago)
	value := strconv.FormatInt(at.UnixMilli(), 10)
	if ref.argument == "seconds" {
		value = strconv.FormatInt(at.Unix(), 10)
	}
	f.assume("$"+ref.name, value)
	return value
}
