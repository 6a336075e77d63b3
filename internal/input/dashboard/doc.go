// Package dashboard models the PromQL requests that one view of a Grafana
// dashboard sends, with its variables and time range as they were saved.
//
// Reading gives a tree of sections, whichever schema the file has. A section is
// the dashboard, a tab, a row or a panel's place; it may define variables, and
// may repeat once for each value of one:
//
//	dashboard                 variables: job = api, web
//	└─ row, repeats by $job
//	   └─ panel               maxDataPoints, interval, timeFrom
//	      ├─ target A         rate(errors{job="$job"}[$__rate_interval])
//	      └─ target B
//
// A view walks that tree (view.go). For each target it works out the time range
// (timerange.go) and the step (step.go), fills in the variables (fill.go), and
// makes up a value for each that the file does not hold (standin.go).
//
// The rules are those of Grafana's pkg/promlib/models/query.go and of the
// interpolator, variables and query runner in its scenes library.
package dashboard
