package workloadfile

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/planselect/planselect/internal/input/document"
)

type (
	// A parser returns the value of v, which messages call name.
	parser[T any] func(v document.Value, name string) (T, error)
	// A reader stores it.
	reader func(v document.Value, name string) error
	// keys holds the reader for each key of a mapping.
	keys map[string]reader
)

func into[T any](field *T, parse parser[T]) reader {
	return func(v document.Value, name string) (err error) {
		*field, err = parse(v, name)
		return err
	}
}

// readMapping reads a mapping with fixed keys. A null is the same as no key.
func readMapping(v document.Value, name string, known keys) error {
	return eachField(v, name, func(f document.Field, path string) error {
		read, ok := known[f.Key.Text()]
		switch {
		case !ok:
			return unknownKey(f.Key, name, slices.Sorted(maps.Keys(known)))
		case f.Value.Exists():
			return read(f.Value, path)
		}
		return nil
	})
}

func checkKeys(v document.Value, name string, known []string) error {
	return eachField(v, name, func(f document.Field, _ string) error {
		if !slices.Contains(known, f.Key.Text()) {
			return unknownKey(f.Key, name, known)
		}
		return nil
	})
}

func unknownKey(key document.Value, parent string, known []string) error {
	if parent != "" {
		parent = " in " + parent
	}
	return key.Errorf("unknown key %s%s; did you mean %q?", document.Quote(key.Text()), parent, document.Nearest(key.Text(), known))
}

func eachField(v document.Value, name string, read func(f document.Field, path string) error) error {
	if !v.IsMapping() {
		return v.Want(name, "a mapping")
	}
	fields, err := v.Fields()
	if err != nil {
		return err
	}
	for _, f := range fields {
		path := f.Key.Text()
		if path == "" || len(path) > maxKeyBytes {
			return f.Key.Want("a key", fmt.Sprintf("a name of at most %d bytes", maxKeyBytes))
		}
		if name != "" {
			path = name + "." + path
		}
		if err := read(f, path); err != nil {
			return err
		}
	}
	return nil
}

// maxKeyBytes bounds the names of metrics and labels, as YAML does a plain key.
const maxKeyBytes = 1024

// list returns a parser whose result is never nil.
func list[T any](parse parser[T]) parser[[]T] {
	return func(v document.Value, name string) ([]T, error) {
		if !v.IsList() {
			return nil, v.Want(name, "a list")
		}
		items := v.Items()
		values := make([]T, len(items))
		for i, item := range items {
			var err error
			if values[i], err = parse(item, name+"["+strconv.Itoa(i)+"]"); err != nil {
				return nil, err
			}
		}
		return values, nil
	}
}

func text(v document.Value, name string) (string, error) {
	if !v.IsScalar() {
		return "", v.Want(name, "a string; quote one that starts with { or [")
	}
	return v.Text(), nil
}

func oneOf[T fmt.Stringer](choices ...T) parser[T] {
	return choice(choices, T.String)
}

func choice[T any](choices []T, spell func(T) string) parser[T] {
	return func(v document.Value, name string) (none T, _ error) {
		var names []string
		for _, c := range choices {
			if strings.EqualFold(spell(c), v.Text()) {
				return c, nil
			}
			names = append(names, spell(c))
		}
		return none, v.Want(name, "one of "+strings.Join(names, ", "))
	}
}

func negated(v document.Value, name string) (bool, error) {
	on, err := v.Bool(name)
	return !on, err
}

// number reads decimal digits itself, since YAML takes 010 for eight.
func number(least, most float64) parser[float64] {
	return func(v document.Value, name string) (float64, error) {
		n, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(v.Text()), "_", ""), 64)
		if inRange := n >= least && n <= most; err != nil || !inRange {
			return 0, v.Want(name, fmt.Sprintf("a number from %v to %v", least, most))
		}
		return n, nil
	}
}

var price = number(0, maxPrice)

func fraction(v document.Value, name string) (float64, error) {
	if n, err := number(0, 1)(v, name); err == nil && n < 1 {
		return n, nil
	}
	return 0, v.Want(name, "a number from 0 to below 1, such as 0.01 for 1%")
}

func count(least, most int) parser[int] {
	return func(v document.Value, name string) (int, error) {
		n, err := number(float64(least), float64(most))(v, name)
		if err != nil || n != math.Trunc(n) {
			return 0, v.Want(name, fmt.Sprintf("a whole number from %d to %d", least, most))
		}
		return int(n), nil
	}
}

// maxBytes keeps a size exact as a float.
const maxBytes = 1 << 53

func byteSize(v document.Value, name string) (float64, error) {
	if n, err := number(0, maxBytes)(v, name); err == nil {
		return n, nil
	}
	// A comma separates thousands for some writers and decimals for others.
	if n, err := humanize.ParseBytes(v.Text()); err == nil && n <= maxBytes && !strings.Contains(v.Text(), ",") {
		return float64(n), nil
	}
	return 0, v.Want(name, "a size of at most 8PiB, such as 1500000 or 1.5GiB")
}

// positive refuses a zero, which the planner would take for the default.
func positive[T float64 | time.Duration](parse parser[T]) parser[T] {
	return func(v document.Value, name string) (T, error) {
		value, err := parse(v, name)
		if err == nil && value == 0 {
			return 0, v.Want(name, "more than 0, or left out")
		}
		return value, err
	}
}

var (
	period  = positive(document.Value.Millis)
	latency = positive(document.Value.Duration)
)
