// Package workers runs numbered tasks on a limited number of goroutines.
//
// Tasks may start tasks of their own. How many goroutines serve a call depends
// on timing, so each task must write to a place of its own, and the caller must
// read those places in order. Results then do not depend on the limit.
package workers

import (
	"sync"
	"sync/atomic"
)

// Pool limits the goroutines that work at once, the first caller's included. A
// nil pool does all tasks on the calling goroutine.
type Pool struct {
	// idle holds a token for each goroutine that may yet be started.
	idle chan struct{}
}

// New returns a pool of n workers.
func New(n int) *Pool {
	if n <= 1 {
		return nil
	}
	p := &Pool{idle: make(chan struct{}, n)}
	for range n - 1 {
		p.idle <- struct{}{}
	}
	return p
}

// Each calls task with every number from 0 to n−1, lowest first, and waits for all.
func (p *Pool) Each(n int, task func(int)) {
	if p == nil || n <= 1 {
		for i := range n {
			task(i)
		}
		return
	}
	var next atomic.Int64
	var helpers sync.WaitGroup
	take := func() int { return int(next.Add(1)) - 1 }
	help := func() {
		for i := take(); i < n; i = take() {
			task(i)
		}
		p.idle <- struct{}{}
	}
	for i := take(); i < n; i = take() {
		for left := n - int(next.Load()); left > 0 && p.tryAcquire(); left-- {
			helpers.Go(help)
		}
		task(i)
	}
	// While this goroutine only waits, the tasks that still run may use its core.
	p.idle <- struct{}{}
	helpers.Wait()
	<-p.idle
}

// EachGivingWay is Each for tasks that may turn out to be endless. Such a task can
// call giveWay, which first runs all the tasks that have not begun.
func (p *Pool) EachGivingWay(n int, task func(i int, giveWay func())) {
	var next atomic.Int64
	var giveWay func()
	runNext := func(int) {
		if i := int(next.Add(1)) - 1; i < n {
			task(i, giveWay)
		}
	}
	giveWay = func() { p.Each(n-int(next.Load()), runNext) }
	p.Each(n, runNext)
}

// Both runs two tasks, the first on the calling goroutine.
func (p *Pool) Both(first, second func()) {
	tasks := [...]func(){first, second}
	p.Each(len(tasks), func(i int) { tasks[i]() })
}

func (p *Pool) tryAcquire() bool {
	select {
	case <-p.idle:
		return true
	default:
		return false
	}
}
