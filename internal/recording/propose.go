package recording

import (
	"cmp"
	"context"
	"slices"

	"github.com/prometheus/prometheus/model/labels"

	"github.com/planselect/planselect/internal/recording/term"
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
	for _, x := range r.readers {
		for _, s := range slices.Concat(x.sites, x.stages) {
			if s.stage == nil && !r.replaceable(s) {
				continue
			}
			equal.add(r.keys(s, s.Text), s)
			if s.view.HasRelatives() {
				related.add(r.keys(s, s.view.Family), s)
			}
		}
	}
	offered := map[key]bool{}
	for _, k := range equal.order {
		sites := equal.sites[k]
		if len(sites) > 1 || sites[0].stage != nil {
			offered[k] = r.outranked(k, equal.sites, offered) || r.offerNew(sites[0], k.text)
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	for _, k := range related.order {
		if sites := related.sites[k]; len(sites) > 1 {
			r.proposeWider(sites)
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

// outranked reports whether a term occurs only inside a larger one that is on
// offer with no more series, so that recording the larger is never worse.
func (r *round) outranked(k key, equal map[key][]*site, offered map[key]bool) bool {
	sites := equal[k]
	outer := sites[0].parent
	if outer == nil || r.estimate.of(outer.Term).Series > r.estimate.of(sites[0].Term).Series {
		return false
	}
	k.text = outer.Text
	return offered[k] && slices.EqualFunc(sites, equal[k], func(inner, outer *site) bool {
		return inner.parent == outer && outer.place.Name != term.NameShows
	})
}

// proposeWider offers the wider selections and finer groupings that serve
// several sites of one family.
func (r *round) proposeWider(sites []*site) {
	offers := 0
	for _, selection := range r.selections(sites) {
		var served []*site
		var needs []term.Grouping
		for _, s := range sites {
			if filter, ok := s.view.Filter(selection); ok {
				served, needs = append(served, s), append(needs, s.view.By.Union(term.LabelsOf(filter)))
			}
		}
		for _, by := range groupings(needs) {
			var readers []*site
			for i, s := range served {
				if by.Holds(needs[i]) {
					readers = append(readers, s)
				}
			}
			differs := func(s *site) bool { return s.Text != readers[0].Text }
			if slices.ContainsFunc(readers, differs) && r.offerNew(readers[0], readers[0].view.With(by, selection)) {
				if offers++; offers == maxRelated {
					return
				}
			}
		}
	}
}

// selections returns the sets of matchers worth recording, widest first: the
// sites' own, and what they have in common if the statistics can price that.
// Without a label's count, a selection that nobody reads today would seem to
// cost no more than a narrow one, whatever it holds.
func (r *round) selections(sites []*site) [][]*labels.Matcher {
	var all [][]*labels.Matcher
	seen := map[string]bool{}
	add := func(matchers []*labels.Matcher) {
		if text := term.Select("m", matchers); !seen[text] {
			seen[text], all = true, append(all, matchers)
		}
	}
	common := slices.Clone(sites[0].view.Matchers)
	for _, s := range sites {
		add(s.view.Matchers)
		common = slices.DeleteFunc(common, func(m *labels.Matcher) bool { return !term.HasMatcher(s.view.Matchers, m) })
	}
	if source := sites[0].view.Source; source != nil {
		whole := r.estimate.selection(source.Metric(), common)
		uncounted := func(m *labels.Matcher) bool {
			return !term.HasMatcher(common, m) && whole.Select([]*labels.Matcher{m}).Series == whole.Series
		}
		if !slices.ContainsFunc(sites, func(s *site) bool { return slices.ContainsFunc(s.view.Matchers, uncounted) }) {
			add(common)
		}
	}
	slices.SortStableFunc(all, func(a, b []*labels.Matcher) int { return cmp.Compare(len(a), len(b)) })
	return all[:min(len(all), maxRelated)]
}

// groupings returns the union of all needs, then each need, then the unions of
// two, as far as the limit goes.
func groupings(needs []term.Grouping) []term.Grouping {
	var all []term.Grouping
	add := func(g term.Grouping) {
		if len(all) < maxRelated/4 && !slices.ContainsFunc(all, g.Equal) {
			all = append(all, g)
		}
	}
	var whole term.Grouping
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
