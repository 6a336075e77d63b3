package promql

import (
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"

	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/memo"
)

// rawRead is a selector inside a [Verbatim].
type rawRead struct {
	scan *node
	// extra is the data needed beyond the scan's window.
	extra time.Duration
}

// needsSelector reports whether an expression depends on more than the value
// of a selector in it, which therefore can have no substitute.
func needsSelector(e *normal.Expr) bool {
	if e.Kind != normal.Call {
		return e.Extension != ""
	}
	looksAtSelector := e.Is(normal.Call, "timestamp", "start_timestamp", "absent", "absent_over_time")
	return e.Op == "info" || slices.ContainsFunc(e.Args, func(arg *normal.Expr) bool {
		return arg.Kind == normal.Select && (looksAtSelector || arg.Extension != "")
	})
}

// rawReads lists the selectors in an expression.
func (ns *nodes) rawReads(e *normal.Expr, f *frame) []rawRead {
	read := func(s normal.Selector, w normal.Window) rawRead {
		return rawRead{scan: ns.lower(normal.Selecting(s, w), f)}
	}
	var reads []rawRead
	switch e.Kind {
	case normal.Select:
		reads = []rawRead{read(e.Selector, e.Window)}
		if e.Extension != "" {
			reads[0].extra = Lookback
		}
	case normal.Subquery:
		reads = ns.rawReads(e.Args[0], ns.frame(f.inside(e)))
	default:
		for _, arg := range e.Args {
			reads = append(reads, ns.rawReads(arg, f)...)
		}
	}
	// info joins this metric unless it is told another.
	if e.Is(normal.Call, "info") && (len(e.Args) == 1 || len(e.Args[1].Selector.Metric()) == 0) {
		name := labels.MustNewMatcher(labels.MatchEqual, model.MetricNameLabel, "target_info")
		reads = append(reads, read(normal.Selector{name}, normal.Window{}))
	}
	return reads
}

func addVerbatim(sp *space, n *node) {
	var total work
	var inputs []memo.Input
	for _, read := range n.reads {
		w, s := scanWork(sp, read.scan), read.scan.shape
		total.once += w.once + read.scan.frame.points*s.Series*(sp.times.FunctionRow+s.Samples*sp.times.RangeSample)
		total.scannedBytes += w.scannedBytes
		in := sp.storage.samples(read.scan)
		in.Keep += read.extra
		inputs = append(inputs, in)
	}
	sp.add(sp.candidate(n.group, Payload{Operator: Verbatim{Expr: n.expr.String()}}, total, inputs...))
}
