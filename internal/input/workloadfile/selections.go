package workloadfile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	promparser "github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/promexpr"
	"github.com/planselect/planselect/promql"
)

// MaxSamples bounds the samples that a selector reads in its window.
const MaxSamples = min(1_000_000_000_000_000, math.MaxInt)

// selectionsOf returns a reader that adds to a metric's selections. The counts
// for one selector and window are one setting, which several files may state.
func (s *Settings) selectionsOf(m *promql.Metric) reader {
	return func(v document.Value, name string) error {
		selections, err := list(selection)(v, name)
		if err != nil {
			return err
		}
		items := v.Items()
		for i, read := range selections {
			at, found := slices.BinarySearchFunc(m.Selections, read, compareSelections)
			if !found {
				m.Selections = slices.Insert(m.Selections, at, read)
			}
			// Compiled matchers cannot be compared, so equal ones are shared.
			read.Matchers = m.Selections[at].Matchers
			key := fmt.Sprintf("%s[%v over %v]", name, read.Matchers, model.Duration(read.Window))
			parsed := func(document.Value, string) (promql.Selection, error) { return read, nil }
			if err := setting(s, &m.Selections[at], parsed)(items[i], key); err != nil {
				return err
			}
		}
		return nil
	}
}

func compareSelections(a, b promql.Selection) int {
	return cmp.Or(strings.Compare(normal.Selector(a.Matchers).Key(), normal.Selector(b.Matchers).Key()), cmp.Compare(a.Window, b.Window))
}

func selection(v document.Value, name string) (promql.Selection, error) {
	var s promql.Selection
	err := readMapping(v, name, keys{
		"match":   into(&s.Matchers, matchers),
		"window":  into(&s.Window, period),
		"series":  into(&s.Series, count(0, MaxCount)),
		"samples": into(&s.Samples, count(0, MaxSamples)),
		"groups":  into(&s.Groups, list(groupCount)),
	})
	switch {
	case err != nil:
		return s, err
	case !v.Get("series").Exists():
		return s, v.Errorf("%s needs its number of series", name)
	case v.Get("samples").Exists() != (s.Window > 0):
		return s, v.Errorf("%s has only one of window and samples, but needs both or neither", name)
	case s.Window == 0:
		s.Samples = s.Series
	}
	return s, nil
}

func matchers(v document.Value, name string) (promql.Selector, error) {
	const want = `matchers in braces and quotes, such as '{job="api"}'`
	if !strings.HasPrefix(v.Text(), "{") {
		return nil, v.Want(name, want)
	}
	// With a name before them, matchers may all match the empty string.
	expr, err := promexpr.Parse("m" + v.Text())
	if err != nil {
		return nil, v.Want(name, fmt.Sprintf("%s (%v)", want, err))
	}
	selector, ok := expr.(*promparser.VectorSelector)
	if !ok || !strings.HasSuffix(v.Text(), "}") {
		return nil, v.Want(name, want)
	}
	return promql.Selector(normal.NewSelector(selector.LabelMatchers).Filters()), nil
}

func groupCount(v document.Value, name string) (promql.GroupCount, error) {
	var g promql.GroupCount
	err := readMapping(v, name, keys{
		"by":      into(&g.Grouping.Labels, list(text)),
		"without": into(&g.Grouping.Labels, list(text)),
		"series":  into(&g.Series, count(0, MaxCount)),
	})
	g.Grouping.Without = v.Get("without").Exists()
	slices.Sort(g.Grouping.Labels)
	g.Grouping.Labels = slices.Compact(g.Grouping.Labels)
	switch {
	case err != nil:
		return g, err
	case v.Get("by").Exists() == g.Grouping.Without:
		return g, v.Errorf("%s needs either by or without", name)
	case !v.Get("series").Exists():
		return g, v.Errorf("%s needs its number of series", name)
	}
	return g, nil
}
