package memofile

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/memo"
)

// number refuses null, which is what many JSON writers make of NaN.
type number float64

func (n *number) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	token, err := d.ReadToken()
	if err != nil {
		return err
	}
	value, err := strconv.ParseFloat(token.String(), 64)
	if token.Kind() != '0' || err != nil || math.IsInf(value, 0) {
		return fmt.Errorf("is %s, but must be a finite number with no quotes", document.Quote(token.String()))
	}
	*n = number(value)
	return nil
}

// amount is a cost, a size or a price.
type amount float64

func (a *amount) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if err := (*number)(a).UnmarshalJSONFrom(d); err != nil {
		return err
	}
	if *a < 0 || *a > memo.MaxAmount {
		return fmt.Errorf("is %v, but must be a number from 0 to %v, never negative", *a, memo.MaxAmount)
	}
	return nil
}

// duration is text, since a number of seconds would lose nanoseconds.
type duration time.Duration

func (d duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

func (d *duration) UnmarshalText(text []byte) error {
	value, ok := document.ParseDuration(string(text))
	if !ok {
		return fmt.Errorf("is %s, but must be a duration such as 1.5ms or 1h30m", document.Quote(string(text)))
	}
	*d = duration(value)
	return nil
}

type (
	timing          memo.Timing
	materialization memo.Materialization
	metric          memo.ErrorMetric
)

// The names are part of the format, in the order of the memo's constants.
var (
	timingNames          = []string{"query", "ingestion"}
	materializationNames = []string{"none", "shared", "kept"}
	metricNames          = []string{"exact", "rank", "relative", "absolute"}
)

func (t timing) MarshalText() ([]byte, error)     { return []byte(timingNames[t]), nil }
func (t *timing) UnmarshalText(text []byte) error { return parseName(t, text, timingNames) }

func (m materialization) MarshalText() ([]byte, error) { return []byte(materializationNames[m]), nil }
func (m *materialization) UnmarshalText(text []byte) error {
	return parseName(m, text, materializationNames)
}

func (m metric) MarshalText() ([]byte, error)     { return []byte(metricNames[m]), nil }
func (m *metric) UnmarshalText(text []byte) error { return parseName(m, text, metricNames) }

func parseName[T ~uint8](into *T, text []byte, names []string) error {
	for i, name := range names {
		if name == string(text) {
			*into = T(i)
			return nil
		}
	}
	return fmt.Errorf("is %s, but must be one of %s", document.Quote(string(text)), strings.Join(names, ", "))
}
