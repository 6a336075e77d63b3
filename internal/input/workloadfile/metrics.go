package workloadfile

import (
	"math"
	"regexp"
	"strconv"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/promql"
)

func (s *Settings) readMetrics(v document.Value, name string) error {
	return eachField(v, name, func(f document.Field, path string) error {
		if !f.Value.Exists() {
			return nil
		}
		m := s.Workload.Metrics[f.Key.Text()]
		err := readMapping(f.Value, path, keys{
			"series":            setting(s, &m.Series, count(1, MaxCount)),
			"absent":            flag(&m.Absent),
			"partial":           flag(&m.Partial),
			"sample_interval":   setting(s, &m.SampleInterval, period),
			"sparsest_interval": setting(s, &m.SparsestInterval, period),
			"non_negative":      setting(s, &m.NonNegative, document.Value.Bool),
			"native_histograms": setting(s, &m.NativeHistograms, document.Value.Bool),
			"buckets":           setting(s, &m.Buckets, count(1, MaxCount)),
			"labels":            s.labelsOf(&m),
			"selectors":         s.selectionsOf(&m),
			"history":           setting(s, &m.History, period),
			"other_writers":     setting(s, &m.Writers, writers),
			"blocks":            setting(s, &m.Blocks, blocks),
		})
		s.setMetric(f.Key.Text(), m)
		return err
	})
}

// setMetric lets a count of series prevail over "absent", in whichever file it
// stands: that is how one plans for a metric that is yet to come.
func (s *Settings) setMetric(name string, m promql.Metric) {
	if s.Workload.Metrics == nil {
		s.Workload.Metrics = map[string]promql.Metric{}
	}
	m.Absent = m.Absent && m.Series == 0
	s.Workload.Metrics[name] = m
}

// flag returns a reader for a mark that holds once any file sets it.
func flag(field *bool) reader {
	return func(v document.Value, name string) error {
		set, err := v.Bool(name)
		*field = *field || set
		return err
	}
}

func writers(v document.Value, name string) (promql.Writers, error) {
	others, err := v.Bool(name)
	if others {
		return promql.OtherWriters, err
	}
	return promql.OwnRulesOnly, err
}

// version1Mark matches the comments in which a statistics file of version 1
// says what version 2 says with "absent" and "partial".
var version1Mark = regexp.MustCompile(`[\r\n]# (Not found|Not measured in full): ("[^\r\n]*")`)

func (s *Settings) readVersion1Marks(f *document.File) {
	if s.marked == f {
		return // for an earlier document of the file
	}
	s.marked = f
	for _, mark := range version1Mark.FindAllSubmatch(f.Text, -1) {
		name, err := strconv.Unquote(string(mark[2]))
		if err != nil {
			continue // somebody's own comment
		}
		m := s.Workload.Metrics[name]
		if string(mark[1]) == "Not found" {
			m.Absent = true
		} else {
			m.Partial = true
		}
		s.setMetric(name, m)
	}
}

func (s *Settings) labelsOf(m *promql.Metric) reader {
	return func(v document.Value, name string) error {
		return eachField(v, name, func(f document.Field, path string) error {
			if m.Labels == nil {
				m.Labels = map[string]int{}
			}
			values := m.Labels[f.Key.Text()]
			err := setting(s, &values, count(1, MaxCount))(f.Value, path)
			m.Labels[f.Key.Text()] = values
			return err
		})
	}
}

// blocks reads a count, or a list of sizes.
func blocks(v document.Value, name string) (promql.Blocks, error) {
	if v.IsList() {
		if len(v.Items()) > maxBlocks {
			return promql.Blocks{}, v.Errorf("%s has too many sizes: the limit is %d", name, maxBlocks)
		}
		sizes, err := list(func(v document.Value, name string) (int64, error) {
			size, err := byteSize(v, name)
			return int64(math.Ceil(size)), err
		})(v, name)
		return promql.Blocks{Sizes: sizes}, err
	}
	if v.IsMapping() {
		return promql.Blocks{}, v.Want(name, "a count, or a list of sizes")
	}
	n, err := count(0, maxBlocks)(v, name)
	return promql.Blocks{Count: n}, err
}
