package extract

import (
	"sync"
	"time"
)

// reportEvery keeps the summing for progress out of the profile.
const reportEvery = 50 * time.Millisecond

// scoreboard adds up the costs and bounds of the parts.
type scoreboard struct {
	paid     float64
	progress func(cost, bound float64)

	mu            sync.Mutex
	costs, bounds []float64
	posted        int // parts that have a plan
	reported      time.Time
}

func newScoreboard(paid float64, parts int, progress func(cost, bound float64)) *scoreboard {
	return &scoreboard{paid: paid, progress: progress, costs: make([]float64, parts), bounds: make([]float64, parts)}
}

// post records the state of a part. The parts first post in order.
func (s *scoreboard) post(part int, cost, bound float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.costs[part], s.bounds[part], s.posted = cost, bound, max(s.posted, part+1)
	if s.progress != nil && s.posted == len(s.costs) && time.Since(s.reported) >= reportEvery {
		s.progress(s.total())
		s.reported = time.Now()
	}
}

func (s *scoreboard) total() (cost, bound float64) {
	cost, bound = s.paid, s.paid
	for i := range s.costs {
		cost, bound = cost+s.costs[i], bound+s.bounds[i]
	}
	return cost, bound
}
