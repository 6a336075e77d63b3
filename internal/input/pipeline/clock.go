package pipeline

import (
	"context"
	"fmt"
	"time"

	"github.com/planselect/planselect/selection"
)

// grace is how long past the limit a command may take to get its first plan.
const grace = 300 * time.Millisecond

// Clock times a whole command, reading included, against its time limit.
type Clock struct {
	start time.Time
	limit time.Duration
}

// StartClock starts a clock. The context ends a moment after the limit, and
// stops whatever has not finished by then. A limit of 0 is none.
func StartClock(ctx context.Context, limit time.Duration) (context.Context, Clock, context.CancelFunc) {
	clock := Clock{start: time.Now(), limit: limit}
	if limit == 0 {
		return ctx, clock, func() {}
	}
	ctx, cancel := context.WithDeadlineCause(ctx, clock.start.Add(limit).Add(grace), fmt.Errorf("the time limit of %v ran out", limit))
	return ctx, clock, cancel
}

// Elapsed returns the time since the start.
func (c Clock) Elapsed() time.Duration { return time.Since(c.start) }

// Share limits a search to an n-th of the time that is left.
func (c Clock) Share(opts selection.Options, n int) selection.Options {
	if c.limit > 0 {
		opts.TimeLimit = max((c.limit-c.Elapsed())/time.Duration(n), time.Nanosecond)
	}
	return opts
}
