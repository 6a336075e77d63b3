package costshare

import (
	"math"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// Item numbers the items of the problem that [Unfold] returned. They keep these
// numbers in every restriction of it.
type Item int32

// Problem is the items, and each root's choices.
type Problem struct {
	// bought lists the items that are decided, and paid is what they and the
	// roots with nothing left to choose cost.
	bought []Item
	paid   float64
	// budget is what the other items may hold. It is +Inf if it cannot bind.
	budget float64

	items []item
	// chains divides the items. A chain is the levels of one keep, lowest
	// first, or one item of another kind. To buy an item is to buy all below it.
	chains []span

	size  int
	roots []root
	// stakes holds the index of each stake's item.
	stakes []int32
	// floors is by stake: the least that the options cost on a tree through it.
	floors []float64
	// choices holds each choice's options, the least floor first.
	choices  []span
	options  []option
	operands []term
	// latency is by option, in nanoseconds. It is nil if no root has a limit.
	latency []float64
	// edges holds the edge that each option stands for, or None. It is nil in a restriction.
	edges []rungraph.EdgeID
}

// span is a range of indexes.
type span struct{ first, end int32 }

func (s span) len() int { return int(s.end - s.first) }

type item struct {
	cost, held float64
	// costUpTo and heldUpTo include the items below it in its chain.
	costUpTo, heldUpTo float64
	id                 Item
	chain              int32
	// holders counts the item's stakes.
	holders int32
	// listed is set if a solution must list the item to use it. Any other item
	// can be bought by a tree that needs it, with no regard to the others.
	listed bool
}

// root owns ranges of the stakes and choices. Its choices come after those that
// they need, and its tree starts at the last.
type root struct {
	stakes, choices span
	// options counts the options of all its choices.
	options int32
	// limit bounds the latency of its tree. It may be +Inf.
	limit float64
}

// A term numbers one root's stakes from 0, and then its choices.
type term int32

func (r *root) terms() int { return r.stakes.len() + r.choices.len() }

type option struct {
	cost float64
	// floor is the cost of the option's cheapest tree if all stakes are free.
	floor    float64
	operands span
}

func (p *Problem) operandsOf(o *option) []term { return p.operands[o.operands.first:o.operands.end] }

func (p *Problem) choicesOf(r *root) []span { return p.choices[r.choices.first:r.choices.end] }

func (p *Problem) stakesOf(r *root) []int32 { return p.stakes[r.stakes.first:r.stakes.end] }

func (p *Problem) budgeted() bool { return !math.IsInf(p.budget, 1) }

// Size counts options and stakes. A pass over the problem takes about that many steps.
func (p *Problem) Size() int { return p.size }

// Items counts the items that are not decided.
func (p *Problem) Items() int { return len(p.items) }

// priceOf returns an item's cost with its bytes at a price.
func (p *Problem) priceOf(i int32, bytePrice float64) float64 {
	return p.items[i].cost + bytePrice*p.items[i].held
}

// addItem appends an item, on top of the last one's chain or as a new chain.
func (p *Problem) addItem(it item, onTop bool) int32 {
	index := int32(len(p.items))
	if !onTop {
		p.chains = append(p.chains, span{first: index})
	}
	it.chain, it.holders = int32(len(p.chains)-1), 0
	p.chains[it.chain].end = index + 1
	p.items = append(p.items, it)
	return index
}

// index fills in what follows from the stakes and the items.
func (p *Problem) index() {
	p.size = len(p.options) + len(p.stakes)
	for _, chain := range p.chains {
		cost, held := 0.0, 0.0
		for i := chain.first; i < chain.end; i++ {
			it := &p.items[i]
			cost, held = cost+it.cost, held+it.held
			it.costUpTo, it.heldUpTo = cost, held
		}
	}
	for _, i := range p.stakes {
		p.items[i].holders++
	}
}

var infinity = math.Inf(1)
