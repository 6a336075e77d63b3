// Package promexpr parses PromQL within stated limits.
package promexpr

import (
	"errors"
	"fmt"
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

// Parse parses an expression, with experimental functions and modifiers allowed.
func Parse(text string) (parser.Expr, error) {
	if len(text) > maxBytes {
		return nil, fmt.Errorf("the expression has %d bytes, over the limit of %d", len(text), maxBytes)
	}
	// The parser's type check takes time quadratic in the depth, which only the
	// number of tokens bounds beforehand.
	if len(text) > maxTokens && countTokens(text) > maxTokens {
		return nil, fmt.Errorf("the expression has more than %d tokens", maxTokens)
	}
	expr, err := parser.NewParser(parser.Options{EnableExperimentalFunctions: true, EnableBinopFillModifiers: true}).ParseExpr(text)
	if err != nil {
		return nil, err
	}
	if deeperThan(expr, maxDepth) {
		return nil, fmt.Errorf("the expression nests more than %d deep", maxDepth)
	}
	return expr, nil
}

func countTokens(text string) int {
	lexer := parser.Lex(text)
	for count := 0; ; count++ {
		var item parser.Item
		if lexer.NextItem(&item); item.Typ == parser.EOF || item.Typ == parser.ERROR {
			return count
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
