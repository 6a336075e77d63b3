package workers

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNestedTasksAllRunOnceWithinTheLimit(t *testing.T) {
	for _, limit := range []int{1, 2, 5} {
		pool, runs := New(limit), make([]int, 20*30)
		var running atomic.Int64
		pool.Each(20, func(i int) {
			pool.Each(30, func(j int) {
				assert.LessOrEqual(t, running.Add(1), int64(limit))
				runtime.Gosched()
				runs[30*i+j]++
				running.Add(-1)
			})
		})
		assert.Equal(t, slices.Repeat([]int{1}, len(runs)), runs)
	}
}

func TestTasksRunAtOnce(t *testing.T) {
	meeting, met := make(chan int), 0
	New(2).Each(2, func(i int) {
		if i == 0 {
			met = <-meeting
		} else {
			meeting <- 1
		}
	})
	assert.Equal(t, 1, met)
}
