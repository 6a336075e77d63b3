package render_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/internal/report/render"
	"github.com/planselect/planselect/internal/testutil/testenv"
	"github.com/planselect/planselect/memo"
)

// browser is a Chromium tab.
type browser struct {
	testing.TB
	ctx context.Context
}

func startBrowser(t testing.TB) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.WindowSize(1400, 900), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	ctx, stopClock := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(stopClock)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	b := browser{t, ctx}
	b.do(chromedp.Navigate("about:blank"))
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	require.NoError(b, chromedp.Do(b.ctx, steps...))
}

// open loads a plan's page from a file, as a user would.
func (b browser) open(t testing.TB, p *report.Plan) browser {
	path := filepath.Join(t.TempDir(), "plan.html")
	require.NoError(t, os.WriteFile(path, []byte(written(t, render.HTML, p)), 0o600))
	b.TB = t
	b.do(chromedp.Navigate("file://" + path))
	return b
}

func evaluate[T any](b browser, expression string) T {
	b.Helper()
	v, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	require.NoError(b, err)
	return v
}

// texts returns the text of each element that a CSS selector matches.
func (b browser) texts(selector string) []string {
	return evaluate[[]string](b, fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent)", selector))
}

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
		assert.Equal(t, []string{"query 1"}, b.texts("#rows [aria-current] .name"))
		b.do(chromedp.Click(".node.shared"))
		assert.Equal(t, []string{"query 2", "query 3"}, b.texts("#run button"))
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
		b.do(chromedp.SendKeys("#search", "SQL:1234 query"))
		assert.Equal(t, []string{"query 1234"}, b.texts("#rows .name"))
		assert.Equal(t, []string{"1 of 3,000", "query 1234"}, b.texts("#matches, #query-name"))
	})

	t.Run("awkward names stay text", func(t *testing.T) {
		plan := planOf(t, awkward)
		plan.Warnings = awkward[:3]
		b := tab.open(t, plan)
		assert.ElementsMatch(t, awkward, b.texts("#rows .name"))
		assert.Equal(t, plan.Warnings, b.texts(".notices li"))
		for i := range awkward {
			b.do(chromedp.Click(fmt.Sprintf("#rows tr:nth-child(%d)", len(awkward)-i)))
			assert.Equal(t, []string{awkward[i], awkward[i]}, b.texts("#query-name, .node.own .op"))
		}
		assert.False(t, evaluate[bool](b, `"ran" in window || document.images.length > 0`))
	})

	t.Run("a very deep plan is cut, and says so", func(t *testing.T) {
		var builder memo.Builder
		var below []memo.Input
		for _, name := range numbered(4000) {
			g := builder.Group(memo.Group{Key: name})
			builder.Add(memo.Candidate{Group: g, Op: name, Cost: 1, Inputs: below})
			below = []memo.Input{{Group: g}}
		}
		builder.AddQuery(memo.Query{Name: "deep", Root: below[0].Group})
		b := tab.open(t, solve(t, &builder))
		assert.Len(t, b.texts(".node"), 400)
		assert.Contains(t, b.texts("#cut")[0], "of 4,000")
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
				page.do(chromedp.Reload())
			}
		})
	}
}
