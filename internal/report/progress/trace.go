package progress

import (
	"io"
	"log/slog"
	"strconv"
	"time"
)

// Trace returns a logger that writes each record of a search as a line of
// keys and values. On a terminal the lines scroll by above any [Line].
func Trace(w io.Writer) *slog.Logger {
	if isTerminal(w) {
		w = erasing{w}
	}
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{ReplaceAttr: shorten}))
}

// shorten leaves out what every record has alike, and digits that say nothing.
func shorten(groups []string, a slog.Attr) slog.Attr {
	switch {
	case len(groups) == 0 && (a.Key == slog.TimeKey || a.Key == slog.LevelKey):
		return slog.Attr{}
	case a.Value.Kind() == slog.KindFloat64:
		return slog.String(a.Key, strconv.FormatFloat(a.Value.Float64(), 'g', 10, 64))
	case a.Value.Kind() == slog.KindDuration:
		return slog.Duration(a.Key, a.Value.Duration().Round(100*time.Microsecond))
	default:
		return a
	}
}

// erasing clears the terminal's line before each write, and in the same call,
// so that a redraw cannot come between.
type erasing struct{ terminal io.Writer }

func (e erasing) Write(p []byte) (int, error) {
	if _, err := e.terminal.Write(append([]byte(eraseLine), p...)); err != nil {
		return 0, err
	}
	return len(p), nil
}
