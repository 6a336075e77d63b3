package savings

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// rewrite is what came of one trial.
type rewrite struct {
	trial
	failure error
	// before and after are the queries with the server's account of each.
	before, after []query
	reported      report
	// unverified is the error of "planselect verify --against".
	unverified error
	// variableKept is set if every panel still uses $job.
	variableKept bool
}

// report is what "planselect rules" says, over all steps of a trial.
type report struct {
	Before   float64 `json:"samples_per_second_before"`
	After    float64 `json:"samples_per_second_after"`
	NewRules []struct {
		Record        string
		Series        float64
		WarmUpSeconds float64 `json:"warm_up_seconds"`
	} `json:"new_rules"`
	Backfill string
}

func (l *lab) measureRewrite(ctx context.Context, t trial, folder string) (rewrite, error) {
	r := rewrite{trial: t}
	paths, err := l.deploy(ctx, l.paths(t.files...), folder+"-statistics.yaml")
	if err != nil {
		return r, err
	}
	if r.before, err = load(ctx, paths); err != nil {
		return r, err
	}
	steps := [][]string{t.optIn}
	if len(t.optIn) > 0 {
		steps = [][]string{append([]string{"--warm-up"}, t.optIn...), t.optIn}
	}
	for i, flags := range steps {
		out := folder
		if i < len(steps)-1 {
			out += "-warm-up"
		}
		step, err := l.runRules(ctx, paths, out, flags)
		if err != nil {
			return r, err
		}
		if i == 0 {
			r.reported.Before = step.Before
		}
		if i == 0 && t.runsBackfill {
			if err := l.checkBackfill(ctx, step); err != nil {
				return r, err
			}
		}
		r.reported.After = step.After
		r.reported.NewRules = append(r.reported.NewRules, step.NewRules...)
		if paths, err = l.deploy(ctx, l.paths(out), out+"-deployed.yaml"); err != nil {
			return r, err
		}
	}
	if r.after, err = load(ctx, paths); err != nil {
		return r, err
	}
	if err := l.measure(ctx, r.before, r.after); err != nil {
		return r, err
	}
	verify := slices.Concat([]string{"verify"}, l.paths(t.files...), l.paths(folder+"-statistics.yaml"), []string{"--against"}, l.paths(folder))
	_, r.unverified = l.run(ctx, verify...)
	if slices.Contains(t.files, dashboardFile) {
		r.variableKept, err = keepsVariable(filepath.Join(l.dir, folder, dashboardFile))
	}
	return r, err
}

func (l *lab) runRules(ctx context.Context, paths []string, out string, flags []string) (report, error) {
	var r report
	text, err := l.run(ctx, slices.Concat([]string{"rules"}, paths, flags, []string{"--format", "json", "--out"}, l.paths(out))...)
	if err != nil {
		return r, err
	}
	if err := os.WriteFile(l.paths(out + "-report.json")[0], text, 0o600); err != nil {
		return r, err
	}
	err = json.Unmarshal(text, &r)
	return r, err
}

func keepsVariable(path string) (bool, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return false, err
	}
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	if err := json.Unmarshal(text, &dashboard); err != nil {
		return false, err
	}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			if !strings.Contains(target.Expr, "$job") {
				return false, nil
			}
		}
	}
	return len(dashboard.Panels) > 0, nil
}

// named returns the query of a name, if there is one.
func named(queries []query, name string) (query, bool) {
	if i := slices.IndexFunc(queries, func(q query) bool { return q.Name == name }); i >= 0 {
		return queries[i], true
	}
	return query{}, false
}

func (r rewrite) isAdded(q query) bool {
	_, existed := named(r.before, q.Name)
	return !existed
}

// newSeries returns the series of the added rules, by the report and on the server.
func (r rewrite) newSeries() (reported, measured float64) {
	said := map[string]float64{}
	for _, rule := range r.reported.NewRules {
		said[rule.Record] = rule.Series
	}
	for _, q := range r.after {
		if r.isAdded(q) {
			reported += said[q.Record]
			measured += float64(q.series)
		}
	}
	return reported, measured
}

// worstChange returns the greatest ratio of samples after to samples before among
// the changes to rules, or 0 if there is none. Rules that share an added rule
// make one change, which pays for it. What only panels read is left out.
func (r rewrite) worstChange() float64 {
	worst := 0.0
	for _, q := range r.after {
		old, existed := named(r.before, q.Name)
		if !q.isRule() || !existed || old.Expr == q.Expr && old.Schedule == q.Schedule {
			continue
		}
		var before, after float64
		for _, member := range r.change(q) {
			after += member.samplesPerSecond()
			if old, existed := named(r.before, member.Name); existed {
				before += old.samplesPerSecond()
			}
		}
		worst = max(worst, after/before)
	}
	return worst
}

// change returns the rules that are tied to one through added rules.
func (r rewrite) change(rule query) []query {
	tied := func(reader, producer query) bool {
		return r.isAdded(producer) && slices.Contains(reader.reads, producer.Record)
	}
	members := []query{rule}
	for i := 0; i < len(members); i++ {
		for _, q := range r.after {
			if _, has := named(members, q.Name); !has && q.isRule() && (tied(members[i], q) || tied(q, members[i])) {
				members = append(members, q)
			}
		}
	}
	return members
}

// totals adds up some queries.
type totals struct {
	// ruleSamples and ruleMilliseconds are those of a second, and viewMilliseconds
	// those of one view of the dashboard.
	ruleSamples, ruleMilliseconds, viewMilliseconds float64
}

func totalsOf(queries []query) totals {
	var t totals
	for _, q := range queries {
		if q.isRule() {
			t.ruleSamples += q.samplesPerSecond()
			t.ruleMilliseconds += q.milliseconds / q.Schedule.Interval.Seconds()
		} else {
			t.viewMilliseconds += q.milliseconds
		}
	}
	return t
}
