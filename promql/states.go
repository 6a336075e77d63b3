package promql

import (
	"encoding/hex"

	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// state is a state group: one family over one input.
type state struct {
	*group
	family Family
	// input is a range scan or, if collect is set, an instant vector.
	input   *node
	collect *Collect
	// values is how many values one state summarizes.
	values float64
	sizes  registry[sizing, struct{}]
	// finalizers are the candidates that read the state.
	finalizers []finalizer
}

type stateKey struct {
	input   *node
	subject string
}

// finalizer is a way to read a result from a state.
type finalizer struct {
	result     *node
	size       sizing
	guarantees []memo.Accuracy
}

func (p *planner) seriesState(scan *node, family Family) *state {
	in := p.shape(scan)
	return p.internState(string(family), in.Series, &state{family: family, input: scan, values: in.samples})
}

func (p *planner) vectorState(vector *node, c Collect) *state {
	in := p.shape(vector)
	groups := c.Grouping.of(in.Set).Series
	return p.internState(c.subject(), groups, &state{family: c.Family, input: vector, collect: &c, values: in.Series / groups})
}

func (p *planner) internState(subject string, rows float64, s *state) *state {
	slot := p.states.at(stateKey{s.input, subject})
	if *slot == nil {
		key := subject + " " + hex.EncodeToString(s.input.digest[:16])
		s.group = p.newGroup(KindState, key, subject+" state of "+s.input.operandName(false), s.input.frame, rows, 0)
		*slot = s
	}
	return *slot
}

// finalize lets n be read from a state of the given family and size.
func (p *planner) finalize(n *node, family Family, size sizing, guarantees []memo.Accuracy) {
	s := p.stateOf(n, family)
	s.sizes.at(size)
	for _, r := range n.readers.keys {
		s.read(r)
	}
	s.finalizers = append(s.finalizers, finalizer{n, size, guarantees})
	if !family.isSketch() {
		p.addFinalizer(s, s.finalizers[len(s.finalizers)-1], "")
	}
}

func finalizeOf(n *node, family Family, size Size) Finalize {
	f := Finalize{Function: n.form.name, Family: family, Size: size}
	if n.form.class == call {
		f.Window = n.inputs[0].window()
	}
	if family == CountMin {
		f.Parameter = float64(n.form.k())
	} else if n.form.parameter != nil {
		f.Parameter = *n.form.parameter
	}
	return f
}

func (p *planner) addFinalizer(s *state, f finalizer, rule Rule) {
	payload := Payload{Operator: finalizeOf(f.result, s.family, f.size.Size), Rule: rule}
	w := work{operations: s.rows * s.cost(f.size).finalize}
	c := p.candidate(f.result.group, payload, w, memo.Input{Group: s.id, Require: f.size.requirement()})
	c.Properties, c.Guarantees = f.size.properties(), f.guarantees
	p.memo.Add(c)
}

func (s *state) selector() Selector { return s.input.scan().Selector }

func (s *state) cost(size sizing) stateCost { return s.family.cost(size.Size, s.values) }

// stateCandidate returns a candidate that delivers a state at one size.
func (p *planner) stateCandidate(s *state, size sizing, payload Payload, w work, inputs ...memo.Input) memo.Candidate {
	c := p.candidate(s.group, payload, w, inputs...)
	c.Properties, c.Bytes = size.properties(), s.rows*s.cost(size).bytes
	return c
}

// addStates lets each state be built from its input. Where raw data is not
// retained, a state that can merge must come from a chain.
func (p *planner) addStates() {
	for _, s := range p.states.all() {
		if p.Deployment.NoRaw && s.collect == nil && s.family.merges() {
			continue
		}
		for _, r := range s.readers.keys {
			p.use(s.input, r)
		}
		for _, size := range s.sizes.keys {
			var build Operator = Summarize{Family: s.family, Size: size.Size}
			w := work{operations: s.rows * s.cost(size).build}
			if s.collect != nil {
				collect := *s.collect
				collect.Size = size.Size
				build = collect
				w.operations += s.rows * s.values * opcost.CollectRow
			}
			p.memo.Add(p.stateCandidate(s, size, Payload{Operator: build}, w, memo.Input{Group: s.input.id}))
		}
	}
}
