package executor

import (
	"strings"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/promql"
)

// Point is one evaluation time of a request, in Unix milliseconds. The request
// covers Start to End, and is made at End.
type Point struct{ At, Start, End int64 }

// Instant returns the only point of an instant query.
func Instant(at int64) Point { return Point{at, at, at} }

// bounds returns a window's times: later than after, up to and including until.
func (p Point) bounds(w promql.Window) (after, until int64) {
	switch w.Anchor {
	case promql.AtEvaluation:
		until = p.At
	case promql.AtTimestamp:
		until = w.Timestamp
	case promql.AtStart:
		until = p.Start
	case promql.AtEnd:
		until = p.End
	}
	until -= w.Offset.Milliseconds()
	if w.Range == 0 {
		return until - promql.Lookback.Milliseconds(), until
	}
	return until - w.Range.Milliseconds(), until
}

// isFixed reports whether a window stays where it is as time goes on.
func (f *frame) isFixed(w promql.Window) bool {
	return w.Anchor == promql.AtTimestamp || w.Anchor == promql.AtEvaluation && f.pinned
}

// Pin writes the request's times for "@ start()" and "@ end()", so that an
// instant query gives what the request gives at this point.
func (p Point) Pin(expr string) (string, error) {
	if p == Instant(p.At) || !strings.Contains(expr, "@") {
		return expr, nil
	}
	tree, err := memstore.NewParser().ParseExpr(expr)
	if err != nil {
		return "", err
	}
	pin := func(anchor *parser.ItemType, timestamp **int64) {
		switch *anchor {
		case parser.START:
			*anchor, *timestamp = 0, &p.Start
		case parser.END:
			*anchor, *timestamp = 0, &p.End
		}
	}
	parser.Inspect(tree, func(node parser.Node, _ []parser.Node) error {
		switch n := node.(type) {
		case *parser.VectorSelector:
			pin(&n.StartOrEnd, &n.Timestamp)
		case *parser.SubqueryExpr:
			pin(&n.StartOrEnd, &n.Timestamp)
		}
		return nil
	})
	return tree.String(), nil
}

// floorDiv returns ⌊t/width⌋, also for times before 1970.
func floorDiv(t, width int64) int64 {
	if t < 0 {
		t -= width - 1
	}
	return t / width
}

// wholeWindows returns the part of (after, until] that windows of one width
// cover wholly. If there is none, both results are until.
func wholeWindows(after, until, width int64) (from, to int64) {
	from, to = -floorDiv(-after, width)*width, floorDiv(until, width)*width
	if from >= to {
		return until, until
	}
	return from, to
}
