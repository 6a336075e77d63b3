package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestSpeedsAreComparedWhereTheTextbookILPIsSlowAndFinishes(t *testing.T) {
	took := func(status string, ms time.Duration) outcome {
		return outcome{answer: answer{Status: status}, cpu: ms * time.Millisecond}
	}
	assert.Equal(t, "| s | 4 | 3 | 3 | 9.00 s | 20× (2) |\n", row("s", []result{
		{ours: took("optimal", 100), textbook: took("optimal", 1000)},
		{ours: took("optimal", 100), textbook: took("optimal", 4000)},
		{ours: took("optimal", 1), textbook: took("optimal", 499)},
		{ours: took("feasible", 9000), textbook: took("stopped", 9000)},
	}))
}
