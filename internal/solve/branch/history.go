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

func (h history) score(u costshare.Use) float64 {
	x := u.Level
	if x <= 0 {
		return 0
	}
	switch rule {
	case 0:
		return u.Price * (x*x*(1-x) + 1e-9)
	case 1:
		return u.Price * (x*(1-x) + 1e-9)
	}
	up, down := h[costshare.Ruling{Item: u.Item, Decision: costshare.Bought}], h[costshare.Ruling{Item: u.Item, Decision: costshare.Banned}]
	gu := (up.sum + prior*u.Price) / (up.count + 1) * (1 - x)
	gd := (down.sum + prior*u.Price*x) / (down.count + 1) * x
	return math.Sqrt(gu*gd) + 1e-9*u.Price
}

const (
	rule  = 0
	prior = 0.2
)
