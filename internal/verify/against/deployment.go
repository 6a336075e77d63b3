package against

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/prom/promexpr"
	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/promql"
)

// panelStep is how often a panel's query is run, whatever its own step: it can
// be viewed at any time.
const panelStep = 30 * time.Second

type kind uint8

const (
	recordingRule kind = iota
	alertingRule
	// panel also stands for the queries of a workload file or a query log.
	panel
)

// item is a rule or a panel's query.
type item struct {
	kind               kind
	name, source, text string
	// tree is nil if the expression is unreadable.
	tree       parser.Expr
	unreadable error
	selectors  []*parser.VectorSelector
	// group is nil for a panel. position is the rule's place in it.
	group    *rulefile.Group
	position int
	every    time.Duration
	settings settings
	// inputs are the recording rules whose series it may select.
	inputs []*item
	// partner is the same item in the other deployment, if there is one.
	partner *item
}

// settings is what decides a rule's outcome beside its expression and interval.
type settings struct {
	labels                 labels.Labels
	hold, keepFiring, back time.Duration
	limit                  string
}

// deployment is what one server runs and answers.
type deployment struct {
	items []*item
	// skipped holds what is in the files and is no item.
	skipped []promql.Skipped
}

// newDeployments reads both inputs and pairs their items. Where after has no
// panels at all, those of before still stand.
func newDeployments(ctx context.Context, before, after *input.Input) (was, now *deployment, err error) {
	interval := cmp.Or(before.Workload.Defaults.Interval, after.Workload.Defaults.Interval, promql.DefaultInterval)
	was = &deployment{items: slices.Concat(rulesOf(before, interval), panelsOf(before)), skipped: before.Unread}
	now = &deployment{items: rulesOf(after, cmp.Or(after.Workload.Defaults.Interval, interval)), skipped: after.Unread}
	panels := panelsOf(after)
	if len(panels) == 0 {
		panels = panelsOf(before)
	}
	now.items = append(now.items, panels...)
	if err := cmp.Or(was.link(ctx), now.link(ctx)); err != nil {
		return nil, nil, err
	}
	findPartners(was.items, now.items)
	return was, now, nil
}

func rulesOf(in *input.Input, defaultInterval time.Duration) []*item {
	var items []*item
	for _, file := range in.RuleFiles {
		for i := range file.Groups {
			g := &file.Groups[i]
			for position := range g.Rules {
				items = append(items, newRule(g, position, defaultInterval))
			}
		}
	}
	return items
}

func newRule(g *rulefile.Group, position int, defaultInterval time.Duration) *item {
	r := &g.Rules[position]
	it := &item{
		name: r.Name(), source: r.Position().String(), text: strings.TrimSpace(r.Expr.Text()),
		group: g, position: position, every: cmp.Or(g.Interval, defaultInterval),
		settings: settings{labels: labels.FromMap(g.Labels(r)), back: g.Offset, limit: cmp.Or(g.Get("limit").Text(), "0")},
	}
	// A missing duration is 0, and a wrong one is the server's to refuse.
	it.settings.hold, _ = document.ParseDuration(r.Get("for").Text())
	it.settings.keepFiring, _ = document.ParseDuration(r.Get("keep_firing_for").Text())
	if r.Record == "" {
		it.kind = alertingRule
	}
	if r.Skip != "" {
		it.unreadable = errors.New(r.Skip)
	}
	return it
}

func panelsOf(in *input.Input) []*item {
	var items []*item
	for _, q := range in.Workload.Queries {
		if q.Kind != promql.RuleQuery {
			items = append(items, &item{kind: panel, name: q.Name, source: q.Source, text: q.Expr, every: panelStep})
		}
	}
	return items
}

// link parses the expressions, and finds the inputs of each.
func (d *deployment) link(ctx context.Context) error {
	recorders := map[string][]*item{}
	for _, it := range d.items {
		if it.kind == recordingRule {
			recorders[it.name] = append(recorders[it.name], it)
		}
	}
	names := slices.Sorted(maps.Keys(recorders))
	for _, it := range d.items {
		if err := ctx.Err(); err != nil {
			return err
		}
		it.parse()
		linked := map[*item]bool{}
		for _, selector := range it.selectors {
			candidates := names
			if selector.Name != "" {
				candidates = []string{selector.Name}
			}
			for _, name := range candidates {
				for _, rule := range recorders[name] {
					if !linked[rule] && rule.mayMatch(selector.LabelMatchers) {
						linked[rule] = true
						it.inputs = append(it.inputs, rule)
					}
				}
			}
		}
	}
	return nil
}

func (it *item) parse() {
	if it.unreadable != nil {
		return
	}
	// The first parser keeps to our limits, and the second is the engine's.
	if _, it.unreadable = promexpr.Parse(it.text); it.unreadable != nil {
		return
	}
	tree, err := memstore.NewParser().ParseExpr(it.text)
	if err == nil {
		err = promexpr.ResolveDurations(tree, it.every, 0)
	}
	if it.unreadable = err; err == nil {
		it.tree, it.selectors = tree, selectorsOf(tree)
	}
}

func selectorsOf(expr parser.Expr) []*parser.VectorSelector {
	var all []*parser.VectorSelector
	parser.Inspect(expr, func(node parser.Node, _ []parser.Node) error {
		if selector, ok := node.(*parser.VectorSelector); ok {
			all = append(all, selector)
		}
		return nil
	})
	return all
}

// mayMatch reports whether a recording rule's name and labels pass the matchers.
func (it *item) mayMatch(matchers []*labels.Matcher) bool {
	return !slices.ContainsFunc(matchers, func(m *labels.Matcher) bool {
		if m.Name == model.MetricNameLabel {
			return !m.Matches(it.name)
		}
		return it.settings.labels.Has(m.Name) && !m.Matches(it.settings.labels.Get(m.Name))
	})
}

// seesAtOnce reports whether an item sees what an input records at the time of its
// own evaluation. Otherwise it sees the input's previous one, as it does at worst
// on a server, whose groups run at times of their own.
func (it *item) seesAtOnce(input *item) bool {
	return it.group == input.group && input.position < it.position
}

// lostInput returns the name of an added rule that an item reads, and that is not there.
func (it *item) lostInput() string {
	for _, selector := range it.selectors {
		recorded := slices.ContainsFunc(it.inputs, func(input *item) bool { return input.name == selector.Name })
		if effect.IsAdded(selector.Name) && !recorded {
			return selector.Name
		}
	}
	return ""
}

// reach returns how far back an item reads.
func (it *item) reach() time.Duration {
	var longest time.Duration
	parser.Inspect(it.tree, func(node parser.Node, above []parser.Node) error {
		selector, ok := node.(*parser.VectorSelector)
		if !ok {
			return nil
		}
		reach := selector.OriginalOffset + memstore.Lookback
		for _, node := range above {
			switch node := node.(type) {
			case *parser.MatrixSelector:
				reach += node.Range
			case *parser.SubqueryExpr:
				reach += node.Range + node.OriginalOffset
			}
		}
		longest = max(longest, reach)
		return nil
	})
	return longest
}
