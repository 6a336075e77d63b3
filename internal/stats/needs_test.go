package stats

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTheLabelsThatACostDependsOnAreAskedFor(t *testing.T) {
	for expr, want := range map[string]map[string]string{
		`rate(a[5m])`:                                              {"a": ""},
		`sum by (job) (a{code="500"}) / b`:                         {"a": "code job", "b": ""},
		`max by (x) (sum by (y) (a))`:                              {"a": "y"},
		`max by (x) (topk by (y) (3, a))`:                          {"a": "x y"},
		`sum without (pod) (a)`:                                    {"a": "pod *"},
		`a * on (node) b`:                                          {"a": "node", "b": "node"},
		`histogram_quantile(0.9, {__name__="a"})`:                  {"a": "le"},
		`sum by (x, y) (label_replace(a, "x", "$1", "z", "(.*)"))`: {"a": "y"},
	} {
		got := map[string]string{}
		for name, n := range needsOf(queries(expr)).metrics {
			got[name] = strings.Join(slices.Sorted(maps.Keys(n.labels)), " ")
			if n.allLabels {
				got[name] += " *"
			}
		}
		assert.Equal(t, want, got, expr)
	}
}
