package render_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/memo"
)

// operandsAsDrawn reads the root's operands off the picture alone: from left to
// right, each label under the root, and the node at which the line through it ends.
const operandsAsDrawn = `{
	const origin = document.querySelector(".canvas svg").getBoundingClientRect();
	const nodes = [...document.querySelectorAll(".node")];
	const holds = (e, { x, y }, slack) => {
		const box = e.getBoundingClientRect(), [atX, atY] = [origin.x + x * graph.zoom, origin.y + y * graph.zoom];
		return box.left < atX && atX < box.right && box.top - slack < atY && atY < box.bottom + slack;
	};
	[...document.querySelectorAll(".canvas path")]
		.filter(path => holds(nodes[0], path.getPointAtLength(0), 2))
		.sort((a, b) => a.getPointAtLength(0).x - b.getPointAtLength(0).x)
		.map(path => [...document.querySelectorAll(".operand")].find(label => holds(label, path.getPointAtLength(10), 0)).textContent + " is " +
			nodes.find(node => holds(node, path.getPointAtLength(path.getTotalLength()), 2)).querySelector(".op").textContent);
}`

// collisions lists the nodes that a line or another node runs through.
const collisions = `{
	const nodes = [...document.querySelectorAll(".node")];
	const inside = (e, x, y) => e.offsetLeft + 1 < x && x < e.offsetLeft + e.offsetWidth - 1 && e.offsetTop + 1 < y && y < e.offsetTop + e.offsetHeight - 1;
	const points = [...document.querySelectorAll(".canvas path")].flatMap(path =>
		Array.from({ length: path.getTotalLength() / 20 }, (_, i) => path.getPointAtLength(20 * i)));
	nodes.filter(e => points.some(({ x, y }) => inside(e, x, y)) || nodes.some(other => other !== e && inside(e, other.offsetLeft + 2, other.offsetTop + 2)))
		.map(e => e.textContent);
}`

// tangle plans one query over n runs of unlike sizes, each of which reads up to three earlier ones.
func tangle(t *testing.T, n int, seed uint64) *report.Plan {
	random := rand.New(rand.NewPCG(seed, 0))
	var b memo.Builder
	var groups []memo.GroupID
	var all []memo.Input
	for i := range n {
		var inputs []memo.Input
		for range min(i, random.IntN(4)) {
			inputs = append(inputs, memo.Input{Group: groups[random.IntN(i)]})
		}
		g := b.Group(memo.Group{Key: fmt.Sprint("g", i)})
		b.Add(memo.Candidate{Group: g, Op: strings.Repeat("word ", 1+random.IntN(25)), Cost: 1, Inputs: inputs})
		groups = append(groups, g)
		if i >= n/2 {
			all = append(all, memo.Input{Group: g})
		}
	}
	root := b.Group(memo.Group{Key: "root"})
	b.Add(memo.Candidate{Group: root, Op: "union", Inputs: all})
	b.AddQuery(memo.Query{Name: "tangle", Root: root})
	return solve(t, &b)
}

func TestTheGraphInChromium(t *testing.T) {
	tab := startBrowser(t)

	t.Run("operands leave their reader in order, on labelled edges", func(t *testing.T) {
		for expr, want := range map[string][]string{
			"abs(a) - ceil(b)":             {"$1 is abs($1)", "$2 is ceil($1)"},
			"ceil(b) - abs(a)":             {"$1 is ceil($1)", "$2 is abs($1)"},
			"abs(a) - ceil(floor(abs(a)))": {"$1 is abs($1)", "$2 is ceil($1)"},
			"ceil(floor(abs(a))) - abs(a)": {"$1 is ceil($1)", "$2 is abs($1)"},
		} {
			assert.Equal(t, want, evaluate[[]string](tab.open(t, planOfRules(t, expr)), operandsAsDrawn), expr)
		}
	})

	t.Run("one run that is two operands has both labels", func(t *testing.T) {
		var b memo.Builder
		scan, join := b.Group(memo.Group{Key: "t"}), b.Group(memo.Group{Key: "t with t"})
		b.Add(memo.Candidate{Group: scan, Op: "scan", Cost: 1})
		b.Add(memo.Candidate{Group: join, Op: "join", Inputs: []memo.Input{{Group: scan}, {Group: scan}}})
		b.AddQuery(memo.Query{Name: "self-join", Root: join})
		assert.Equal(t, []string{"$1 $2 is scan"}, evaluate[[]string](tab.open(t, solve(t, &b)), operandsAsDrawn))
	})

	t.Run("no edge runs behind a node", func(t *testing.T) {
		for seed := range uint64(3) {
			assert.Empty(t, evaluate[[]string](tab.open(t, tangle(t, 24, seed)), collisions), "seed %d", seed)
		}
	})

	t.Run("a large graph fits the window, and zooms", func(t *testing.T) {
		b := tab.open(t, tangle(t, 40, 1))
		const outside = `[...document.querySelectorAll(".node")].map(e => e.getBoundingClientRect())
			.filter(box => box.left < byId("graph").getBoundingClientRect().left || box.right > innerWidth || box.top < 0 || box.bottom > innerHeight).length`
		assert.Positive(t, evaluate[int](b, outside))
		b.do(chromedp.Click("#zoom-fit"))
		assert.Zero(t, evaluate[int](b, outside))
		b.do(chromedp.Click("#zoom-reset"), chromedp.Click("#zoom-in"))
		assert.InDelta(t, 1.25, evaluate[float64](b, `{ const e = document.querySelector(".node"); e.getBoundingClientRect().width / e.offsetWidth }`), 0.02)
	})

	t.Run("a resized window gets a new layout", func(t *testing.T) {
		b := tab.open(t, planOfRules(t, "rate(a_metric_with_a_rather_long_name[5m]) / rate(another_metric_with_a_long_name[5m])"))
		const width = `parseInt(document.querySelector(".frame").style.width) / graph.zoom`
		wide := evaluate[float64](b, width)
		b.resize(390)
		assert.Less(t, evaluate[float64](b, width), 0.8*wide)
		assert.True(t, evaluate[bool](b, `byId("graph").scrollWidth === byId("graph").clientWidth`))
	})
}
