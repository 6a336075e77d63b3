package normal

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/prometheus/common/model"
)

// String returns the expression as valid PromQL.
func (e *Expr) String() string {
	return e.Spell(func(arg *Expr) string { return e.Enclose(arg, arg.String()) })
}

// Brief returns the text for people to read, abbreviated if it is long.
func (e *Expr) Brief() string { return e.brief }

// Spell writes the outermost operator around the given texts of its operands.
func (e *Expr) Spell(operand func(arg *Expr) string) string {
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = operand(arg)
	}
	switch e.Kind {
	case Subquery:
		return args[0] + e.Window.Stepped(e.Step)
	case Unary:
		return e.Op + args[0]
	case Binary:
		return args[0] + " " + e.text + " " + args[1]
	case Call, Aggregation:
		if clause := e.Grouping.Clause(); clause != "" {
			return e.Op + clause + " (" + strings.Join(args, ", ") + ")"
		}
		return e.Op + "(" + strings.Join(args, ", ") + ")"
	default:
		return e.text
	}
}

// Enclose puts the text of one of e's operands in parentheses, if it needs them there.
func (e *Expr) Enclose(arg *Expr, text string) string {
	tight := e.Kind == Unary || e.Kind == Binary || e.Kind == Subquery
	loose := arg.Kind == Unary || arg.Kind == Binary || arg.Kind == Number && strings.ContainsAny(arg.text[:1], "+-")
	if tight && loose {
		return "(" + text + ")"
	}
	return text
}

// maxBrief is the most bytes in an abbreviated text.
const maxBrief = 240

// Abbreviate cuts a long text short, between two characters.
func Abbreviate(text string) string {
	if len(text) <= maxBrief {
		return text
	}
	end := maxBrief - len("…")
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

// Duration writes a duration as PromQL does, as in "1h30m".
func Duration(d time.Duration) string { return model.Duration(d).String() }
