package document

import (
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/prometheus/common/model"
)

// Bool returns v, which is called name, as a boolean in any of YAML's spellings.
func (v Value) Bool(name string) (bool, error) {
	switch strings.ToLower(v.Text()) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, v.Want(name, "true or false")
}

// IsTrue reports whether v is the boolean true.
func (v Value) IsTrue() bool { return strings.EqualFold(v.Text(), "true") }

// Duration returns v, which is called name, as a duration.
func (v Value) Duration(name string) (time.Duration, error) {
	d, ok := ParseDuration(v.Text())
	switch {
	case !ok:
		return 0, v.Want(name, "a duration with its unit, such as 30s or 1h30m")
	case d > MaxDuration:
		return 0, v.Want(name, "at most 20 years")
	}
	return d, nil
}

// Millis returns v as a duration that Prometheus's clock can count.
func (v Value) Millis(name string) (time.Duration, error) {
	d, err := v.Duration(name)
	if d%time.Millisecond != 0 {
		return 0, v.Want(name, "a whole number of milliseconds")
	}
	return d, err
}

// ParseDuration reads a duration that is not negative, in the spelling of
// Prometheus (2d12h) or of Go (1.5s, 500us), which Thanos and vmalert accept.
func ParseDuration(text string) (time.Duration, bool) {
	text = strings.TrimSpace(text)
	if d, err := model.ParseDuration(text); err == nil {
		return time.Duration(d), true
	}
	d, err := time.ParseDuration(text)
	return d, err == nil && d >= 0
}

// Nearest returns the name that is most like word, or "" if there are no names.
func Nearest(word string, names []string) string {
	// The start of a long word is enough to tell, and bounds the work.
	word = strings.ToLower(word[:min(len(word), 64)])
	nearest, least := "", 0
	for _, name := range names {
		distance := 2 * levenshtein.ComputeDistance(word, name)
		if len(word) > 2 && (strings.Contains(name, word) || strings.Contains(word, name)) {
			distance = min(distance, 3)
		}
		if nearest == "" || distance < least {
			nearest, least = name, distance
		}
	}
	return nearest
}
