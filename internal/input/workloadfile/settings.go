package workloadfile

import (
	"math"
	"slices"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/promql"
)

// These are the limits of package promql, checked here to name the line.
const (
	// MaxCount bounds series and label values.
	MaxCount  = min(1_000_000_000_000, math.MaxInt)
	maxBlocks = 100_000
	maxPrice  = 1e12
)

var widths = choice([]promql.Widths{promql.UsefulWidths, promql.AllDivisors}, func(w promql.Widths) string {
	if w == promql.AllDivisors {
		return "all-divisors"
	}
	return "useful"
})

func (s *Settings) readDefaults(v document.Value, name string) error {
	d := &s.Workload.Defaults
	return readMapping(v, name, keys{
		"interval":        setting(s, &d.Interval, period),
		"series":          setting(s, &d.Series, count(1, MaxCount)),
		"sample_interval": setting(s, &d.SampleInterval, period),
		"view_interval":   setting(s, &s.ViewInterval, period),
	})
}

func (s *Settings) readDeployment(v document.Value, name string) error {
	d := &s.Workload.Deployment
	return readMapping(v, name, keys{
		"ingestion":        setting(s, &d.NoIngestion, negated),
		"raw_retained":     setting(s, &d.NoRaw, negated),
		"results_retained": setting(s, &d.ResultsRetained, document.Value.Bool),
		"memory_only":      setting(s, &d.MemoryOnly, document.Value.Bool),
		"prometheus":       setting(s, &d.Prometheus, document.Value.Bool),
		"groups_share":     setting(s, &d.GroupsShare, document.Value.Bool),
		"many_levels":      setting(s, &d.ManyLevels, document.Value.Bool),
		"sketches":         setting(s, &d.Sketches, sketches),
		"max_held_bytes":   setting(s, &d.MaxHeldBytes, positive(byteSize)),
		"fanout":           s.readFanOut,
	})
}

func sketches(v document.Value, name string) ([]promql.Family, error) {
	families, err := list(choice(promql.Sketches(), func(f promql.Family) string { return string(f) }))(v, name)
	slices.Sort(families)
	return slices.Compact(families), err
}

func (s *Settings) readFanOut(v document.Value, name string) error {
	f := &s.Workload.Deployment.FanOut
	return readMapping(v, name, keys{
		"max_reads":   setting(s, &f.MaxReads, count(1, maxBlocks)),
		"max_merges":  setting(s, &f.MaxMerges, count(2, maxBlocks)),
		"hop_cost":    setting(s, &f.HopCost, positive(price)),
		"hop_latency": setting(s, &f.HopLatency, latency),
	})
}

func (s *Settings) readSharing(v document.Value, name string) error {
	rules, switches := promql.Rules(), keys{}
	off := make([]bool, len(rules))
	for i, rule := range rules {
		off[i] = slices.Contains(s.Workload.Disabled, rule)
		switches[string(rule)] = setting(s, &off[i], negated)
	}
	err := readMapping(v, name, switches)
	s.Workload.Disabled = nil
	for i, rule := range rules {
		if off[i] {
			s.Workload.Disabled = append(s.Workload.Disabled, rule)
		}
	}
	return err
}

func (s *Settings) readPrices(v document.Value, name string) error {
	if s.Workload.Prices == nil {
		s.Workload.Prices = new(costs.DefaultPrices())
	}
	p := s.Workload.Prices
	return readMapping(v, name, keys{
		"cpu_op":             setting(s, &p.CPUOp, price),
		"scanned_byte":       setting(s, &p.ScannedByte, price),
		"memory_byte_second": setting(s, &p.MemoryByteSecond, price),
		"disk_byte_second":   setting(s, &p.DiskByteSecond, price),
	})
}
