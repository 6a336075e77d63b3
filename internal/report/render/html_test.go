package render_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

func numbered(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprint("query ", i+1)
	}
	return names
}

func TestThePageWorksInChromium(t *testing.T) {
	tab := startBrowser(t)

	t.Run("it opens on the costliest query, with shared runs marked", func(t *testing.T) {
		b := tab.open(t, planOf(t, numbered(3)))
		assert.Equal(t, []string{"Cost 7 a second"}, b.texts("h1"))
		assert.Equal(t, []string{"query 3"}, b.texts("#query-name"))
		assert.Equal(t, []string{"query 3", "scan"}, b.texts(".node .op"))
		assert.Equal(t, []string{"scan"}, b.texts(".node.shared .op"))
		heat := evaluate[[]int](b, `[...document.querySelectorAll(".node")].map(e => parseInt(e.style.getPropertyValue("--share")))`)
		assert.Greater(t, heat[0], 2*heat[1])
		assert.Zero(t, evaluate[int](b, `performance.getEntriesByType("resource").length`))
	})

	t.Run("clicks, keys and a shared run's readers select a query", func(t *testing.T) {
		b := tab.open(t, planOf(t, numbered(3)))
		b.do(chromedp.Click("#rows tr:nth-child(2)"))
		assert.Equal(t, []string{"query 2", "scan"}, b.texts(".node .op"))
		b.do(chromedp.KeyEvent(kb.ArrowDown))
		assert.Equal(t, []string{"query 1"}, b.texts("#rows [aria-selected] .name"))
		b.do(chromedp.Click(".node.shared"))
		assert.Equal(t, []string{"query 2", "query 3"}, b.texts("#run .reader"))
		b.do(chromedp.Click("#run button:last-of-type"))
		assert.Equal(t, []string{"query 3"}, b.texts("#query-name"))
	})

	t.Run("3,000 queries sort, search and scroll with few rows drawn", func(t *testing.T) {
		b := tab.open(t, planOf(t, numbered(3000)))
		assert.Len(t, b.texts("#rows tr"), 100)
		b.do(chromedp.Click("#sort-name"))
		assert.Equal(t, numbered(100), b.texts("#rows .name"))
		b.do(chromedp.ScrollIntoView("#rows tr:last-child"), chromedp.WaitReady("#rows tr:nth-child(200)"))
		b.do(chromedp.Click("#sort-name"))
		assert.Equal(t, "query 3000", b.texts("#rows .name")[0])
		b.do(chromedp.SendKeys("input#search", "SQL:1234 query"))
		assert.Equal(t, []string{"query 1234"}, b.texts("#rows .name"))
		assert.Equal(t, []string{"1 of 3,000", "query 1234"}, b.texts("#matches, #query-name"))
	})

	t.Run("awkward names stay text", func(t *testing.T) {
		plan := planOf(t, awkward)
		plan.Warnings = awkward[:3]
		plan.Assumed = []report.Assumption{{Statistic: promql.AssumedSeries, Value: awkward[0], Subjects: awkward}}
		b := tab.open(t, plan)
		assert.ElementsMatch(t, awkward, b.texts("#rows .name"))
		assert.Equal(t, plan.Warnings, b.texts("[data-notice=Warnings] li"))
		for i := range awkward {
			b.do(chromedp.Click(fmt.Sprintf("#rows tr:nth-child(%d)", len(awkward)-i)))
			b.reload()
			assert.Equal(t, []string{awkward[i], awkward[i]}, b.texts("#query-name, .node.own .op"))
		}
		assert.False(t, evaluate[bool](b, `"ran" in window || document.images.length > 0`))
	})

	t.Run("the address holds the query and the search, through reload, a link and Back", func(t *testing.T) {
		b := tab.open(t, planOf(t, numbered(300)))
		shown := func() string {
			return evaluate[string](b, `[byId("search").value, byId("query-name").textContent, byId("matches").textContent].join("|")`)
		}
		b.do(chromedp.Click("#rows tr:nth-child(2)"), chromedp.SendKeys("input#search", "sql:15"), chromedp.Click("#rows tr:nth-child(3)"))
		assert.Equal(t, "sql:15|query 157|11 of 300", shown())
		b.reload()
		assert.Equal(t, "sql:15|query 157|11 of 300", shown())
		for _, want := range []string{"sql:15|query 159|11 of 300", "|query 299|300 of 300", "|query 300|300 of 300"} {
			b.travel(-1)
			assert.Equal(t, want, shown())
		}
		b.travel(3)
		b.send()
		assert.Equal(t, "sql:15|query 157|11 of 300", shown())
		assert.True(t, b.inView("#rows [aria-selected]"))

		evaluate[string](b, `location.hash = "query=gone"`)
		b.await(`!byId("stale").hidden`)
	})

	t.Run("arrow keys move in the table, and one Tab reaches the graph", func(t *testing.T) {
		b := tab.open(t, planOf(t, numbered(300)))
		focused := func() string {
			return evaluate[string](b, `document.activeElement.localName + " " + document.activeElement.querySelector(".name, .op").textContent`)
		}
		b.do(chromedp.Click("#rows tr:nth-child(2)"), chromedp.KeyEvent(kb.End), chromedp.KeyEvent(kb.ArrowUp), chromedp.KeyEvent(kb.PageUp))
		assert.Equal(t, "tr query 12", focused())
		assert.Equal(t, "#query=query+12", evaluate[string](b, `location.hash`))
		b.do(chromedp.KeyEvent(kb.Tab))
		assert.Equal(t, "button query 12", focused())
		b.do(chromedp.KeyEvent(kb.ArrowDown))
		assert.Equal(t, "button scan", focused())
		assert.Equal(t, []string{"scan"}, b.texts("#run .label"))
		b.do(chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(chromedp.ModifierShift)))
		assert.Equal(t, "tr query 12", focused())
		b.travel(-1)
		assert.Equal(t, []string{"query 299"}, b.texts("#query-name"), "the keys made one step together")
	})

	t.Run("a node shows the query's part, and a negative saving is explained", func(t *testing.T) {
		plan := planOf(t, numbered(4))
		plan.Queries[3].BaselineCost, plan.Queries[2].BaselineCost = 4, 10
		b := tab.open(t, plan)
		assert.Equal(t, []string{"4", "0.25 of 1"}, b.texts(".node .cost"))
		assert.Contains(t, b.texts("#query-note")[0], "pays an equal part")
		b.do(chromedp.Click("#rows tr:nth-child(2)"))
		assert.Equal(t, []string{""}, b.texts("#query-note"))
	})

	t.Run("a shared run lists all its readers, and the table follows to one", func(t *testing.T) {
		b := tab.open(t, planOf(t, numbered(300)))
		b.do(chromedp.SendKeys("input#search", "300"), chromedp.Click(".node.shared"), chromedp.Click("#all-readers"))
		assert.Equal(t, numbered(299), b.texts("#run .reader"))
		b.do(chromedp.Click("#run .reader:nth-of-type(50)"))
		assert.Equal(t, []string{"query 50", "query 50", "scan"}, b.texts("#rows [aria-selected] .name, #query-name, #run .label"))
		assert.True(t, b.inView("#rows [aria-selected]"))
	})

	t.Run("what was assumed and skipped is named, and found by a search", func(t *testing.T) {
		plan := planOf(t, numbered(12))
		long := "odd_metric{" + strings.Repeat("\n  a='b',", 30)
		plan.Skipped = []promql.Skipped{{Name: "Broken", Expr: long, Source: "a.yaml:3", Reason: "no closing brace"}}
		plan.Assumed = []report.Assumption{{Statistic: promql.AssumedInterval, Value: "1m", Subjects: numbered(11)}}
		b := tab.open(t, plan)
		assert.Equal(t, []string{"Broken", long}, b.texts("[data-notice=Skipped] :is(b, pre)"))
		assert.Equal(t, numbered(11), b.texts("[data-notice=Assumed] a"))
		b.do(chromedp.SendKeys("input#search", "odd_metric"))
		assert.Equal(t, []string{"Broken", "Broken", long, "Skipped: no closing brace"}, b.texts("#rows .name, #query-name, #query-expr, #query-note"))
		assert.True(t, evaluate[bool](b, `byId("query-expr").scrollHeight === byId("query-expr").clientHeight`), "the expression shows whole")
		b.do(chromedp.Click("[data-notice=Assumed] summary"), chromedp.Click("[data-notice=Assumed] a:last-child"))
		b.await(`byId("query-name").textContent === "query 11"`)
	})

	t.Run("names and figures show whole at every width, and a tap shows the graph", func(t *testing.T) {
		plan := planOf(t, []string{"cluster_verb_scope_le:apiserver_request_sli_duration_seconds_bucket:increase30d", "Kubernetes / Compute Resources / Pod"})
		plan.Queries[0].Cost, plan.Queries[0].BaselineCost = 0.00000123, 0.0000000123
		for _, width := range []int64{390, 960, 1280} {
			b := tab.open(t, plan)
			b.resize(width)
			assert.Empty(t, evaluate[[]string](b, `[...document.querySelectorAll("html, #scroller, td, .name, .op")]
				.filter(e => e.scrollWidth > e.clientWidth).map(e => e.outerHTML.slice(0, 80))`), "overflowing at %d px", width)
			assert.Greater(t, evaluate[int](b, `document.querySelector(".name").clientWidth`), 150, "at %d px", width)
			b.do(chromedp.Click("#rows tr:last-child"))
			assert.True(t, b.inView("#query-name") && b.inView(".node"), "at %d px", width)
		}
	})

	t.Run("the three figures say which is the plan", func(t *testing.T) {
		plan := planOfRules(t, "sum(rate(m[1d]))")
		plan.Headline.AfterRules = report.Figure(0.75 * plan.BaselineCost)
		b := tab.open(t, plan)
		assert.Equal(t, []string{"Today", "On stock Prometheus, after planselect rules", "On an engine that keeps windows this plan"}, b.texts(".figures .title"))
		assert.Regexp(t, `25% less on stock Prometheus, \S+ less on an engine that keeps windows`, b.texts("h1")[0])
	})

	t.Run("a very deep plan is cut, says so, and can be followed down", func(t *testing.T) {
		var builder memo.Builder
		var below []memo.Input
		for _, name := range numbered(4000) {
			g := builder.Group(memo.Group{Key: name})
			builder.Add(memo.Candidate{Group: g, Op: name, Cost: 1, Inputs: below})
			below = []memo.Input{{Group: g}}
		}
		builder.AddQuery(memo.Query{Name: "deep", Root: below[0].Group})
		b := tab.open(t, solve(t, &builder))
		assert.Equal(t, []string{"Showing 60 of 4,000 runs."}, b.texts("#cut"))
		b.do(chromedp.Click("#show-more"))
		assert.Len(t, b.texts(".node"), 120)
		b.do(chromedp.Click("span.goes-on"), chromedp.Click("#descend"))
		assert.Equal(t, "query 3881", b.texts(".node .op")[0])
		b.do(chromedp.Click("#show-result"))
		assert.Equal(t, "query 4000", b.texts(".node .op")[0])
	})

	t.Run("an infeasible problem shows its conflict", func(t *testing.T) {
		var builder memo.Builder
		g := builder.Group(memo.Group{Key: "slow"})
		builder.Add(memo.Candidate{Group: g, Op: "scan", Latency: time.Second})
		builder.AddQuery(memo.Query{Name: "hasty", Root: g, MaxLatency: time.Millisecond})
		b := tab.open(t, solve(t, &builder))
		assert.Equal(t, []string{"infeasible"}, b.texts("#status"))
		assert.Contains(t, b.texts("details[open]")[0], "hasty")
	})
}

// BenchmarkOpeningThePage shows how the time to load and draw grows with the queries.
func BenchmarkOpeningThePage(b *testing.B) {
	tab := startBrowser(b)
	for _, n := range []int{30, 3000} {
		b.Run(fmt.Sprint(n, " queries"), func(b *testing.B) {
			page := tab.open(b, planOf(b, numbered(n)))
			for b.Loop() {
				page.reload()
			}
		})
	}
}
