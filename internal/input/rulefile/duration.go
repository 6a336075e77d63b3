package rulefile

import (
	"strconv"
	"strings"
	"time"

	"github.com/planselect/planselect/internal/input/document"
)

// duration takes an empty string as unset, as the Prometheus operator does, and
// a bare number as seconds, as vmalert does.
func duration(f document.Field) (time.Duration, error) {
	if f.Value.IsScalar() && f.Value.Text() == "" {
		return 0, nil
	}
	if d, ok := parseMillis(f.Value.Text() + "s"); ok && isBareSeconds(f.Value) {
		return d, nil
	}
	return f.Value.Millis(f.Key.Text())
}

func signedDuration(f document.Field) (time.Duration, error) {
	text, negative := strings.CutPrefix(f.Value.Text(), "-")
	if d, ok := parseMillis(text); ok && negative {
		return -d, nil
	}
	return duration(f)
}

// isBareSeconds leaves out 0, which needs no unit in Prometheus either.
func isBareSeconds(v document.Value) bool {
	seconds, err := strconv.ParseFloat(v.Text(), 64)
	return err == nil && seconds > 0
}

// parseMillis returns 0 and false for a duration that no schedule can have.
func parseMillis(text string) (time.Duration, bool) {
	d, ok := document.ParseDuration(text)
	if !ok || d > document.MaxDuration || d%time.Millisecond != 0 {
		return 0, false
	}
	return d, true
}
