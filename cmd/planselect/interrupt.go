package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

var errInterrupted = errors.New("interrupted")

// interruptGrace is how long a command has to notice Ctrl-C by itself.
const interruptGrace = 500 * time.Millisecond

// interruptible returns a context that Ctrl-C or SIGTERM cancels. A second
// signal ends the program at once.
func interruptible() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		signal.Stop(signals)
		cancel(errInterrupted)
	}()
	return ctx
}

// holdInterrupt makes Ctrl-C wait until release is called, and the command has
// had a moment to return. It is for work that must not be left half done.
func (s streams) holdInterrupt() (release func()) {
	s.held <- struct{}{}
	return func() { <-s.held }
}

// untilInterrupted runs a command. One that is still busy a moment after ctx
// ends, as in a read or write that blocks, is left behind for the exit to end.
func untilInterrupted(ctx context.Context, std streams, command func() error) error {
	done := make(chan error, 1)
	go func() { done <- blameInterrupt(ctx, command()) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	// Let held work finish before the grace begins.
	std.holdInterrupt()()
	select {
	case err := <-done:
		return err
	case <-time.After(interruptGrace):
	}
	// This hold is never released, so that no such work begins as the program exits.
	std.holdInterrupt()
	select {
	case err := <-done:
		return err
	default:
		return errInterrupted
	}
}

// blameInterrupt makes an error that came after Ctrl-C say so.
func blameInterrupt(ctx context.Context, err error) error {
	switch {
	case err == nil || ctx.Err() == nil || errors.Is(err, errInterrupted):
		return err
	case errors.Is(err, context.Canceled):
		return errInterrupted
	default:
		return fmt.Errorf("%w: %w", errInterrupted, err)
	}
}
