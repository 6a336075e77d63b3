package dashboard

import (
	"iter"
	"maps"
	"slices"
	"time"
)

// scope holds the variables that a section sees. Its own hide the outer ones.
type scope struct {
	variables variables
	outer     *scope
	// span is the dashboard's time range, which an interval on "auto" divides.
	span time.Duration
	// skip, if set, says why nothing within is sent.
	skip string
	// global lists the variables here and above that change every query.
	global []*variable
	// unknownRepeats names the variables here and above that repeat a section an
	// unknown number of times.
	unknownRepeats []string
}

func (s *scope) find(name string) *variable {
	for ; s != nil; s = s.outer {
		if v := s.variables[name]; v != nil {
			return v
		}
	}
	return nil
}

// with returns the scope within a section that defines vars.
func (s *scope) with(vars variables) *scope {
	if len(vars) == 0 {
		return s
	}
	inner := *s
	inner.variables, inner.outer = vars, s
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		if v := vars[name]; v.kind == "adhoc" || v.kind == "groupby" {
			inner.global = append(slices.Clip(inner.global), v)
		}
	}
	return &inner
}

// repeats yields a scope for each copy of a section that repeats by name, in
// which the variable has one of its values.
func (s *scope) repeats(name string) iter.Seq[*scope] {
	return func(yield func(*scope) bool) {
		v := s.find(name)
		switch {
		case v == nil || !v.all && len(v.chosen) == 1:
			yield(s)
		case len(v.chosen) == 0:
			inner := s.with(variables{name: {multi: v.multi}})
			inner.unknownRepeats = append(slices.Clip(s.unknownRepeats), name)
			yield(inner)
		default:
			for i := range v.chosen {
				if !yield(s.with(variables{name: {multi: v.multi, chosen: v.chosen[i : i+1]}})) {
					return
				}
			}
		}
	}
}

// additions returns what the ad hoc and group-by variables add to a query of
// from, and whether there are any such variables.
func (s *scope) additions(from source) (a additions, possible bool) {
	for _, v := range s.global {
		if !v.source.mayBe(from) {
			continue
		}
		possible = true
		a.filters = append(a.filters, v.filters...)
		for _, o := range v.chosen {
			if v.kind == "groupby" && o.Value != "" {
				a.groupBy = append(a.groupBy, o.Value)
			}
		}
	}
	return a, possible
}
