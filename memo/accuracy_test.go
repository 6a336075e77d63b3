package memo_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/memo"
)

func TestAnNthShareFitsExactlyNTimes(t *testing.T) {
	for _, metric := range []memo.ErrorMetric{memo.RankError, memo.RelativeError, memo.AbsoluteError} {
		for _, epsilon := range []float64{1e-6, 0.01, 0.07, 0.3, 5} {
			target := memo.Accuracy{Metric: metric, Epsilon: epsilon, Delta: 0.01}
			for n := 1; n <= 100; n++ {
				share := target.Divide(n)
				require.Equal(t, n, target.Capacity([]memo.Accuracy{share}), "%+v", target)
				share.Epsilon *= 1 + 1e-9
				require.Equal(t, n-1, target.Capacity([]memo.Accuracy{share}), "%+v", target)
			}
		}
	}
}

func TestAQuotientOfTwoHalfSharesIsWithinTheTarget(t *testing.T) {
	half := memo.Accuracy{Metric: memo.RelativeError, Epsilon: 0.1}.Divide(2).Epsilon
	require.LessOrEqual(t, (half+half)/(1-half), 0.1)
}

func TestAGuaranteeCountsOnlyUnderItsOwnMetric(t *testing.T) {
	rank := []memo.Accuracy{{Metric: memo.RankError, Epsilon: 0.01, Delta: 0.01}, {Metric: memo.RankError, Epsilon: 0.02, Delta: 0.001}}
	require.Equal(t, 0, memo.Accuracy{}.Capacity(rank))
	require.Equal(t, 0, memo.Accuracy{Metric: memo.RelativeError, Epsilon: 1, Delta: 1}.Capacity(rank))
	require.Equal(t, 5, memo.Accuracy{Metric: memo.RankError, Epsilon: 0.1, Delta: 0.01}.Capacity(rank))
}
