// Package querylog reads the file that Prometheus's query_log_file names: a line
// of JSON for each query that it ran.
//
// A log is streamed into a count for each distinct query, so its length does not
// matter to memory. The address of a client is never decoded.
package querylog

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/planselect/planselect/internal/input/document"
)

// maxLineBytes is well above a line with the longest expression that is planned.
const maxLineBytes = 1 << 20

// line holds the keys that are read.
type line struct {
	Params struct {
		Query       string    `json:"query"`
		Start       time.Time `json:"start"`
		End         time.Time `json:"end"`
		StepSeconds float64   `json:"step"`
	} `json:"params"`
	RuleGroup RuleGroup `json:"ruleGroup"`
	// Prometheus 2 writes ts, and Prometheus 3 time.
	TS   time.Time `json:"ts"`
	Time time.Time `json:"time"`
}

// RuleGroup is the group whose rule ran a query. It is zero for a client's query.
type RuleGroup struct {
	File string `json:"file"`
	Name string `json:"name"`
}

func parseLine(text []byte) (line, bool) {
	var l line
	err := json.Unmarshal(text, &l, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	l.Time = cmp.Or(l.Time, l.TS)
	span, step := l.Params.End.Sub(l.Params.Start), l.Params.StepSeconds
	inRange := span >= 0 && span <= document.MaxDuration && step >= 0 && step <= document.MaxDuration.Seconds()
	return l, err == nil && l.Params.Query != "" && !l.Time.IsZero() && inRange
}

// Is reports whether a stream is a query log, and consumes none of it. The first
// line may be cut, as by tail -c, and a log on standard output has others between.
func Is(s *document.Stream) bool {
	head, _ := s.Peek(s.Size()) // A shorter file is all head.
	for text := range bytes.Lines(head) {
		if !bytes.HasPrefix(text, []byte("{")) || !bytes.Contains(text, []byte(`"params"`)) {
			continue
		}
		if _, ok := parseLine(text); ok {
			return true
		}
	}
	return false
}

// IsEntry reports whether v is an entry of a log that has been laid out anew.
func IsEntry(v document.Value) bool {
	return v.Get("params").Has("query") && (v.Has("ts") || v.Has("time"))
}

// Read counts the queries of a log.
func Read(path string, r io.Reader) (*Log, error) {
	log := &Log{counts: map[key]*count{}}
	var whole period
	lines := bufio.NewReaderSize(r, maxLineBytes)
	for at := (document.Position{Path: path, Line: 1}); ; at.Line++ {
		text, err := readLine(lines)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, document.FileError(path, err)
		}
		if l, ok := parseLine(text); ok {
			whole = whole.union(period{l.Time, l.Time})
			log.add(l, at)
		} else if len(bytes.TrimSpace(text)) > 0 {
			log.Unreadable.add(at, 1)
		}
	}
	log.periods = []period{whole}
	log.keep(MaxQueries, maxQueryBytes)
	return log, nil
}

// readLine returns the next line, or an ellipsis for one that is too long.
func readLine(r *bufio.Reader) ([]byte, error) {
	text, err := r.ReadSlice('\n')
	for errors.Is(err, bufio.ErrBufferFull) {
		text = []byte("...")
		_, err = r.ReadSlice('\n')
	}
	if errors.Is(err, io.EOF) && len(text) > 0 {
		return text, nil
	}
	return text, err
}
