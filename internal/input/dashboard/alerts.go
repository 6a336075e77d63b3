package dashboard

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/planselect/planselect/internal/input/document"
)

// What Grafana's alerting takes for a query that states none.
const (
	alertPoints      = 43_200
	alertMinInterval = 1000 // milliseconds
)

// IsAlerting reports whether v is a group of the rules that Grafana evaluates
// itself, or one such rule.
func IsAlerting(v document.Value) bool {
	return isAlertRule(v) || slices.ContainsFunc(v.Get("rules").Items(), isAlertRule)
}

func isAlertRule(v document.Value) bool {
	rule := unwrapRule(v)
	return rule.Has("title") && slices.ContainsFunc(rule.Get("data").Items(), func(query document.Value) bool { return query.Has("model") })
}

// unwrapRule takes off the wrapper of the ruler's API.
func unwrapRule(v document.Value) document.Value { return cmp.Or(v.Get("grafana_alert"), v) }

// ReadAlerting reads a group of rules as a dashboard that is viewed at the
// group's interval, with a panel for each query.
func ReadAlerting(v document.Value) (*Dashboard, error) {
	d := &Dashboard{File: v.File, At: v.Position(), Alerting: true, window: window{relative: true}}
	if every := v.Get("interval"); every.Exists() {
		var ok bool
		if d.Refresh, ok = parseInterval(every.Text()); !ok {
			return nil, every.Want("interval", "a duration")
		}
	}
	rules, err := mappings(v, "rules")
	if isAlertRule(v) {
		rules = []document.Value{v}
	}
	for _, rule := range rules {
		err = cmp.Or(err, d.readAlertRule(unwrapRule(rule)))
	}
	return d, err
}

func (d *Dashboard) readAlertRule(rule document.Value) error {
	data, err := mappings(rule, "data")
	data = slices.DeleteFunc(data, func(query document.Value) bool { return alertSource(query).isExpression() })
	for _, query := range data {
		model, refID := query.Get("model"), label(query, "refId")
		t := writtenTarget{query: cmp.Or(model, query), source: alertSource(query)}.target()
		t.name = cmp.Or(label(rule, "title"), "alert")
		if len(data) > 1 {
			t.name += "/" + refID
		}
		if record := rule.Get("record"); label(record, "from") == refID {
			t.record = label(record, "metric")
		}
		if rule.Get("isPaused").IsTrue() || rule.Get("is_paused").IsTrue() {
			t.skip = "the rule is paused"
		}
		times := query.Get("relativeTimeRange")
		from, to := count(times.Get("from")), count(times.Get("to"))
		p := &panel{
			targets: []target{t}, points: cmp.Or(count(model.Get("maxDataPoints")), alertPoints),
			minInterval: duration(time.Duration(cmp.Or(count(model.Get("intervalMs")), alertMinInterval)) * time.Millisecond),
			timeFrom:    strconv.Itoa(max(from-to, 1)) + "s", timeShift: strconv.Itoa(to) + "s",
		}
		d.root.children = append(d.root.children, &section{panel: p})
	}
	return err
}

func alertSource(query document.Value) source {
	var none sources
	return none.find(query.Get("datasourceUid")).over(none.find(query.Get("model", "datasource")))
}
