package promql

import (
	"fmt"

	"github.com/planselect/planselect/memo"
)

// closeSizes adds the least sizes that serve several readers, where none of
// theirs does. Only Count-Min has more than one parameter. The rest of the sizes
// rule needs no candidate: an estimate accepts any sketch that is large enough.
func (p *planner) closeSizes() {
	largest := func(a, b sizing) sizing {
		return sizing{Size: Size{Width: max(a.Width, b.Width), Depth: max(a.Depth, b.Depth), Heap: max(a.Heap, b.Heap)}}
	}
	for _, s := range p.states.all() {
		if s.family == CountMin {
			for _, size := range joins(s.sizes.keys, itself, largest, maxJoins) {
				s.sizes.at(size)
			}
		}
	}
}

// ownerOf names an estimate, which has sketches of its own while the rule is off.
func ownerOf(estimate Finalize) string {
	return fmt.Sprintf("only for %s at %v", estimate.subject(), memo.Properties{Numbers: estimate.Size.numbers()})
}

// restrict keeps a materialized sketch to the queries that asked for it.
func (p *planner) restrict(c *memo.Candidate) {
	for _, tag := range c.Properties.Tags {
		if owners, ok := p.owners[tag]; ok {
			c.Readers.Only = owners
		}
	}
}
