package stats

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"github.com/prometheus/common/model"
	"go.yaml.in/yaml/v3"

	"github.com/planselect/planselect/internal/input/workloadfile"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/promql"
)

type fileEntry struct {
	Version int                 `yaml:"version"`
	Metrics map[key]metricEntry `yaml:"metrics"`
}

type metricEntry struct {
	Absent           bool           `yaml:"absent,omitempty"`
	Partial          bool           `yaml:"partial,omitempty"`
	Series           int            `yaml:"series,omitempty"`
	SampleInterval   model.Duration `yaml:"sample_interval,omitempty"`
	SparsestInterval model.Duration `yaml:"sparsest_interval,omitempty"`
	NativeHistograms bool           `yaml:"native_histograms,omitempty"`
	Buckets          int            `yaml:"buckets,omitempty"`
	History          model.Duration `yaml:"history,omitempty"`
	OtherWriters     *bool          `yaml:"other_writers,omitempty"`
	Labels           map[key]int    `yaml:"labels,omitempty,flow"`
	Selectors        []*yaml.Node   `yaml:"selectors,omitempty"`
}

type selectorEntry struct {
	Match   string         `yaml:"match,omitempty"`
	Window  model.Duration `yaml:"window,omitempty"`
	Series  int            `yaml:"series"`
	Samples *int           `yaml:"samples,omitempty"`
	Groups  []groupEntry   `yaml:"groups,omitempty"`
}

// groupEntry has one of its lists, which may be empty.
type groupEntry struct {
	By      *[]key `yaml:"by,omitempty"`
	Without *[]key `yaml:"without,omitempty"`
	Series  int    `yaml:"series"`
}

// key is the name of a metric or a label.
type key string

// MarshalYAML quotes the merge key, which the YAML library leaves bare.
func (k key) MarshalYAML() (any, error) {
	if k == "<<" {
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: string(k)}, nil
	}
	return string(k), nil
}

// Write writes the statistics as a workload file with no queries. It holds no
// date or address, so it changes only where the data did.
func (r *Result) Write(w io.Writer) error {
	file := fileEntry{workloadfile.Version, map[key]metricEntry{}}
	for name, m := range r.Metrics {
		entry, err := entryOf(m)
		if err != nil {
			return err
		}
		file.Metrics[key(name)] = entry
	}
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, `# Statistics from "planselect stats". Pass this file beside the rules and dashboards.`)
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := cmp.Or(encoder.Encode(file), encoder.Close()); err != nil {
		return err
	}
	for _, subject := range r.Unmeasured {
		fmt.Fprintf(out, "# Too much for the server: %q\n", subject)
	}
	return out.Flush()
}

func entryOf(m promql.Metric) (metricEntry, error) {
	entry := metricEntry{
		Absent: m.Absent, Partial: m.Partial, Series: m.Series,
		SampleInterval: model.Duration(m.SampleInterval), SparsestInterval: model.Duration(m.SparsestInterval),
		NativeHistograms: m.NativeHistograms, Buckets: m.Buckets, History: model.Duration(m.History), Labels: map[key]int{},
	}
	if m.Writers != promql.UnknownWriters {
		entry.OtherWriters = new(m.Writers == promql.OtherWriters)
	}
	for label, values := range m.Labels {
		entry.Labels[key(label)] = values
	}
	for _, s := range m.Selections {
		// A line for each selector keeps the file's diffs readable.
		line := new(yaml.Node)
		if err := line.Encode(selectorEntryOf(s)); err != nil {
			return entry, err
		}
		line.Style = yaml.FlowStyle
		entry.Selectors = append(entry.Selectors, line)
	}
	return entry, nil
}

func selectorEntryOf(s promql.Selection) selectorEntry {
	entry := selectorEntry{Window: model.Duration(s.Window), Series: s.Series}
	if len(s.Matchers) > 0 {
		entry.Match = selector(normal.Selector(s.Matchers))
	}
	if s.Window > 0 {
		entry.Samples = &s.Samples
	}
	for _, g := range s.Groups {
		names := make([]key, len(g.Grouping.Labels))
		for i, name := range g.Grouping.Labels {
			names[i] = key(name)
		}
		group := groupEntry{By: &names, Series: g.Series}
		if g.Grouping.Without {
			group.By, group.Without = nil, &names
		}
		entry.Groups = append(entry.Groups, group)
	}
	return entry
}
