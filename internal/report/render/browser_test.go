package render_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/internal/report/render"
	"github.com/planselect/planselect/internal/testutil/testenv"
)

// patience is how long a step may wait for something that a faulty page never shows.
const patience = time.Minute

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
	// The browser lives as long as the context of its first step.
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate("about:blank")))
	return browser{t, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	require.NoError(b, chromedp.Do(ctx, steps...))
}

// open loads a plan's page from a file, as a user would.
func (b browser) open(t testing.TB, p *report.Plan) browser {
	return b.load(t, written(t, render.HTML, p))
}

func (b browser) load(t testing.TB, page string) browser {
	path := filepath.Join(t.TempDir(), "page.html")
	require.NoError(t, os.WriteFile(path, []byte(page), 0o600))
	b.TB = t
	b.resize(1280)
	b.do(chromedp.Navigate("file://" + path))
	return b
}

// resize sets the window's width, and waits until the page has seen it.
func (b browser) resize(width int64) {
	b.do(chromedp.EmulateViewport(width, 900))
	evaluate[bool](b, `window.drawn = false, requestAnimationFrame(() => requestAnimationFrame(() => drawn = true)), true`)
	b.await(`drawn`)
}

// await waits until a JavaScript condition holds.
func (b browser) await(condition string) {
	b.Helper()
	for end := time.Now().Add(patience); !evaluate[bool](b, condition); time.Sleep(5 * time.Millisecond) {
		require.True(b, time.Now().Before(end), "never true: %s", condition)
	}
}

func (b browser) reload() {
	evaluate[bool](b, `window.beforeReload = true`)
	b.do(chromedp.Reload())
	b.await(`!window.beforeReload && document.readyState === "complete"`)
}

// travel presses Back, with -1, or Forward, with 1.
func (b browser) travel(steps int) {
	evaluate[bool](b, fmt.Sprintf(`window.arrived = false, addEventListener("popstate", () => arrived = true), history.go(%d), true`, steps))
	b.await(`arrived`)
}

// send opens the present address afresh, as one who is sent it would.
func (b browser) send() {
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(evaluate[string](b, `location.href`)))
}

// inView reports whether an element's middle is on the screen, with nothing over it.
func (b browser) inView(selector string) bool {
	return evaluate[bool](b, fmt.Sprintf(`{
		const e = document.querySelector(%q), box = e.getBoundingClientRect();
		e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
	}`, selector))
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
