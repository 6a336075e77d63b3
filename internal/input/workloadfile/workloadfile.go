// Package workloadfile reads workload files: queries, and the statistics and
// settings under which all inputs are planned.
package workloadfile

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/promql"
)

// Version is the newest version of the format. Version 2 added keys, and took
// none away.
const Version = 2

// DefaultViewInterval is the time between two views of a dashboard.
const DefaultViewInterval = 10 * time.Minute

// MaxOverrides bounds the overrides of all files, as each is tried on every name.
const MaxOverrides = 10_000

// Settings is all that workload files say beside their queries.
type Settings struct {
	// Workload holds no queries.
	Workload promql.Workload
	// ViewInterval is zero for [DefaultViewInterval].
	ViewInterval time.Duration
	Overrides    []Override
	// Replaced lists the values that a file with no queries replaced.
	Replaced []error

	stated map[string]statement
	// marked is the file whose comments were last read.
	marked *document.File
	// prevails reports that the file being read has no queries.
	prevails bool
}

// statement is where a setting got its value.
type statement struct {
	at       document.Position
	prevails bool
}

var topKeys = []string{"version", "defaults", "deployment", "widths", "sharing", "prices", "metrics", "overrides", "queries"}

// Is reports whether v is surely meant as a workload, and is not one of the
// many other files that have a version.
func Is(v document.Value) bool {
	if v.Has("version") && slices.ContainsFunc(v.Get("queries").Items(), func(q document.Value) bool { return q.Has("expr") }) {
		return true
	}
	_, err := count(1, Version)(v.Get("version"), "version")
	known := 0
	for _, key := range topKeys[1:] {
		if v.Has(key) {
			known++
		}
	}
	// A misspelled key must not hide a workload, nor one common key make one.
	others := len(v.Children()) - 1 - known
	return err == nil && known >= max(others, 1)
}

// Resembles reports whether v has any key of a workload.
func Resembles(v document.Value) bool { return slices.ContainsFunc(topKeys, v.Has) }

// Read reads a workload, adds its settings to s and returns its queries.
//
// The order of files makes no difference to a setting: one from a file with no
// queries prevails over one from a file with queries, and any other two values
// must agree.
func (s *Settings) Read(v document.Value) ([]Query, error) {
	if !v.Get("version").Exists() {
		return nil, cmp.Or(checkKeys(v, "", topKeys), v.Errorf("a workload file needs \"version: %d\"", Version))
	}
	version, err := count(1, Version)(v.Get("version"), "version")
	if err != nil {
		return nil, v.Get("version").Want("version", "1 or 2, the ones that this program reads")
	}
	if version == 1 {
		s.readVersion1Marks(v.File)
	}
	s.prevails = len(v.Get("queries").Items()) == 0
	var queries []Query
	var overrides []Override
	err = readMapping(v, "", keys{
		"version":    func(document.Value, string) error { return nil },
		"defaults":   s.readDefaults,
		"deployment": s.readDeployment,
		"widths":     setting(s, &s.Workload.Widths, widths),
		"sharing":    s.readSharing,
		"prices":     s.readPrices,
		"metrics":    s.readMetrics,
		"overrides":  into(&overrides, list(readOverride)),
		"queries":    into(&queries, list(readQuery)),
	})
	s.Overrides = append(s.Overrides, overrides...)
	if len(s.Overrides) > MaxOverrides {
		return nil, s.Overrides[MaxOverrides].At.Errorf("too many overrides: the limit is %d", MaxOverrides)
	}
	return queries, err
}

// setting returns a reader for a value that several files may state.
func setting[T any](s *Settings, field *T, parse parser[T]) reader {
	return func(v document.Value, name string) error {
		value, err := parse(v, name)
		if err != nil {
			return err
		}
		here := statement{v.Position(), s.prevails}
		first, stated := s.stated[name]
		if stated && !reflect.DeepEqual(*field, value) {
			if first.prevails == here.prevails {
				return v.Errorf("%s has another value at %s", name, first.at)
			}
			winner, loser := here, first
			if first.prevails {
				winner, loser = first, here
			}
			s.Replaced = append(s.Replaced, loser.at.Errorf("%s is replaced by its value at %s", name, winner.at))
		}
		if s.stated == nil {
			s.stated = map[string]statement{}
		}
		if !stated || here.prevails {
			*field, s.stated[name] = value, here
		}
		return nil
	}
}
