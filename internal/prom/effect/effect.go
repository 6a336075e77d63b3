// Package effect holds what a rewritten file says about itself: which rules
// were added, and how an expression's result differs from the one it replaced.
//
// The label is a PromQL comment on the expression's first line, so that it fits
// in YAML and in JSON, and changes no series:
//
//	# planselect: approximate, late by up to 5m
//	sum(sum_over_time(planselect:all:requests:sum_rate5m_ps1a2b3c[1d])) / ...
package effect

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

// Kind says how a change shows in a result.
type Kind uint8

// The kinds, mildest first.
const (
	// Same results have the same labels and, up to rounding, the same values.
	Same Kind = iota
	// Delayed results are those of an earlier moment.
	Delayed
	// Approximate results are estimated from recorded series.
	Approximate
)

// String returns "same", "delayed" or "approximate".
func (k Kind) String() string { return [...]string{"same", "delayed", "approximate"}[k] }

// MarshalText returns what [Kind.String] does.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// Label is the effect of the changes to one expression. The zero value is none.
type Label struct {
	Kind Kind
	// Late bounds how long a change in the data takes to show.
	Late time.Duration
}

// Beside returns the effect of two changes to separate parts of an expression.
func (l Label) Beside(other Label) Label {
	return Label{Kind: max(l.Kind, other.Kind), Late: max(l.Late, other.Late)}
}

// After returns the effect of a change whose input has the effect of source.
func (l Label) After(source Label) Label {
	return Label{Kind: max(l.Kind, source.Kind), Late: l.Late + source.Late}
}

// String returns the label's words, as in "delayed by up to 2m".
func (l Label) String() string {
	switch l.Kind {
	case Delayed:
		return fmt.Sprintf("delayed by up to %s", model.Duration(l.Late))
	case Approximate:
		return fmt.Sprintf("approximate, late by up to %s", model.Duration(l.Late))
	default:
		return "same result"
	}
}

var comment = regexp.MustCompile(`^\s*# planselect: (delayed|approximate, late) by up to (\w+)[ \t]*\r?\n`)

// Of returns the label that an expression starts with.
func Of(expr string) Label {
	found := comment.FindStringSubmatch(expr)
	if found == nil {
		return Label{}
	}
	late, err := model.ParseDuration(found[2])
	if err != nil {
		return Label{}
	}
	if found[1] == "delayed" {
		return Label{Kind: Delayed, Late: time.Duration(late)}
	}
	return Label{Kind: Approximate, Late: time.Duration(late)}
}

// Mark returns the expression with this label in place of any that it has.
func (l Label) Mark(expr string) string {
	expr = comment.ReplaceAllLiteralString(expr, "")
	if l.Kind == Same {
		return expr
	}
	return "# planselect: " + l.String() + "\n" + strings.TrimSpace(expr)
}

// Prefix starts the name of every rule that is added.
const Prefix = "planselect:"

// The first release wrote the same ending with no prefix.
var addedName = regexp.MustCompile(`:.*:.*_ps[0-9a-f]{6}$`)

// IsAdded reports whether a recorded name is that of an added rule.
func IsAdded(metric string) bool { return addedName.MatchString(metric) }
