package stats

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"

	"github.com/planselect/planselect/internal/input/workloadfile"
	"github.com/planselect/planselect/internal/prom/normal"
)

// unpack notes a reply's warnings, and decodes its data.
func unpack[T any](s *survey, r *reply) (T, error) {
	for _, w := range r.Warnings {
		if !isRemark(w) {
			s.warn("the server warns: %s", s.client.quote(w))
		}
	}
	s.partial = s.partial || r.partial()
	var data T
	if json.Unmarshal(r.Data, &data) != nil {
		return data, errNotTheAPI
	}
	return data, nil
}

// result is the data of the reply to a query.
type result[T any] struct {
	Type   string `json:"resultType"`
	Series []T    `json:"result"`
}

func query[T any](ctx context.Context, s *survey, want model.ValueType, expr string) ([]T, error) {
	r, err := s.client.query(ctx, expr)
	if err != nil {
		return nil, err
	}
	data, err := unpack[result[T]](s, r)
	if err == nil && data.Type != want.String() {
		return nil, errNotTheAPI
	}
	return data.Series, err
}

func (s *survey) vector(ctx context.Context, expr string) ([]model.Sample, error) {
	return query[model.Sample](ctx, s, model.ValVector, expr)
}

func (s *survey) matrix(ctx context.Context, expr string) ([]model.SampleStream, error) {
	return query[model.SampleStream](ctx, s, model.ValMatrix, expr)
}

// count returns how many series an expression gives.
func (s *survey) count(ctx context.Context, expr string) (int, error) {
	counts, err := s.vector(ctx, "count("+expr+")")
	if err != nil || len(counts) == 0 {
		return 0, err
	}
	return asCount(float64(counts[0].Value))
}

func asCount(n float64) (int, error) {
	if inRange := n >= 0 && n <= workloadfile.MaxCount; !inRange {
		return 0, fmt.Errorf("the server gives %v as a count", n)
	}
	return int(n), nil
}

// index lists label names or values of the series that a selector matched in a
// window. The server reads no samples for that, and may look a little further back.
func (s *survey) index(ctx context.Context, endpoint, selector string, window time.Duration) ([]string, error) {
	r, err := s.client.get(ctx, endpoint, url.Values{"match[]": {selector}, "start": {s.now.Add(-window).String()}})
	if err != nil {
		return nil, err
	}
	return unpack[[]string](s, r)
}

// selector writes every matcher in braces, since a name can be a keyword or any text.
func selector(matchers ...normal.Selector) string {
	var written []string
	for _, m := range slices.Concat(matchers...) {
		written = append(written, labelName(m.Name)+m.Type.String()+strconv.Quote(m.Value))
	}
	return "{" + strings.Join(written, ",") + "}"
}

// equalities returns the matchers that select the given labels, but for the name.
func equalities[Name, Value ~string](set map[Name]Value) normal.Selector {
	var matchers normal.Selector
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if name != model.MetricNameLabel {
			matchers = append(matchers, &labels.Matcher{Type: labels.MatchEqual, Name: string(name), Value: string(set[name])})
		}
	}
	return matchers
}

// samplesIn returns an expression for the number of samples that each series has in a window.
func samplesIn(selector string, window time.Duration) string {
	return fmt.Sprintf("count_over_time(%s[%s])", selector, model.Duration(window))
}

// labelName quotes only where it must, as Prometheus 2 knows no quoted names.
func labelName(name string) string {
	if model.LegacyValidation.IsValidLabelName(name) {
		return name
	}
	return strconv.Quote(name)
}

func labelList(names []string) string {
	written := make([]string, len(names))
	for i, name := range names {
		written[i] = labelName(name)
	}
	return "(" + strings.Join(written, ", ") + ")"
}
