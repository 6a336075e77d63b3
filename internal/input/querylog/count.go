package querylog

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/input/document"
)

// A log keeps its most frequent queries, up to these limits. While it is read it
// holds up to slack times as many, so that a rare query has time to recur.
const (
	MaxQueries    = 10_000
	maxQueryBytes = 4 << 20
	slack         = 10
)

// Log holds how often each query ran.
type Log struct {
	// Unreadable counts the lines that are no entry, and Rare the requests of the
	// queries that did not fit.
	Unreadable, Rare Loss

	counts map[key]*count
	// bytes is the length of the text in the keys.
	bytes int
	// periods holds the time that each file covers.
	periods []period
}

// Loss counts lines that are left out.
type Loss struct {
	Lines int
	// At is one of them.
	At document.Position
}

func (l *Loss) add(at document.Position, lines int) {
	l.Lines += lines
	l.At = cmp.Or(l.At, at)
}

// key is what makes two requests the same query.
type key struct {
	expr  string
	group RuleGroup
	step  time.Duration
	// spanClass is the same for spans within a factor of about 1.4. A span that is
	// aligned to its step, or ends now and starts at midnight, differs each time.
	spanClass int
}

func (k key) bytes() int { return len(k.expr) + len(k.group.File) + len(k.group.Name) }

type count struct {
	requests int
	first    document.Position
	period
	spanSeconds float64 // summed
}

// period is the time from one request to another. The zero value is empty.
type period struct{ start, end time.Time }

func (p period) union(q period) period {
	if p.start.IsZero() || q.start.Before(p.start) {
		p.start = q.start
	}
	if q.end.After(p.end) {
		p.end = q.end
	}
	return p
}

func (p period) length() time.Duration { return p.end.Sub(p.start) }

// subsecondStep stands for a step that the log, which has whole seconds, gives as 0.
const subsecondStep = 500 * time.Millisecond

func (log *Log) add(l line, at document.Position) {
	k, span := key{expr: l.Params.Query, group: l.RuleGroup}, l.Params.End.Sub(l.Params.Start)
	if span > 0 {
		k.step = cmp.Or(time.Duration(l.Params.StepSeconds*1000)*time.Millisecond, subsecondStep)
		k.spanClass = int(math.Round(2 * math.Log2(span.Seconds())))
	}
	log.addCount(k, count{requests: 1, first: at, period: period{l.Time, l.Time}, spanSeconds: span.Seconds()})
	if len(log.counts) > slack*MaxQueries || log.bytes > slack*maxQueryBytes {
		log.keep(slack*MaxQueries/2, slack*maxQueryBytes/2)
	}
}

func (log *Log) addCount(k key, more count) {
	c := log.counts[k]
	if c == nil {
		c = &count{first: more.first}
		log.counts[k] = c
		log.bytes += k.bytes()
	}
	c.requests += more.requests
	c.period = c.union(more.period)
	c.spanSeconds += more.spanSeconds
}

// Bytes returns the length of the text that the log holds.
func (log *Log) Bytes() int { return log.bytes }

// Join returns one log for several: the parts of one that was rotated, or those
// of several servers.
func Join(logs []*Log) *Log {
	joined := &Log{counts: map[key]*count{}}
	for _, log := range logs {
		for k, c := range log.counts {
			joined.addCount(k, *c)
		}
		joined.periods = append(joined.periods, log.periods...)
		joined.Unreadable.add(log.Unreadable.At, log.Unreadable.Lines)
		joined.Rare.add(log.Rare.At, log.Rare.Lines)
	}
	joined.keep(MaxQueries, maxQueryBytes)
	return joined
}

// ranked returns the keys, the most frequent first. Among equals the latest comes
// first, so that a query that is new to a full log is not the first to go.
func (log *Log) ranked() []key {
	type entry struct {
		key
		*count
	}
	entries := make([]entry, 0, len(log.counts))
	for k, c := range log.counts {
		entries = append(entries, entry{k, c})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.requests != b.requests {
			return b.requests - a.requests
		}
		return cmp.Or(b.end.Compare(a.end), cmp.Compare(a.first.Path, b.first.Path), a.first.Line-b.first.Line)
	})
	keys := make([]key, len(entries))
	for i, e := range entries {
		keys[i] = e.key
	}
	return keys
}

// keep drops the rarest queries until the rest are within the limits.
func (log *Log) keep(queries, bytes int) {
	for _, k := range slices.Backward(log.ranked()) {
		if len(log.counts) <= queries && log.bytes <= bytes {
			return
		}
		log.Rare.add(log.counts[k].first, log.counts[k].requests)
		log.bytes -= k.bytes()
		delete(log.counts, k)
	}
}
