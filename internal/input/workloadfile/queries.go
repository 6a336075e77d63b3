package workloadfile

import (
	"regexp"
	"strings"
	"time"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

// defaultDelta is the chance of missing an accuracy target that states none.
const defaultDelta = 0.01

// Query is a query of a workload file. Its name may be empty.
type Query struct {
	promql.Query
	// At is where its expression is.
	At document.Position
}

func readQuery(v document.Value, name string) (Query, error) {
	var q Query
	s := &q.Schedule
	err := readMapping(v, name, keys{
		"name":        into(&q.Name, text),
		"expr":        into(&q.Expr, text),
		"record":      into(&q.Record, text),
		"interval":    into(&s.Interval, period),
		"phase":       into(&s.Phase, document.Value.Millis),
		"step":        into(&s.Step, period),
		"span":        into(&s.Span, period),
		"accuracy":    into(&q.Accuracy, accuracy),
		"max_latency": into(&q.MaxLatency, latency),
	})
	q.Expr, q.At = strings.TrimSpace(q.Expr), v.Get("expr").Position()
	switch {
	case err != nil:
		return q, err
	case q.Expr == "":
		return q, v.Errorf("%s has no expr", name)
	case (s.Step == 0) != (s.Span == 0):
		return q, v.Errorf("%s has only one of step and span, but a range query needs both", name)
	}
	return q, nil
}

func accuracy(v document.Value, name string) (memo.Accuracy, error) {
	target := memo.Accuracy{Delta: defaultDelta}
	err := readMapping(v, name, keys{
		"epsilon": into(&target.Epsilon, fraction),
		"delta":   into(&target.Delta, fraction),
		"metric":  into(&target.Metric, oneOf(memo.RankError, memo.RelativeError, memo.AbsoluteError)),
	})
	switch {
	case err != nil:
		return target, err
	case !v.Get("epsilon").Exists() && (v.Has("delta") || v.Has("metric")):
		return target, v.Errorf("%s needs an epsilon", name)
	case target.Epsilon == 0:
		return memo.Accuracy{}, nil
	}
	return target, nil
}

// Override gives requirements to the rules and panels whose names match a pattern.
type Override struct {
	At      document.Position
	Pattern string

	matcher      *regexp.Regexp
	accuracy     *memo.Accuracy
	maxLatency   time.Duration
	viewInterval time.Duration
}

var wildcards = strings.NewReplacer(`\*`, ".*", `\?`, ".")

func readOverride(v document.Value, name string) (Override, error) {
	o := Override{At: v.Position()}
	err := readMapping(v, name, keys{
		"match": into(&o.Pattern, text),
		"accuracy": func(v document.Value, name string) error {
			o.accuracy = new(memo.Accuracy)
			return into(o.accuracy, accuracy)(v, name)
		},
		"max_latency":   into(&o.maxLatency, latency),
		"view_interval": into(&o.viewInterval, period),
	})
	if err != nil {
		return o, err
	}
	if o.Pattern == "" || len(o.Pattern) > maxKeyBytes {
		return o, v.Errorf("%s needs a match: a pattern of at most %d bytes", name, maxKeyBytes)
	}
	if o.matcher, err = regexp.Compile("(?s)^" + wildcards.Replace(regexp.QuoteMeta(o.Pattern)) + "$"); err != nil {
		return o, v.Errorf("%s: %w", name, err)
	}
	return o, nil
}

// Matches reports whether the pattern covers the whole of a name.
func (o *Override) Matches(name string) bool { return o.matcher.MatchString(name) }

// Apply sets what the override states.
func (o *Override) Apply(q *promql.Query) {
	if o.accuracy != nil {
		q.Accuracy = *o.accuracy
	}
	if o.maxLatency != 0 {
		q.MaxLatency = o.maxLatency
	}
	if o.viewInterval != 0 && q.Kind == promql.PanelQuery {
		q.Schedule.Interval = o.viewInterval
	}
}
