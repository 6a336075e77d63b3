package memofile

import "github.com/planselect/planselect/memo"

// adder adds candidates to a builder on a goroutine of its own. That takes about
// as long as parsing them, so a second core can do it meanwhile.
type adder struct {
	current *batch
	// full takes batches to the goroutine, and empty brings them back.
	full, empty chan *batch
	// done gives the first candidate that the builder refused, or nil.
	done chan *fault
}

// batch is candidates that have been parsed, with the offset of each.
type batch struct {
	candidates []memo.Candidate
	offsets    []int
	// inputs is room for the candidates' inputs, which the builder copies.
	inputs []memo.Input
}

const (
	batchSize = 256
	batches   = 4
)

// startAdder has the use of b until finish returns.
func startAdder(b *memo.Builder) *adder {
	a := &adder{current: new(batch), full: make(chan *batch, batches), empty: make(chan *batch, batches), done: make(chan *fault)}
	for range batches - 1 {
		a.empty <- new(batch)
	}
	go func() {
		var refused *fault
		for full := range a.full {
			if refused == nil {
				refused = full.addTo(b)
			}
			full.candidates, full.offsets, full.inputs = full.candidates[:0], full.offsets[:0], full.inputs[:0]
			a.empty <- full
		}
		a.done <- refused
	}()
	return a
}

func (batch *batch) addTo(b *memo.Builder) *fault {
	for i := range batch.candidates {
		if b.Add(batch.candidates[i]) < 0 {
			return &fault{offset: batch.offsets[i], cause: b.Err()}
		}
	}
	return nil
}

// next returns a blank candidate, which is added once the caller has filled it
// in and called next again, or finish.
func (a *adder) next(offset int) *memo.Candidate {
	if len(a.current.candidates) == batchSize || len(a.current.inputs) > 4*batchSize {
		a.full <- a.current
		a.current = <-a.empty
	}
	batch := a.current
	batch.candidates = append(batch.candidates, memo.Candidate{})
	batch.offsets = append(batch.offsets, offset)
	return &batch.candidates[len(batch.candidates)-1]
}

// withdraw takes back the last candidate.
func (a *adder) withdraw() { a.current.candidates = a.current.candidates[:len(a.current.candidates)-1] }

// finish waits until all candidates are added, and returns the first refusal.
func (a *adder) finish() *fault {
	a.full <- a.current
	close(a.full)
	return <-a.done
}
