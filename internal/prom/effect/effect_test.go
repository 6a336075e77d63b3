package effect

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestALabelIsReadBackAndReplacesTheOneBefore(t *testing.T) {
	const expr = "# the user's comment\nsum(m)"
	marked := expr
	for _, label := range []Label{{Delayed, 90 * time.Second}, {Approximate, 5 * time.Minute}, {}} {
		marked = label.Mark(marked)
		require.Equal(t, label, Of(marked))
	}
	require.Equal(t, expr, marked)
}

func TestNamesOfTheFirstReleaseAreKnownAsAdded(t *testing.T) {
	require.True(t, IsAdded("code_job:requests:sum_rate5m_psbc51cd"))
	require.True(t, IsAdded(Prefix+"job:requests:sum_rate5m_ps0000ff"))
	require.False(t, IsAdded("job:requests:rate5m"))
}
