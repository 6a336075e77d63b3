package dashboard

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/prom/promexpr"
)

// filter is an ad hoc filter. It is never matched against, so its regular
// expression is left uncompiled.
type filter = labels.Matcher

var filterOperators = map[string]labels.MatchType{
	"=": labels.MatchEqual, "!=": labels.MatchNotEqual,
	"=~": labels.MatchRegexp, "!~": labels.MatchNotRegexp,
	"=|": labels.MatchRegexp, "!=|": labels.MatchNotRegexp,
}

func readFilters(v document.Value) []filter {
	var filters []filter
	for _, item := range v.Get("filters").Items() {
		operator := item.Get("operator").Text()
		matchType, known := filterOperators[operator]
		f := filter{Type: matchType, Name: item.Get("key").Text(), Value: item.Get("value").Text()}
		if values := scalars(item.Get("values")); len(values) > 0 && strings.HasSuffix(operator, "|") {
			for i, value := range values {
				values[i] = regexp.QuoteMeta(value)
			}
			f.Value = strings.Join(values, "|")
		}
		if known && f.Name != "" {
			filters = append(filters, f)
		}
	}
	return filters
}

func joinFilters(filters []filter) string {
	texts := make([]string, len(filters))
	for i := range filters {
		texts[i] = filters[i].String()
	}
	return strings.Join(texts, ",")
}

// additions is what a view does to a query without a word of it in its text.
type additions struct {
	filters []filter
	groupBy []string
	// shift is the panel's time shift. As an offset, it keeps the query from
	// seeming to share with the same one over the present.
	shift time.Duration
}

func (a additions) isNone() bool { return len(a.filters) == 0 && len(a.groupBy) == 0 && a.shift == 0 }

// apply returns the expression with the additions, and the room that they leave.
// One that does not parse is left for the planner to refuse.
func (a additions) apply(text string, room int) (string, int) {
	expr, err := promexpr.Parse(text)
	if err != nil {
		return text, room
	}
	addedBytes := len(joinFilters(a.filters)) + len(strings.Join(a.groupBy, ","))
	parser.Inspect(expr, func(node parser.Node, path []parser.Node) error {
		if room < 0 {
			return nil
		}
		shift := a.shift
		if slices.ContainsFunc(path, isSubquery) {
			shift = 0 // The subquery has it.
		}
		switch n := node.(type) {
		case *parser.VectorSelector:
			room -= addedBytes
			n.OriginalOffset += shift
			for i := range a.filters {
				n.LabelMatchers = append(n.LabelMatchers, &a.filters[i])
			}
		case *parser.SubqueryExpr:
			n.OriginalOffset += shift
		case *parser.AggregateExpr:
			room -= addedBytes
			if !n.Without {
				n.Grouping = union(n.Grouping, a.groupBy)
			}
		}
		return nil
	})
	if room < 0 {
		return "", room
	}
	return expr.String(), room
}

func isSubquery(node parser.Node) bool {
	_, is := node.(*parser.SubqueryExpr)
	return is
}

func union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}
