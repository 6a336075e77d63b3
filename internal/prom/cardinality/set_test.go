package cardinality

import (
	"testing"

	"github.com/prometheus/prometheus/promql/parser"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func example() Set { return Set{Series: 1000, Labels: map[string]float64{"job": 10, "region": 4}} }

func TestAMatcherKeepsItsShareOfTheSeries(t *testing.T) {
	for selector, want := range map[string]float64{
		`m{job="a"}`:            100,
		`m{job!="a"}`:           900,
		`m{job=~"a|b"}`:         200,
		`m{job!~"a|b"}`:         800,
		`m{job="a",region="x"}`: 25,
		`m{job=~"a.*"}`:         1000,
		`m{job!=""}`:            1000,
		`m{uncounted="a"}`:      1000,
	} {
		matchers, err := parser.NewParser(parser.Options{}).ParseMetricSelector(selector)
		require.NoError(t, err)
		s := example()
		assert.InEpsilon(t, want, s.Select(matchers).Series, 1e-12, selector)
		assert.Equal(t, example(), s)
	}
}

func TestAGroupingHasTheProductOfItsLabelsCounts(t *testing.T) {
	s := example()
	assert.Equal(t, 1.0, s.Group(nil, false).Series)
	assert.Equal(t, 40.0, s.Group([]string{"job", "region"}, false).Series)
	assert.Equal(t, 4.0*UnknownGroups, s.Group([]string{"region", "a", "b"}, false).Series)
	assert.Equal(t, 4.0*UnknownGroups, s.Group([]string{"job"}, true).Series)
	s.Series = 7
	assert.Equal(t, 7.0, s.Group([]string{"job"}, false).Series, "no more groups than series")
}
