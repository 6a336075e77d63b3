package stats

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/testutil/testenv"
	"github.com/planselect/planselect/promql"
)

// startPrometheus serves samples in the OpenMetrics format on loopback, and
// returns the URL. The server scrapes nothing.
func startPrometheus(t *testing.T, samples string, flags ...string) string {
	prometheus, promtool := testenv.Program(t, "prometheus"), testenv.Program(t, "promtool")
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "samples"), []byte(samples+"# EOF\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "config"), nil, 0o600))
	backfill := exec.CommandContext(t.Context(), promtool, "tsdb", "create-blocks-from", "openmetrics", "samples", "data")
	backfill.Dir = dir
	out, err := backfill.CombinedOutput()
	require.NoError(t, err, string(out))

	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := free.Addr().String()
	require.NoError(t, free.Close())
	server := exec.CommandContext(t.Context(), prometheus,
		append(flags, "--config.file=config", "--storage.tsdb.path=data", "--web.listen-address="+address, "--log.level=warn")...)
	server.Dir, server.Stderr = dir, t.Output()
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the test's context has killed it

	url := "http://" + address
	require.Eventually(t, func() bool {
		resp, err := http.Get(url + "/-/ready")
		return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
	}, time.Minute, 50*time.Millisecond)
	return url
}

func TestARealPrometheusGivesTheStatisticsOfItsSeries(t *testing.T) {
	var samples strings.Builder
	now := time.Now().Unix()
	series := func(name string, every, count int64) {
		for i := count - 1; i >= 0; i-- {
			fmt.Fprintf(&samples, "%s 1 %d\n", name, now-i*every)
		}
	}
	for i := range 12 {
		series(fmt.Sprintf(`orders_total{job="j%d",region="r\"%d\\",pod="p%d"}`, i%3, i%4, i), 15, 40)
	}
	for i := range 2 {
		series(fmt.Sprintf(`queue:depth{queue="日本%d",by="x"}`, i), 60, 10)
	}
	series("sum", 5, 3)
	series("young", 15, 1)
	for i := range 300 {
		series(fmt.Sprintf(`heavy{id="%d"}`, i), 15, 1)
	}
	url := startPrometheus(t, samples.String(), "--query.max-samples=200")

	result, err := Collect(t.Context(), queries(
		`sum by (job, absent) (rate(orders_total{region!=""}[5m]))`, `max without (queue) (queue:depth)`,
		`{__name__="sum"} + young + heavy + lost`,
	), Options{URL: url, Rate: 1000})
	require.NoError(t, err)
	assert.Equal(t, map[string]promql.Metric{
		"orders_total": {Series: 12, SampleInterval: 15 * time.Second, Labels: map[string]int{"job": 3, "region": 4, "absent": 1}},
		"queue:depth":  {Series: 2, SampleInterval: time.Minute, Labels: map[string]int{"queue": 2, "by": 1}},
		"sum":          {Series: 1, SampleInterval: 5 * time.Second, Labels: map[string]int{}},
		"young":        {Series: 1, Labels: map[string]int{}},
	}, result.Metrics)
	assert.Equal(t, []string{"lost"}, result.Missing)
	assert.Equal(t, []string{"heavy"}, result.Unanswered)
	require.Len(t, result.Warnings, 2)
	assert.Contains(t, result.Warnings[0], "too many samples")
	assert.Equal(t, `"young" has too few samples to tell their interval`, result.Warnings[1])
}
