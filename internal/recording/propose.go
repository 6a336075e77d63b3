package recording

import (
	"cmp"
	"context"
	"slices"

	"github.com/planselect/planselect/internal/prom/normal"
)

// pools gathers sites by key, in the order of the rules.
type pools struct {
	order []key
	sites map[key][]*site
}

func (p *pools) add(keys []key, s *site) {
	if p.sites == nil {
		p.sites = map[key][]*site{}
	}
	for _, k := range keys {
		if p.sites[k] == nil {
			p.order = append(p.order, k)
		}
		p.sites[k] = append(p.sites[k], s)
	}
}

// propose offers the new rules that could serve two sites, or one stage.
func (r *round) propose(ctx context.Context) error {
	var equal, related pools
	add := func(s *site) {
		equal.add(r.keys(s, s.Normal.ID), s)
		if s.view.HasRelatives() {
			related.add(r.keys(s, s.view.Family), s)
		}
	}
	for _, x := range r.readers {
		for _, s := range x.sites {
			if !s.inexact {
				add(s)
			}
		}
		for _, st := range x.stages {
			if !st.subquery {
				add(st.short)
				r.offerNew(st.short, st.short.Normal)
			}
		}
	}
	for _, k := range equal.order {
		if sites := equal.sites[k]; len(sites) > 1 {
			r.offerNew(sites[0], sites[0].Normal)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	for _, k := range related.order {
		if sites := related.sites[k]; len(sites) > 1 {
			r.proposeWider(sites)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// proposeWider offers the wider selections and finer groupings that serve
// several sites of one family.
func (r *round) proposeWider(sites []*site) {
	offers := 0
	for _, selection := range selections(sites) {
		var served []*site
		var needs []normal.Grouping
		for _, s := range sites {
			if filter, ok := s.view.Filter(selection); ok {
				served = append(served, s)
				needs = append(needs, s.view.By.Union(filter.Labels()))
			}
		}
		for _, by := range groupings(needs) {
			var readers []*site
			for i, s := range served {
				if by.Holds(needs[i]) {
					readers = append(readers, s)
				}
			}
			differs := func(s *site) bool { return s.Normal.ID != readers[0].Normal.ID }
			if !slices.ContainsFunc(readers, differs) {
				continue
			}
			r.offerNew(readers[0], readers[0].view.With(by, selection))
			offers++
			if offers == maxRelated {
				return
			}
		}
	}
}

// selections returns the sets of matchers worth recording, widest first: the
// sites' own, and what they have in common.
func selections(sites []*site) []normal.Selector {
	var all []normal.Selector
	seen := map[string]bool{}
	add := func(matchers normal.Selector) {
		if text := matchers.String(); !seen[text] {
			seen[text] = true
			all = append(all, matchers)
		}
	}
	common := slices.Clone(sites[0].view.Matchers)
	for _, s := range sites {
		add(s.view.Matchers)
		common = slices.DeleteFunc(common, s.view.Matchers.Lacks)
	}
	add(common)
	slices.SortStableFunc(all, func(a, b normal.Selector) int { return cmp.Compare(len(a), len(b)) })
	return all[:min(len(all), maxRelated)]
}

// groupings returns the union of all needs, then each need, then the unions of
// two, as far as the limit goes.
func groupings(needs []normal.Grouping) []normal.Grouping {
	var all []normal.Grouping
	add := func(g normal.Grouping) {
		if len(all) < maxRelated/4 && !slices.ContainsFunc(all, g.Equal) {
			all = append(all, g)
		}
	}
	var whole normal.Grouping
	for _, g := range needs {
		whole = whole.Union(g)
	}
	add(whole)
	for _, g := range needs {
		add(g)
	}
	single := slices.Clone(all)
	for i, g := range single {
		for _, h := range single[:i] {
			add(g.Union(h))
		}
	}
	return all
}
