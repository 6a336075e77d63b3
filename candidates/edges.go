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
		if p := m.Candidate(id); id != consumer && in.Accepts(p) && compatible(c, p.Placement) {
			producers = append(producers, id)
		}
	}
	return producers
}

// Answers returns the candidates that may give a query's result.
func Answers(m *memo.Memo, query memo.QueryID) []memo.CandidateID {
	q := m.Query(query)
	root := memo.Input{Group: q.Root, Require: q.Require}
	var answers []memo.CandidateID
	for _, id := range m.Members(q.Root) {
		if c := m.Candidate(id); c.Placement.Timing == memo.QueryTime && root.Accepts(c) {
			answers = append(answers, id)
		}
	}
	return answers
}

func compatible(c *memo.Candidate, producer memo.Placement) bool {
	consumer := c.Placement
	if producer.Timing == memo.QueryTime {
		scheduled := consumer.Materialization != memo.Kept || c.Storage.Refresh > 0
		return consumer.Timing == memo.QueryTime && (scheduled || producer.Materialization != memo.Shared)
	}
	return producer.Materialization == memo.Kept ||
		consumer.Timing == memo.IngestionTime && consumer.Pipeline == producer.Pipeline
}
