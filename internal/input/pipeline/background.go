package pipeline

import "context"

// Background starts work beside the caller. wait returns its outcome, or the
// cause of ctx's end if that comes first. So neither a read that blocks nor a
// step that heeds no context can hold a command past its time limit.
func Background[T any](ctx context.Context, work func() (T, error)) (wait func() (T, error)) {
	var (
		result T
		err    error
		done   = make(chan struct{})
	)
	go func() {
		defer close(done)
		result, err = work()
	}()
	return func() (T, error) {
		select {
		case <-done:
		case <-ctx.Done():
		}
		// Work that is done counts, even if ctx has ended too.
		select {
		case <-done:
			return result, err
		default:
			var none T
			return none, context.Cause(ctx)
		}
	}
}
