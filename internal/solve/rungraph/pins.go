package rungraph

import (
	"context"
	"fmt"

	"github.com/planselect/planselect/memo"
)

// PinError reports a pinned kept candidate that no plan can compute.
type PinError struct {
	Candidate memo.CandidateID
	key       string
}

func (e *PinError) Error() string {
	return fmt.Sprintf("the pinned candidate %q needs an input that nothing can supply", e.key)
}

// addPins adds a root for each pinned kept candidate, after those of the queries.
func (b *builder) addPins(ctx context.Context) error {
	for _, id := range b.m.Pinned() {
		if b.m.Candidate(id).Placement.Materialization != memo.Kept {
			continue
		}
		v := b.addNode(Node{Kind: Pin, Context: b.addContext(memo.Context{Kind: memo.KeptContext, Candidate: id}), Candidate: id})
		b.g.Roots = append(b.g.Roots, Root{Node: v, Query: None})
		if err := b.expandFrom(ctx, v); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) offerOf(pin memo.CandidateID) []offer {
	isPin := func(id memo.CandidateID, _ memo.Placement) bool { return id == pin }
	return b.offersTo(&memo.Input{Group: b.m.Candidate(pin).Group}, isPin)
}

// requirePins guards the pinned candidates that are not kept, with their copies.
// Which query depends on one is for the caller to decide, through [Root.Required].
func (b *builder) requirePins() {
	for _, pin := range b.m.Pinned() {
		c := b.m.Candidate(pin)
		if c.Placement.Materialization == memo.Kept {
			continue
		}
		for _, id := range b.m.Members(c.Group) {
			if id == pin || b.m.Origin(id) == pin {
				b.required[id] = true
			}
		}
	}
}
