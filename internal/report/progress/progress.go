// Package progress shows long work as it goes: as one line on a terminal that
// is kept up to date, or as a trace.
package progress

import (
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/selection"
)

const (
	quietFor  = time.Second
	redrawGap = 200 * time.Millisecond
	eraseLine = "\r\x1b[K"
)

// Line shows what is going on, once work has lasted a second. It is safe for
// concurrent use.
type Line struct {
	mu    sync.Mutex
	text  string
	close func()
}

// Start returns a line on w. It shows nothing unless w is a terminal.
func Start(w io.Writer, text string) *Line {
	if isTerminal(w) {
		return start(w, text)
	}
	return &Line{close: func() {}}
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

func start(w io.Writer, text string) *Line {
	stop, stopped := make(chan struct{}), make(chan struct{})
	l := &Line{text: text, close: sync.OnceFunc(func() {
		close(stop)
		<-stopped
	})}
	go func() {
		defer close(stopped)
		l.draw(w, stop)
	}()
	return l
}

func (l *Line) draw(w io.Writer, stop <-chan struct{}) {
	began := time.Now()
	select {
	case <-stop:
		return
	case <-time.After(quietFor):
	}
	defer fmt.Fprint(w, eraseLine)
	for {
		l.mu.Lock()
		text := l.text
		l.mu.Unlock()
		fmt.Fprintf(w, "%s%.1fs  %s", eraseLine, time.Since(began).Seconds(), text)
		select {
		case <-stop:
			return
		case <-time.After(redrawGap):
		}
	}
}

// Show replaces the text.
func (l *Line) Show(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = text
}

// Search shows the state of a search. It suits [selection.Options.Progress].
func (l *Line) Search(p selection.Progress) {
	text := fmt.Sprintf("%d of %d parts done", p.PartsDone, p.Parts)
	if p.Cost > 0 && !math.IsInf(p.Cost, 0) {
		text += ", cost " + human.Cost(p.Cost) + ", gap " + human.Percent(max(0, 1-p.Bound/p.Cost))
	}
	l.Show(text)
}

// Close erases the line. Nothing is written after it returns.
func (l *Line) Close() { l.close() }
