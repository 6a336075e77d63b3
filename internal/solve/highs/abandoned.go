package highs

import (
	"context"
	"slices"
	"sync"
)

// maxAbandoned is the number of abandoned runs at which new ones must wait.
const maxAbandoned = 2

// abandonedRuns lists the runs whose caller has left. HiGHS heeds an interrupt
// only now and then, and not at all in presolve, so such a run can hold a core
// and its memory for seconds. A caller with short time limits would otherwise
// start them faster than they end.
type abandonedRuns struct {
	mu sync.Mutex
	// Each channel is closed when its run has ended.
	runs []<-chan struct{}
}

func (a *abandonedRuns) add(done <-chan struct{}) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.runs = append(a.runs, done)
}

// running returns the runs that have not ended yet.
func (a *abandonedRuns) running() []<-chan struct{} {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.runs = slices.DeleteFunc(a.runs, func(done <-chan struct{}) bool {
		select {
		case <-done:
			return true
		default:
			return false
		}
	})
	return slices.Clone(a.runs)
}

// waitForRoom returns when a new run may start, or when ctx ends.
func (a *abandonedRuns) waitForRoom(ctx context.Context) {
	for runs := a.running(); len(runs) >= maxAbandoned && ctx.Err() == nil; runs = a.running() {
		select {
		case <-runs[0]:
		case <-runs[1]:
		case <-ctx.Done():
		}
	}
}
