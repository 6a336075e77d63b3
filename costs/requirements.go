package costs

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/planselect/planselect/memo"
)

// checkRequirements checks accuracy, latency and reader constraints on a plan
// whose structure is valid.
func checkRequirements(m *memo.Memo, plan memo.Plan) ([]QueryOutcome, error) {
	approximations := countApproximations(m, plan)
	readers := make([][]memo.QueryID, len(plan.Runs))
	outcomes := make([]QueryOutcome, len(plan.Roots))
	for i, root := range plan.Roots {
		id := memo.QueryID(i)
		q, runs := m.Query(id), dependencies(plan, id, readers)
		if err := checkAccuracy(m, plan, q.Accuracy, runs, approximations, approximations[root]); err != nil {
			return nil, fmt.Errorf("query %q: %w", q.Name, err)
		}
		outcome := QueryOutcome{Latency: latency(m, plan, runs)}
		if q.MaxLatency > 0 && outcome.Latency > q.MaxLatency {
			return nil, fmt.Errorf("query %q: takes %v, over its max latency of %v", q.Name, outcome.Latency, q.MaxLatency)
		}
		if approximations[root] > 0 {
			outcome.Accuracy = achieved(m, plan, q.Accuracy, runs, approximations[root])
		}
		outcomes[id] = outcome
	}
	for id, run := range plan.Runs {
		if err := checkReaders(m, m.Candidate(run.Candidate).Readers, readers[id]); err != nil {
			return nil, fmt.Errorf("%s: %w", describe(m, plan, memo.RunID(id)), err)
		}
	}
	return outcomes, nil
}

// dependencies returns the runs under query q, root first and every reader
// before its producers. It adds q to the readers of each.
func dependencies(plan memo.Plan, q memo.QueryID, readers [][]memo.QueryID) []memo.RunID {
	var runs []memo.RunID
	visit := func(id memo.RunID) {
		if seen := readers[id]; len(seen) == 0 || seen[len(seen)-1] != q {
			readers[id] = append(seen, q)
			runs = append(runs, id)
		}
	}
	visit(plan.Roots[q])
	for i := 0; i < len(runs); i++ {
		for _, producer := range plan.Runs[runs[i]].Inputs {
			visit(producer)
		}
	}
	slices.Sort(runs)
	slices.Reverse(runs)
	return runs
}

// countApproximations counts the approximate runs at or under each run, once
// per path, as their errors count.
func countApproximations(m *memo.Memo, plan memo.Plan) []int {
	counts := make([]int, len(plan.Runs))
	for id, run := range plan.Runs {
		counts[id] = min(len(m.Candidate(run.Candidate).Guarantees), 1)
		for _, producer := range run.Inputs {
			counts[id] = min(counts[id]+counts[producer], memo.MaxShares+1)
		}
	}
	return counts
}

func checkAccuracy(m *memo.Memo, plan memo.Plan, target memo.Accuracy, runs []memo.RunID, counts []int, shares int) error {
	for _, id := range runs {
		c := m.Candidate(plan.Runs[id].Candidate)
		if parts := target.Parts(c.Guarantees); len(c.Guarantees) > 0 && parts < shares {
			return fmt.Errorf("%s is not accurate enough: the target (%v) covers it %d times, and is split in %d",
				describe(m, plan, id), target.Metric, parts, shares)
		}
	}
	for _, id := range runs {
		c := m.Candidate(plan.Runs[id].Candidate)
		for i, producer := range plan.Runs[id].Inputs {
			if counts[producer] > 0 && !slices.Contains(c.Inputs[i].Passes, target.Metric) {
				return fmt.Errorf("%s: %v error does not pass through input %d", describe(m, plan, id), target.Metric, i)
			}
		}
	}
	return nil
}

// achieved composes the guarantees that fit the target's shares, once per path.
func achieved(m *memo.Memo, plan memo.Plan, target memo.Accuracy, runs []memo.RunID, shares int) memo.Accuracy {
	total := memo.Accuracy{Metric: target.Metric}
	paths := map[memo.RunID]float64{runs[0]: 1}
	for _, id := range runs {
		for _, producer := range plan.Runs[id].Inputs {
			paths[producer] += paths[id]
		}
		guarantees := m.Candidate(plan.Runs[id].Candidate).Guarantees
		best := memo.Accuracy{Epsilon: math.Inf(1)}
		for i, g := range guarantees {
			if g.Epsilon < best.Epsilon && target.Parts(guarantees[i:i+1]) >= shares {
				best = g
			}
		}
		if best.Metric == memo.Exact {
			continue
		}
		if best.Metric == memo.RelativeError {
			best.Epsilon = -math.Log1p(-best.Epsilon)
		}
		total.Epsilon += paths[id] * best.Epsilon
		total.Delta += paths[id] * best.Delta
	}
	if total.Metric == memo.RelativeError {
		total.Epsilon = math.Expm1(total.Epsilon)
	}
	return total
}

func latency(m *memo.Memo, plan memo.Plan, runs []memo.RunID) time.Duration {
	var total time.Duration
	add := func(d time.Duration) { total += min(d, math.MaxInt64-total) }
	for _, id := range runs {
		c := m.Candidate(plan.Runs[id].Candidate)
		if c.Placement.Timing != memo.QueryTime {
			continue
		}
		add(c.Latency)
		for i, producer := range plan.Runs[id].Inputs {
			_, transfer := c.Inputs[i].Read(m.Candidate(plan.Runs[producer].Candidate))
			add(transfer)
		}
	}
	return total
}

// checkReaders expects the readers in order.
func checkReaders(m *memo.Memo, allowed memo.Readers, readers []memo.QueryID) error {
	has := func(sorted []memo.QueryID, q memo.QueryID) bool {
		_, ok := slices.BinarySearch(sorted, q)
		return ok
	}
	if len(readers) < allowed.AtLeast {
		return fmt.Errorf("has %d readers, and needs at least %d", len(readers), allowed.AtLeast)
	}
	for _, q := range readers {
		if len(allowed.Only) > 0 && !has(allowed.Only, q) {
			return fmt.Errorf("query %q may not read it", m.Query(q).Name)
		}
	}
	for _, pair := range allowed.NotBoth {
		if has(readers, pair[0]) && has(readers, pair[1]) {
			return fmt.Errorf("queries %q and %q may not both read it", m.Query(pair[0]).Name, m.Query(pair[1]).Name)
		}
	}
	return nil
}
