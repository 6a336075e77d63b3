package rulefile

import (
	"math"
	"strconv"
	"time"

	"github.com/planselect/planselect/internal/input/document"
)

// IsReply reports whether v is a saved reply of /api/v1/rules.
func IsReply(v document.Value) bool { return v.Has("status") && v.Get("data").Has("groups") }

// ReadReply reads the groups of a saved reply of /api/v1/rules, which has keys
// of its own and gives intervals in seconds.
func ReadReply(reply document.Value) ([]Group, error) {
	list := reply.Get("data", "groups")
	if list.Exists() && !list.IsList() {
		return nil, list.Want("groups", "a list")
	}
	var groups []Group
	for _, v := range list.Items() {
		if !v.IsMapping() {
			return nil, v.Want("a group", "a mapping with a name and rules")
		}
		g := Group{Value: v, Name: v.Get("name").Text(), Reported: true}
		if interval := v.Get("interval"); interval.Exists() {
			seconds, err := strconv.ParseFloat(interval.Text(), 64)
			if inRange := seconds >= 0 && seconds <= document.MaxDuration.Seconds(); err != nil || !inRange {
				return nil, interval.Want("interval", "a number of seconds")
			}
			g.Interval = time.Duration(math.Round(seconds*1000)) * time.Millisecond
		}
		rules := v.Get("rules")
		if rules.Exists() && !rules.IsList() {
			return nil, rules.Want("rules", "a list")
		}
		for _, item := range rules.Items() {
			r := reportedRule(item)
			r.Skip = r.fault()
			g.Rules = append(g.Rules, r)
		}
		g.checkLanguage()
		groups = append(groups, g)
	}
	return groups, nil
}

func reportedRule(v document.Value) Rule {
	r := Rule{Value: v, Expr: v.Get("query")}
	if name := v.Get("name").Text(); v.Get("type").Text() == "recording" {
		r.Record = name
	} else {
		r.Alert = name
	}
	return r
}
