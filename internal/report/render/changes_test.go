package render_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/report/render"
	"github.com/planselect/planselect/internal/text/human"
)

func pageOf(t *testing.T, changes ...render.Change) string {
	var page strings.Builder
	require.NoError(t, render.Changes(&page, render.ChangesPage{
		Header:   render.Header{Status: "optimal", Headline: "Fewer samples"},
		Sections: []render.Section{{Title: "Changed rules", Changes: changes}, {Title: "New rules"}},
	}))
	return page.String()
}

func TestThePageOfChangesWorksInChromium(t *testing.T) {
	tab := startBrowser(t)
	ratio := render.Change{
		Name: "Errors", Source: "api.yaml:3", Effect: "same result", Harmless: true, Weight: 4,
		Old: "errors:rate5m\n  / all_requests > 0.01", New: "errors:rate5m / job:requests > 0.01",
	}
	staged := render.Change{Name: "Errors", Source: "api.yaml:9", Effect: "approximate", Weight: 1, Old: "rate(m[3d])", New: "avg_over_time(r[3d])"}

	t.Run("a diff marks the words that change, and no layout", func(t *testing.T) {
		b := tab.load(t, pageOf(t, ratio, staged))
		assert.Equal(t, []string{ratio.Old, ratio.New, staged.Old, staged.New}, b.texts("article pre"))
		assert.Equal(t, []string{"all_requests", "rate", "m"}, b.texts("del"))
		assert.Equal(t, []string{"job:requests", "avg_over_time", "r"}, b.texts("ins"))
		assert.Equal(t, []string{"approximate"}, b.texts(".effect.caution"))
		assert.Equal(t, []string{"Changed rules 2"}, b.texts("h2"))
	})

	t.Run("the address holds the search, or one of two changes of one name", func(t *testing.T) {
		b := tab.load(t, pageOf(t, ratio, staged))
		b.do(chromedp.SendKeys("input#search", "approx"))
		b.reload()
		assert.Equal(t, []string{"api.yaml:9"}, b.texts("article:not([hidden]) .about p"))
		b.do(chromedp.Click("article:not([hidden]) a"))
		b.await(`location.hash.startsWith("#change=")`)
		b.send()
		assert.Equal(t, []string{"2 of 2", "api.yaml:9"}, b.texts("#matches, article[aria-current=true] .about p"))
	})

	t.Run("awkward text stays text", func(t *testing.T) {
		for _, text := range awkward {
			b := tab.load(t, pageOf(t, render.Change{Name: text, Source: text, Effect: text, Saving: text, Old: text, New: "a + " + text, Facts: []string{text}}))
			line := human.Line(text)
			assert.Equal(t, []string{line, line, line, line, line}, b.texts("article :is(a, .effect, p)"))
			assert.Equal(t, strings.Replace(line, `\n`, "\n", 1), b.texts(".old")[0])
			assert.False(t, evaluate[bool](b, `"ran" in window || document.images.length > 0`))
		}
	})
}
