package costshare

import "math"

// Use is how far a relaxation uses an item.
type Use struct {
	Item Item
	// Level is from 0 to 1. Price has the item's bytes at the price of a byte.
	Level, Price float64
	// ReducedCost is what buying the item adds to the bound, at least.
	ReducedCost float64
}

// Uses lists the open items that a fixing leaves undecided.
func (r *Relaxation) Uses(f *Fixing) []Use {
	uses := make([]Use, 0, len(r.p.items))
	for _, chain := range r.p.chains {
		// Levels that go together are worth their sum.
		price := 0.0
		for i := chain.first; i < chain.end; i++ {
			if i > chain.first && math.Abs(r.level[i]-r.level[i-1]) > 1e-9 {
				price = 0
			}
			price += r.p.priceOf(i, r.bytePrice)
			if f.items[i] == Open {
				uses = append(uses, Use{r.p.items[i].id, min(r.level[i], 1), price, f.penalties[i]})
			}
		}
	}
	return uses
}
