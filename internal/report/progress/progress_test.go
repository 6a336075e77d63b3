package progress

import (
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/planselect/planselect/selection"
)

// drawn returns what a line writes during work of some length, on a fake clock.
func drawn(t *testing.T, open func(*strings.Builder) *Line, p selection.Progress, work time.Duration) string {
	var screen strings.Builder
	synctest.Test(t, func(*testing.T) {
		line := open(&screen)
		line.Search(p)
		time.Sleep(work)
		line.Close()
		line.Close()
	})
	return screen.String()
}

func onTerminal(screen *strings.Builder) *Line { return start(screen, "reading") }

func TestLongWorkShowsPartsCostAndGapAndThenErasesThem(t *testing.T) {
	got := drawn(t, onTerminal, selection.Progress{PartsDone: 3, Parts: 8, Cost: 40, Bound: 39}, 1100*time.Millisecond)
	assert.Equal(t, eraseLine+"1.0s  3 of 8 parts done, cost 40, gap 2.5%"+eraseLine, got)
}

func TestNoCostIsShownBeforeThereIsAPlan(t *testing.T) {
	got := drawn(t, onTerminal, selection.Progress{Parts: 8, Cost: math.Inf(1)}, 1100*time.Millisecond)
	assert.Equal(t, eraseLine+"1.0s  0 of 8 parts done"+eraseLine, got)
}

func TestShortWorkShowsNothing(t *testing.T) {
	assert.Empty(t, drawn(t, onTerminal, selection.Progress{}, 900*time.Millisecond))
}

func TestNothingIsShownAwayFromATerminal(t *testing.T) {
	toFile := func(w *strings.Builder) *Line { return Start(w, "reading") }
	assert.Empty(t, drawn(t, toFile, selection.Progress{}, time.Minute))
}
