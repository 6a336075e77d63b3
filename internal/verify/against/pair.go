package against

import (
	"fmt"
	"slices"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"

	"github.com/planselect/planselect/internal/prom/effect"
)

// identity is what two items must share to be partners.
type identity struct {
	kind                      kind
	name, labels, group, text string
}

// findPartners pairs items of one kind and name. Where several have that name, it
// pairs the most alike first, and then goes by their order.
func findPartners(was, now []*item) {
	for _, blur := range []func(*identity){
		func(*identity) {},
		func(id *identity) { id.text = "" },
		func(id *identity) { id.group = "" },
		func(id *identity) { id.text, id.group = "", "" },
		func(id *identity) { id.text, id.group, id.labels = "", "", "" },
	} {
		identify := func(it *item) identity {
			id := identity{kind: it.kind, name: it.name, labels: it.settings.labels.String(), text: it.text}
			if it.group != nil {
				id.group = it.group.Name
			}
			blur(&id)
			return id
		}
		free := map[identity][]*item{}
		for _, it := range now {
			if id := identify(it); it.partner == nil {
				free[id] = append(free[id], it)
			}
		}
		for _, it := range was {
			if id := identify(it); it.partner == nil && len(free[id]) > 0 {
				it.partner, free[id] = free[id][0], free[id][1:]
				it.partner.partner = it
			}
		}
	}
}

// pair is one item in both deployments.
type pair struct {
	old, new *item
	// allowed is the new item's labelled effect, with those of all that it reads.
	allowed effect.Label
}

func pairsOf(was *deployment) []pair {
	var pairs []pair
	known := effects{}
	for _, it := range was.items {
		if it.partner != nil {
			pairs = append(pairs, pair{old: it, new: it.partner, allowed: known.of(it.partner)})
		}
	}
	return pairs
}

// effects holds the allowed effect of new items.
type effects map[*item]effect.Label

func (known effects) of(it *item) effect.Label {
	if label, ok := known[it]; ok {
		return label
	}
	own := effect.Of(it.text)
	if it.partner != nil && effect.Of(it.partner.text) == own {
		// That effect was deployed already.
		own = effect.Label{}
	}
	// A rule that reads itself finds this.
	known[it] = own
	var inherited effect.Label
	for _, input := range it.inputs {
		inherited = inherited.Beside(known.of(input))
	}
	known[it] = own.After(inherited)
	return known[it]
}

// otherSettings describes a difference that no label allows and no run would show.
func (p pair) otherSettings() string {
	was, now := p.old.settings, p.new.settings
	differs := func(what string, was, now any) string { return fmt.Sprintf("its %s is %v, and was %v", what, now, was) }
	switch {
	case !labels.Equal(was.labels, now.labels):
		return differs("set of labels", was.labels, now.labels)
	case was.hold != now.hold:
		return differs(`"for"`, model.Duration(was.hold), model.Duration(now.hold))
	case was.keepFiring != now.keepFiring:
		return differs(`"keep_firing_for"`, model.Duration(was.keepFiring), model.Duration(now.keepFiring))
	case was.back != now.back:
		return differs("group's query offset", model.Duration(was.back), model.Duration(now.back))
	case was.limit != now.limit:
		return differs("group's limit", was.limit, now.limit)
	}
	return ""
}

// isRewritten reports whether the item can give another result even if each rule
// that it reads gives the same.
func (p pair) isRewritten() bool {
	if p.old.every != p.new.every || len(p.old.inputs) != len(p.new.inputs) {
		return true
	}
	for _, input := range p.old.inputs {
		if !slices.Contains(p.new.inputs, input.partner) || p.old.seesAtOnce(input) != p.new.seesAtOnce(input.partner) {
			return true
		}
	}
	if p.old.tree == nil || p.new.tree == nil {
		return p.old.text != p.new.text
	}
	return p.old.tree.String() != p.new.tree.String()
}
