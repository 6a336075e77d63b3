package dashboard

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/planselect/planselect/internal/input/document"
)

const day = 24 * time.Hour

var units = map[string]time.Duration{
	"s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day,
	"M": 30 * day, "Q": 91 * day, "fQ": 91 * day, "y": 365 * day, "fy": 365 * day,
}

// dateMath matches one step of a relative time, such as -7d or /d.
var dateMath = regexp.MustCompile(`^([-+/])(\d{0,9})(f?[smhdwMQy])`)

// timeRange returns the length of a range whose ends are both relative or both
// absolute. A rounded range, such as "today so far", has its greatest length.
func timeRange(from, to string) (time.Duration, bool) {
	var seconds float64
	if start, startUnit, ok := relativeTime(from); ok {
		end, endUnit, ok := relativeTime(to)
		if !ok {
			return 0, false
		}
		seconds = end - start + max(startUnit, endUnit)
	} else {
		start, startOK := absoluteTime(from)
		end, endOK := absoluteTime(to)
		if !startOK || !endOK {
			return 0, false
		}
		seconds = end.Sub(start).Seconds()
	}
	if seconds < 1 || seconds > document.MaxDuration.Seconds() {
		return 0, false
	}
	return time.Duration(seconds) * time.Second, true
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

// parseStep reads a minimum step. Old dashboards write ">1m", and a bare number
// is in seconds.
func parseStep(text string) (time.Duration, bool) {
	text = strings.TrimLeft(text, "<> ")
	step, ok := document.ParseDuration(text)
	if !ok {
		step, ok = document.ParseDuration(text + "s")
	}
	if months, found := strings.CutSuffix(text, "M"); found {
		count, err := strconv.ParseUint(months, 10, 8)
		step, ok = time.Duration(count)*units["M"], err == nil
	}
	return wholeMillis(step), ok && step <= document.MaxDuration
}

func wholeMillis(d time.Duration) time.Duration {
	return (d + time.Millisecond - 1).Truncate(time.Millisecond)
}
