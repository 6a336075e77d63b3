package dashboard

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/planselect/planselect/internal/input/document"
)

const (
	day  = 24 * time.Hour
	year = 365 * day
)

// window is the time range of a view.
type window struct {
	span time.Duration
	// reach is how long before now the range starts.
	reach time.Duration
	// relative reports that the range moves with the clock, and assumed that the
	// file gave none.
	relative, assumed bool
}

// defaultWindow is what Grafana shows if a dashboard saves no range.
var defaultWindow = window{span: 6 * time.Hour, reach: 6 * time.Hour, relative: true, assumed: true}

var units = map[string]time.Duration{
	"s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day,
	"M": 30 * day, "Q": 91 * day, "fQ": 91 * day, "y": year, "fy": year,
}

// dateMath matches one step of a relative time, such as -7d or /d.
var dateMath = regexp.MustCompile(`^([-+/])(\d{0,9})(f?[smhdwMQy])`)

// parseWindow reads a range whose ends are both relative or both absolute. A
// rounded range, such as "today so far", has its greatest length.
func parseWindow(from, to string) (window, bool) {
	start, startUnit, startIsRelative := relativeTime(from)
	end, endUnit, endIsRelative := relativeTime(to)
	if startIsRelative && endIsRelative {
		span, ok := seconds(end - start + max(startUnit, endUnit))
		reach, _ := seconds(startUnit - start)
		return window{span: span, reach: max(reach, span), relative: true}, ok && span > 0
	}
	first, firstOK := absoluteTime(from)
	last, lastOK := absoluteTime(to)
	span, ok := seconds(last.Sub(first).Seconds())
	return window{span: span, reach: document.MaxDuration}, firstOK && lastOK && ok && span > 0
}

// parseTimeFrom reads a panel's relative time, such as 1h or now/d.
func parseTimeFrom(text string) (window, bool) {
	if !strings.HasPrefix(text, "now") {
		text = "now-" + text
	}
	return parseWindow(text, "now")
}

// parseTimeShift reads how far a panel looks back, such as 1w or 1d/d, or returns 0.
func parseTimeShift(text string) time.Duration {
	offset, _, _ := relativeTime("now-" + text)
	shift, _ := seconds(-offset)
	return shift
}

func seconds(n float64) (time.Duration, bool) {
	if n < 0 || n > document.MaxDuration.Seconds() {
		return 0, false
	}
	return time.Duration(n) * time.Second, true
}

// relativeTime returns the seconds after now, and those of the unit rounded to.
func relativeTime(text string) (offset, rounding float64, ok bool) {
	text, ok = strings.CutPrefix(strings.ReplaceAll(text, " ", ""), "now")
	for ok && text != "" {
		step := dateMath.FindStringSubmatch(text)
		if step == nil {
			return 0, 0, false
		}
		text = text[len(step[0]):]
		seconds := units[step[3]].Seconds()
		if count, err := strconv.Atoi(step[2]); err == nil {
			seconds *= float64(count)
		}
		switch step[1] {
		case "-":
			offset -= seconds
		case "+":
			offset += seconds
		default:
			rounding = max(rounding, seconds)
		}
	}
	return offset, rounding, ok
}

func absoluteTime(text string) (time.Time, bool) {
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	millis, err := strconv.ParseInt(text, 10, 64)
	return time.UnixMilli(millis), err == nil
}
