// Package promexpr parses PromQL within stated limits.
package promexpr

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"time"

	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
)

// Limits on one expression.
const (
	maxBytes  = 64 << 10
	maxTokens = 10_000
	maxDepth  = 1000
)

// Prometheus 3 gave one function a new name.
const (
	oldSmoothing = "holt_winters"
	newSmoothing = "double_exponential_smoothing"
)

// asWritten keeps the name that an expression uses, which its server needs.
var asWritten = newParser(oldSmoothing)

// EngineParser returns a parser for Prometheus's engine that accepts the syntax
// that [Parse] does, without its limits.
func EngineParser() parser.Parser { return newParser(newSmoothing) }

// newParser returns a parser that reads holt_winters as the named function.
func newParser(smoothing string) parser.Parser {
	functions := maps.Clone(parser.Functions)
	functions[oldSmoothing] = new(*functions[newSmoothing])
	functions[oldSmoothing].Name = smoothing
	return parser.NewParser(parser.Options{EnableExperimentalFunctions: true, EnableBinopFillModifiers: true, Functions: functions})
}

// Parse parses an expression of Prometheus 2 or 3, with experimental functions
// and modifiers allowed.
func Parse(text string) (parser.Expr, error) {
	if len(text) > maxBytes {
		return nil, fmt.Errorf("the expression has %d bytes, over the limit of %d", len(text), maxBytes)
	}
	// The parser's type check takes time quadratic in the depth, which only the
	// number of tokens bounds beforehand.
	if len(text) > maxTokens && countTokens(text) > maxTokens {
		return nil, fmt.Errorf("the expression has more than %d tokens", maxTokens)
	}
	if regexpSize(text) > maxRegexpSize {
		return nil, fmt.Errorf("its regular expressions have more than %d characters, with counted repeats written out", maxRegexpSize)
	}
	expr, err := asWritten.ParseExpr(text)
	if err != nil {
		return nil, err
	}
	if deeperThan(expr, maxDepth) {
		return nil, fmt.Errorf("the expression nests more than %d deep", maxDepth)
	}
	return expr, nil
}

func countTokens(text string) int {
	count := 0
	for range tokens(text) {
		count++
	}
	return count
}

// tokens yields the tokens of a text, up to its first fault.
func tokens(text string) iter.Seq[parser.Item] {
	return func(yield func(parser.Item) bool) {
		lexer := parser.Lex(text)
		for {
			var token parser.Item
			lexer.NextItem(&token)
			if token.Typ == parser.EOF || token.Typ == parser.ERROR || !yield(token) {
				return
			}
		}
	}
}

func deeperThan(node parser.Node, depth int) bool {
	if depth == 0 {
		return true
	}
	for child := range parser.ChildrenIter(node) {
		if deeperThan(child, depth-1) {
			return true
		}
	}
	return false
}

// IsIdentifier reports whether a name can be written bare anywhere: it is one
// word, and is no keyword or number, as "on" and "inf" are.
func IsIdentifier(name string) bool {
	var item parser.Item
	parser.Lex(name).NextItem(&item)
	return item.Val == name && (item.Typ == parser.IDENTIFIER || item.Typ == parser.METRIC_IDENTIFIER)
}

// Unparen returns expr without the parentheses around it.
func Unparen(expr parser.Expr) parser.Expr {
	for {
		paren, ok := expr.(*parser.ParenExpr)
		if !ok {
			return expr
		}
		expr = paren.Expr
	}
}

// ResolveDurations replaces each duration expression in expr, such as [2*5m]
// or [step()], by its value in a request of that step and span.
func ResolveDurations(expr parser.Expr, step, span time.Duration) error {
	var errs []error
	resolve := func(from **parser.DurationExpr, to *time.Duration, signed bool) {
		if *from == nil {
			return
		}
		// Prometheus exports its evaluator only as part of a larger rewrite, so
		// that rewrite gets a selector of its own to work on.
		carrier, start := &parser.VectorSelector{OriginalOffsetExpr: *from}, time.Unix(0, 0)
		_, err := promql.PreprocessExpr(carrier, start, start.Add(span), step)
		if err == nil && !signed && carrier.OriginalOffset <= 0 {
			err = fmt.Errorf("the duration %v must be greater than 0", *from)
		}
		*from, *to, errs = nil, carrier.OriginalOffset, append(errs, err)
	}
	parser.Inspect(expr, func(node parser.Node, _ []parser.Node) error {
		switch n := node.(type) {
		case *parser.VectorSelector:
			resolve(&n.OriginalOffsetExpr, &n.OriginalOffset, true)
		case *parser.MatrixSelector:
			resolve(&n.RangeExpr, &n.Range, false)
		case *parser.SubqueryExpr:
			resolve(&n.OriginalOffsetExpr, &n.OriginalOffset, true)
			resolve(&n.RangeExpr, &n.Range, false)
			resolve(&n.StepExpr, &n.Step, false)
		}
		return nil
	})
	return errors.Join(errs...)
}
