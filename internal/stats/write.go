package stats

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"github.com/prometheus/common/model"
	"go.yaml.in/yaml/v3"

	"github.com/planselect/planselect/internal/input/workloadfile"
)

type fileEntry struct {
	Version int                 `yaml:"version"`
	Metrics map[key]metricEntry `yaml:"metrics"`
}

type metricEntry struct {
	Series           int            `yaml:"series"`
	SampleInterval   model.Duration `yaml:"sample_interval,omitempty"`
	NativeHistograms bool           `yaml:"native_histograms,omitempty"`
	Labels           map[key]int    `yaml:"labels,omitempty,flow"`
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
		labels := map[key]int{}
		for label, values := range m.Labels {
			labels[key(label)] = values
		}
		file.Metrics[key(name)] = metricEntry{m.Series, model.Duration(m.SampleInterval), m.NativeHistograms, labels}
	}
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, `# Statistics from "planselect stats". Pass this file beside the rules and dashboards.`)
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := cmp.Or(encoder.Encode(file), encoder.Close()); err != nil {
		return err
	}
	for _, name := range r.Missing {
		fmt.Fprintf(out, "# Not found: %q\n", name)
	}
	for _, name := range r.Unanswered {
		fmt.Fprintf(out, "# Not measured in full: %q\n", name)
	}
	return out.Flush()
}
