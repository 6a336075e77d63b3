package promexpr

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"strings"

	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/util/strutil"
)

// Parsing an expression compiles its regular expressions, and compiling writes
// each counted repeat out: x{1000} becomes a thousand x. So these limits count
// characters after that expansion, and are checked on the tokens.
const (
	maxRegexpSize = 100_000
	// The totals hold for all the expressions that share a [Budget].
	maxTotalRegexpSize = 4_000_000
	maxTotalBytes      = 32 << 20
)

// Budget limits some expressions together. The zero value has spent nothing.
type Budget struct{ bytes, regexpSize int }

// Spend counts one more expression, without parsing it, and reports whether the
// expressions are now too large. One that [Parse] refuses for its size is free.
func (b *Budget) Spend(text string) error {
	if len(text) > maxBytes {
		return nil
	}
	if size := regexpSize(text); size <= maxRegexpSize {
		b.regexpSize += size
	}
	b.bytes += len(text)
	switch {
	case b.bytes > maxTotalBytes:
		return fmt.Errorf("the expressions are too long: the limit for all of them together is %d MiB", maxTotalBytes>>20)
	case b.regexpSize > maxTotalRegexpSize:
		return fmt.Errorf("the regular expressions are too long: the limit for all queries together is %d characters, "+
			"with variables and counted repeats written out", maxTotalRegexpSize)
	}
	return nil
}

// regexpSize returns the expanded size of the patterns in an expression's matchers.
func regexpSize(text string) int {
	if !strings.Contains(text, "~") {
		return 0
	}
	size, isPattern := 0, false
	for token := range tokens(text) {
		if token.Typ == parser.COMMENT {
			continue
		}
		if isPattern && token.Typ == parser.STRING {
			size += patternSize(token.Val)
		}
		isPattern = token.Typ == parser.EQL_REGEX || token.Typ == parser.NEQ_REGEX
	}
	return size
}

// patternSize returns the expanded size of a quoted pattern. It leaves a pattern
// that is not valid for the parser to report.
func patternSize(quoted string) int {
	pattern, err := strutil.Unquote(quoted)
	if err != nil || !strings.Contains(pattern, "{") {
		return len(quoted)
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if fault, ok := errors.AsType[*syntax.Error](err); ok && fault.Code == syntax.ErrLarge {
		return maxRegexpSize + 1
	}
	if err != nil {
		return len(quoted)
	}
	return max(expandedSize(tree), len(quoted))
}

// expandedSize cannot overflow, as Go refuses repeats that nest to over 1,000.
func expandedSize(re *syntax.Regexp) int {
	size := 0
	for _, sub := range re.Sub {
		size += expandedSize(sub)
	}
	switch re.Op {
	case syntax.OpLiteral:
		return len(re.Rune)
	case syntax.OpRepeat:
		return size * max(re.Min, re.Max, 1)
	default:
		return max(size, 1)
	}
}
