package branch

import (
	"math"

	"github.com/planselect/planselect/internal/solve/costshare"
)

// history holds pseudo-costs (Bénichou and others, 1971): for each ruling, by
// how much it has raised the bound so far, per unit that it moved its item's level.
type history map[costshare.Ruling]mean

type mean struct{ sum, count float64 }

type lesson struct {
	costshare.Ruling
	gain float64
}

func (h history) learn(lessons []lesson) {
	for _, l := range lessons {
		m := h[l.Ruling]
		h[l.Ruling] = mean{m.sum + l.gain, m.count + 1}
	}
}

// pick returns the item to branch on, if there is one.
func (h history) pick(uses []costshare.Use) (best costshare.Use, ok bool) {
	most := -1.0
	for _, u := range uses {
		if score := h.score(u); score > most {
			best, most = u, score
		}
	}
	return best, most >= 0
}

// score is the geometric mean of what buying and banning an item are expected
// to add to the bound. For an item of price p at level x with no history, that is
// in proportion to p·x·√(1 − x): dear items that are much used come first.
func (h history) score(u costshare.Use) float64 {
	if u.Level <= 0 {
		return 0
	}
	// The guess counts as one observation.
	const guessedPart, tieBreak = 0.2, 1e-9
	expect := func(d costshare.Decision, guess float64) float64 {
		m := h[costshare.Ruling{Item: u.Item, Decision: d}]
		return (m.sum + guessedPart*guess) / (m.count + 1)
	}
	bought := expect(costshare.Bought, u.Price) * (1 - u.Level)
	banned := expect(costshare.Banned, u.Price*u.Level) * u.Level
	return math.Sqrt(bought)*math.Sqrt(banned) + tieBreak*u.Price
}
