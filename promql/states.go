package promql

import (
	"iter"

	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// states holds one state group for each distinct family and input.
type states struct {
	draft *draft
	index registry[stateKey, *state]
}

type stateKey struct {
	input   *node
	subject string
}

// state is a state group: one family over one input.
type state struct {
	*group
	family Family
	times  *opcost.Engine
	// input is a range scan or, if collect is set, an instant vector.
	input   *node
	collect *Collect
	// values is how many values one state summarizes.
	values float64
	sizes  set[sizing]
	// estimates are the candidates that read a sketch.
	estimates []reading
	// largestCuts is set once the state has all its readers.
	largestCuts []cut
}

// reading is a way to get a result from a state.
type reading struct {
	result     *node
	size       sizing
	guarantees []memo.Accuracy
}

// all yields the states that exist when it starts, until building must stop.
func (ss *states) all() iter.Seq2[stateKey, *state] { return whileSound(ss.draft, ss.index.all()) }

// overTime returns the states of a range scan, one for each series.
func (ss *states) overTime(scan *node, family Family) *state {
	return ss.intern(string(family), scan.shape.Series, &state{family: family, input: scan, values: scan.shape.Samples})
}

// acrossSeries returns the states of an instant vector, one for each group.
func (ss *states) acrossSeries(vector *node, c Collect) *state {
	groups := vector.shape.Group(normal.Grouping(c.Grouping)).Series
	return ss.intern(c.subject(), groups, &state{family: c.Family, input: vector, collect: &c, values: perGroup(vector.shape.Series, groups)})
}

func (ss *states) intern(subject string, rows float64, s *state) *state {
	slot := ss.index.at(stateKey{s.input, subject})
	if *slot == nil {
		key, name := subject+" "+s.input.key(), subject+" state of "+s.input.expr.Brief()
		s.group = ss.draft.newGroup(KindState, key, name, s.input.frame, rows, 0)
		s.times = &ss.draft.times
		*slot = s
	}
	return *slot
}

// require returns the state of a family from which n can be read, and asks for
// it at one size.
func (ss *states) require(n *node, family Family, size sizing) *state {
	var s *state
	if n.expr.Kind == normal.Call {
		s = ss.overTime(n.inputs[0], family)
	} else {
		s = ss.acrossSeries(collectFor(n, family))
	}
	s.sizes.add(size)
	for _, r := range n.readers.items {
		s.readers.add(r)
	}
	return s
}

// readExactly lets n be read from a state of an exact family.
func (ss *states) readExactly(n *node, family Family) {
	ss.addFinalize(ss.require(n, family, sizing{}), reading{result: n}, "")
}

func (ss *states) addFinalize(s *state, r reading, rule Rule) {
	payload := Payload{Operator: finalizeOf(r.result.expr, s.family, r.size.Size), Rule: rule}
	w := work{operations: s.rows * s.cost(r.size).finalize, once: s.rows * s.times.FirstRow}
	c := ss.draft.candidate(r.result.group, payload, w, memo.Input{Group: s.id, Require: r.size.requirement()})
	c.Properties, c.Guarantees = r.size.properties(), r.guarantees
	ss.draft.add(c)
}

func finalizeOf(e *normal.Expr, family Family, size Size) Finalize {
	f := Finalize{Function: e.Op, Family: family, Size: size}
	f.Parameter, _ = e.Parameter()
	if e.Kind == normal.Call {
		f.Window = windowOf(e.Vectors()[0])
	}
	return f
}

func (s *state) selector() normal.Selector { return s.input.selector() }

func (s *state) cost(size sizing) stateCost { return s.family.costOn(*s.times, size.Size, s.values) }

// merges reports whether the state can be put together from windows.
func (s *state) merges() bool { return s.collect == nil && s.family.merges() }

// candidate returns a candidate that delivers the state at one size.
func (s *state) candidate(d *draft, size sizing, payload Payload, w work, inputs ...memo.Input) memo.Candidate {
	c := d.candidate(s.group, payload, w, inputs...)
	c.Properties, c.Bytes = size.properties(), s.rows*s.cost(size).bytes
	return c
}

// addStates lets each state be built from its input. Where raw data is not
// retained, a state that can merge must come from a chain.
func addStates(sp *space) {
	for _, s := range sp.states.all() {
		if sp.deployment.NoRaw && s.merges() {
			continue
		}
		for _, r := range s.readers.items {
			sp.nodes.use(s.input, r)
		}
		for _, size := range s.sizes.items {
			var build Operator = Summarize{Family: s.family, Size: size.Size}
			w := work{operations: s.rows * s.cost(size).build}
			if s.collect != nil {
				collect := *s.collect
				collect.Size = size.Size
				build = collect
				w.operations += s.rows * s.values * opcost.CollectRow
			}
			sp.add(s.candidate(sp.draft, size, Payload{Operator: build}, w, memo.Input{Group: s.input.id}))
		}
	}
}
