package verify

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/verify/executor"
	"github.com/planselect/planselect/internal/verify/synth"
	"github.com/planselect/planselect/memo"
)

const (
	// A schedule's requests spread over periodScrapes scrapes: two hours at 15s.
	periodScrapes = 480
	// An instant query gets up to mostRequests. One that seldom runs gets
	// fewestRequests, and so does a range query, with three points in each.
	mostRequests   = 24
	fewestRequests = 8
)

// firstRequest is shortly before a midnight, where windows of every usual width end.
var firstRequest = time.Date(2024, time.December, 31, 23, 55, 0, 0, time.UTC)

// evaluation is one point of the queries of one schedule.
type evaluation struct {
	executor.Point
	queries []memo.QueryID
}

// newAgenda returns evaluations in the order of their requests.
func newAgenda(queries []*query, metric func(string) synth.Metric, seed uint64) []evaluation {
	var schedules []memo.Schedule
	members, scrape := map[memo.Schedule][]memo.QueryID{}, map[memo.Schedule]time.Duration{}
	for _, q := range queries {
		if q.tooLarge != nil {
			continue
		}
		if members[q.Schedule] == nil {
			schedules = append(schedules, q.Schedule)
		}
		members[q.Schedule] = append(members[q.Schedule], q.id)
		parser.Inspect(q.tree, func(node parser.Node, _ []parser.Node) error {
			if selector, ok := node.(*parser.VectorSelector); ok {
				scrape[q.Schedule] = max(scrape[q.Schedule], metric(selector.Name).SampleInterval)
			}
			return nil
		})
	}
	var agenda []evaluation
	rng := rand.New(rand.NewPCG(seed, 3))
	for _, s := range schedules {
		for _, point := range points(s, periodScrapes*scrape[s].Milliseconds(), rng) {
			agenda = append(agenda, evaluation{point, members[s]})
		}
	}
	slices.SortStableFunc(agenda, func(a, b evaluation) int { return cmp.Compare(a.End, b.End) })
	return agenda
}

// points picks a request at random from each slice of the period, so that the
// requests meet wide windows at many phases.
func points(s memo.Schedule, period int64, rng *rand.Rand) (points []executor.Point) {
	interval := s.Interval.Milliseconds()
	requests := min(max(period/interval, fewestRequests), mostRequests)
	if s.Steps > 1 {
		requests = fewestRequests
	}
	slice := max(period/interval/requests, 1)
	for i := range requests {
		end := (firstRequest.UnixMilli()/interval+i*slice+rng.Int64N(slice))*interval + s.Phase.Milliseconds()
		start := end - s.Span().Milliseconds()
		times := []int64{start, start + rng.Int64N(int64(max(s.Steps, 1)))*s.Step.Milliseconds(), end}
		for _, at := range slices.Compact(times) {
			points = append(points, executor.Point{At: at, Start: start, End: end})
		}
	}
	return points
}
