package input

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/promql"
)

const clientAddress = "192.0.2.7"

// logged returns the lines of a query that runs every 20s for a minute. An
// empty group makes it a client's range query over an hour.
func logged(expr, group string) string {
	var lines strings.Builder
	for i := range 4 {
		end := time.Date(2026, 3, 1, 10, 0, 20*i, 0, time.UTC)
		start, origin := end.Add(-time.Hour), `"httpRequest":{"clientIP":"`+clientAddress+`"}`
		if group != "" {
			start, origin = end, `"ruleGroup":{"file":"/etc/r.yml","name":"`+group+`"}`
		}
		fmt.Fprintf(&lines, `{%s,"params":{"query":%q,"start":%q,"end":%[4]q,"step":60},"ts":%[4]q}`+"\n",
			origin, expr, start.Format(time.RFC3339), end.Format(time.RFC3339))
	}
	return lines.String()
}

func TestALoggedQueryThatIsARuleOrAPanelCountsOnce(t *testing.T) {
	tree{
		"q.log":    logged("sum by (job) (up)", "g") + logged("other", "h") + logged("rate(m[1m0s])", "") + logged("ad_hoc", ""),
		"r.yaml":   "groups: [{name: g, interval: 1m, rules: [{record: r, expr: sum(up) by(job)}]}]",
		"d.yaml":   "panels: [{targets: [&t {expr: 'rate(m[$__rate_interval])'}, *t, {expr: unseen}]}]",
		"cron.log": "started",
	}.enter(t)
	in := load(t, ".")
	assert.Equal(t, []string{
		"rate(m[1m]) every 40s, 60 steps of 1m0s", "rate(m[1m]) every 40s, 60 steps of 1m0s", "unseen every 10m0s, 1080 steps of 20s",
		"sum(up) by(job) every 1m0s", "other every 20s", "ad_hoc every 20s, 60 steps of 1m0s",
	}, schedules(in))
	assert.Equal(t, promql.Query{
		Name: "logged-1", Source: "q.log:5", Kind: promql.LoggedQuery, Expr: "other", Group: "/etc/r.yml h", Schedule: promql.Schedule{Interval: 20 * time.Second},
	}, in.Workload.Queries[4])
	assert.Equal(t, []Remark{{"cron.log", "passed over: not a query log"}}, in.Notes)
}

func TestNoClientAddressComesOutOfALogWhereverItIsCut(t *testing.T) {
	log := logged("up", "")
	firstLine := strings.Index(log, "\n")
	for cut := range firstLine {
		for _, text := range []string{log[cut:], log[:cut], log + log[:cut], log[:cut] + "\n" + log, log[cut:firstLine]} {
			in, err := loadText(t, text)
			out := fmt.Sprint(err)
			if err == nil {
				out = fmt.Sprint(in.Workload.Queries, in.Skips, in.Notes)
			}
			require.NotContains(t, out, clientAddress, text)
		}
	}
}

func TestLinesOfALogThatAreLeftOutAreCounted(t *testing.T) {
	in, err := loadText(t, `tail":1}`+"\n"+logged("up", "")+"\n"+strings.Repeat("x", 3<<20)+"\n"+`{"params":`)
	require.NoError(t, err)
	assert.Equal(t, []string{"stdin:2: logged-1 = up", "skipped stdin:1: this line of the query log is no whole entry (lines like it: 3)"}, listing(in))

	_, err = loadText(t, strings.ReplaceAll(logged("up", ""), `,"`, ",\n\""))
	assert.EqualError(t, err, "stdin:1: a query log must be as Prometheus wrote it, with each entry on one line and its times and steps unchanged")
}
