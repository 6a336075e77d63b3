package costs

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/planselect/planselect/memo"
)

// checkRequirements checks accuracy, latency and reader constraints on a plan
// whose structure is valid. It also returns the queries that depend on each run.
func checkRequirements(m *memo.Memo, plan memo.Plan) ([]QueryOutcome, [][]memo.QueryID, error) {
	approximations := countApproximations(m, plan)
	readers := make([][]memo.QueryID, len(plan.Runs))
	outcomes := make([]QueryOutcome, len(plan.Roots))
	for i, root := range plan.Roots {
		id := memo.QueryID(i)
		q, runs := m.Query(id), dependencies(plan, id, readers)
		if err := checkAccuracy(m, plan, q.Accuracy, runs, approximations, approximations[root]); err != nil {
			return nil, nil, fmt.Errorf("query %q: %w", q.Name, err)
		}
		outcome := QueryOutcome{Latency: latency(m, plan, runs)}
		if bound, ok := q.LatencyBound(); ok && outcome.Latency > bound {
			return nil, nil, fmt.Errorf("query %q: takes %v, over its max latency of %v", q.Name, outcome.Latency, bound)
		}
		if approximations[root] > 0 {
			outcome.Accuracy = achieved(m, plan, q.Accuracy, runs, approximations[root])
		}
		outcomes[id] = outcome
	}
	for id, run := range plan.Runs {
		if err := checkReaders(m, m.Candidate(run.Candidate).Readers, readers[id]); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", describe(m, plan, memo.RunID(id)), err)
		}
	}
	return outcomes, readers, nil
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
			counts[id] = min(counts[id]+counts[producer], memo.MaxApproximations+1)
		}
	}
	return counts
}

func checkAccuracy(m *memo.Memo, plan memo.Plan, target memo.Accuracy, runs []memo.RunID, counts []int, approximations int) error {
	for _, id := range runs {
		c := m.Candidate(plan.Runs[id].Candidate)
		if capacity := target.Capacity(c.Guarantees); len(c.Guarantees) > 0 && capacity < approximations {
			return fmt.Errorf("%s is not accurate enough: the target (%v) covers it %d times, and is split in %d",
				describe(m, plan, id), target.Metric, capacity, approximations)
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

// achieved composes the guarantees that fit an even division of the target, once per path.
func achieved(m *memo.Memo, plan memo.Plan, target memo.Accuracy, runs []memo.RunID, approximations int) memo.Accuracy {
	total := memo.Accuracy{Metric: target.Metric}
	paths := map[memo.RunID]float64{runs[0]: 1}
	for _, id := range runs {
		for _, producer := range plan.Runs[id].Inputs {
			paths[producer] += paths[id]
		}
		guarantees := m.Candidate(plan.Runs[id].Candidate).Guarantees
		best := memo.Accuracy{Epsilon: math.Inf(1)}
		for i, g := range guarantees {
			if g.Epsilon < best.Epsilon && target.Capacity(guarantees[i:i+1]) >= approximations {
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

// latency sums the runs and edges that a query waits for.
func latency(m *memo.Memo, plan memo.Plan, runs []memo.RunID) time.Duration {
	var total time.Duration
	add := func(d time.Duration, times float64) {
		if times > 1 {
			d = time.Duration(min(math.Round(float64(d)*times), 2*float64(memo.MaxDuration)))
		}
		total += min(d, math.MaxInt64-total)
	}
	for _, id := range runs {
		run := plan.Runs[id]
		if run.Context.Kind == memo.IngestionContext || run.Context.Refresh {
			continue
		}
		c, times := m.Candidate(run.Candidate), max(run.Context.Loop.Times, 1)
		add(c.Latency, times)
		for i, producer := range run.Inputs {
			_, transfer := c.Inputs[i].Read(m.Candidate(plan.Runs[producer].Candidate))
			add(transfer, times*max(c.Inputs[i].Times, 1))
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
	if allowed.AdmitsNone() {
		return errors.New("it is forbidden")
	}
	if allowed.AtLeast > 1 && len(readers) < allowed.AtLeast {
		return fmt.Errorf("has %d readers, and needs at least %d", len(readers), allowed.AtLeast)
	}
	for _, q := range readers {
		if allowed.Only != nil && !has(allowed.Only, q) {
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
