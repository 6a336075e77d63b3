package progress

import (
	"math"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheTotalHasNoCostUntilEveryPartHasAPlan(t *testing.T) {
	assert.Equal(t, State{Cost: 2, Bound: 2}, NewBoard(2, 0, nil).Total())
	b := NewBoard(1, 2, nil)
	b.Post(0, 5, 3)
	assert.Equal(t, State{Parts: 2, Cost: math.Inf(1), Bound: 4}, b.Total())
	b.Post(1, 7, 9)
	b.Finish(1)
	assert.Equal(t, State{PartsDone: 1, Parts: 2, Cost: 13, Bound: 11}, b.Total())
	cost, bound := b.Part(1)
	assert.Equal(t, []float64{7, 7}, []float64{cost, bound})
}

func TestTheCostNeverRisesAndTheBoundNeverFalls(t *testing.T) {
	const parts = 7
	last := State{Cost: math.Inf(1)}
	b := NewBoard(0, parts, func(now State) {
		assert.LessOrEqual(t, now.Cost, last.Cost)
		assert.GreaterOrEqual(t, now.Bound, last.Bound)
		assert.NotEqual(t, last, now)
		last = now
	})
	var group sync.WaitGroup
	for part := range parts {
		group.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(part)))
			for range 200 {
				b.Post(part, 1+math.Pow(10, 20*random.Float64()), random.Float64())
			}
			b.Post(part, 1, 1)
		})
	}
	group.Wait()
	assert.Equal(t, State{Parts: parts, Cost: parts, Bound: parts}, last)
}
