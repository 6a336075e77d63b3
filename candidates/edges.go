package candidates

import "github.com/planselect/planselect/memo"

// Producers returns the candidates that may supply one input of consumer: the
// other candidates of the input's group that satisfy its requirement in a
// compatible placement. Alignment is left to the context that reads them.
func Producers(m *memo.Memo, consumer memo.CandidateID, input int) []memo.CandidateID {
	c := m.Candidate(consumer)
	in := &c.Inputs[input]
	var producers []memo.CandidateID
	for _, id := range m.Members(in.Group) {
		p := m.Candidate(id)
		keeps := in.Keep == 0 || p.Placement.Materialization == memo.Kept
		if id != consumer && keeps && compatible(c.Placement, p.Placement) && p.Properties.Satisfies(in.Require) {
			producers = append(producers, id)
		}
	}
	return producers
}

// Answers returns the candidates that may give a query's result.
func Answers(m *memo.Memo, query memo.QueryID) []memo.CandidateID {
	q := m.Query(query)
	var answers []memo.CandidateID
	for _, id := range m.Members(q.Root) {
		if c := m.Candidate(id); c.Placement.Timing == memo.QueryTime && c.Properties.Satisfies(q.Require) {
			answers = append(answers, id)
		}
	}
	return answers
}

func compatible(consumer, producer memo.Placement) bool {
	if producer.Timing == memo.QueryTime {
		outsideSchedule := consumer.Materialization == memo.Kept && producer.Materialization == memo.Shared
		return consumer.Timing == memo.QueryTime && !outsideSchedule
	}
	return producer.Materialization == memo.Kept ||
		consumer.Timing == memo.IngestionTime && consumer.Pipeline == producer.Pipeline
}
