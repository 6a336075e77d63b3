package memo

import (
	"cmp"
	"hash/maphash"
	"math"
	"math/bits"
	"reflect"
	"slices"
	"strings"
)

// canonicalize puts c's sets in order, in lists of its own. It changes the
// inputs in place.
func (c *Candidate) canonicalize() {
	c.Properties = c.Properties.canonical()
	c.Guarantees = clone(c.Guarantees)
	c.Readers.NotBoth = clone(c.Readers.NotBoth)
	if c.Readers.AdmitsNone() {
		c.Readers.Only = []QueryID{}
	} else {
		c.Readers.Only = sortedSet(c.Readers.Only)
	}
	for i := range c.Inputs {
		in := &c.Inputs[i]
		if in.hasNoLists() {
			continue
		}
		in.Require = in.Require.canonical()
		in.Passes = sortedSet(in.Passes)
		in.Overrides = clone(in.Overrides)
		for j := range in.Overrides {
			in.Overrides[j].When = in.Overrides[j].When.canonical()
		}
	}
}

func (in *Input) hasNoLists() bool {
	return in.Require.AtLeast == nil && in.Require.Tags == nil && in.Passes == nil && in.Overrides == nil
}

func (in *Input) sameScalars(other *Input) bool {
	return in.Group == other.Group && in.PassesTags == other.PassesTags && in.Times == other.Times &&
		in.Keep == other.Keep && in.Edge == other.Edge
}

// compareIdentity orders the candidates of one group by all else that is in
// their identity. compareGroups orders the groups that they read.
func compareIdentity(a, b *Candidate, compareGroups func(a, b GroupID) int) int {
	if order := strings.Compare(a.Op, b.Op); order != 0 {
		return order
	}
	for i := range min(len(a.Inputs), len(b.Inputs)) {
		x, y := &a.Inputs[i], &b.Inputs[i]
		if x.Group != y.Group {
			return compareGroups(x.Group, y.Group)
		}
		if order := cmp.Or(cmp.Compare(x.Keep, y.Keep), compareNumbers(x.Require.AtLeast, y.Require.AtLeast),
			slices.Compare(x.Require.Tags, y.Require.Tags)); order != 0 {
			return order
		}
	}
	return cmp.Or(
		cmp.Compare(len(a.Inputs), len(b.Inputs)),
		compareNumbers(a.Properties.Numbers, b.Properties.Numbers),
		slices.Compare(a.Properties.Tags, b.Properties.Tags),
		cmp.Compare(a.Placement.Timing, b.Placement.Timing),
		cmp.Compare(a.Placement.Materialization, b.Placement.Materialization),
		strings.Compare(a.Placement.Pipeline, b.Placement.Pipeline),
		cmp.Compare(a.Storage.Refresh, b.Storage.Refresh),
	)
}

func compareNumbers(a, b []Number) int {
	return slices.CompareFunc(a, b, func(x, y Number) int {
		return cmp.Or(strings.Compare(x.Name, y.Name), cmp.Compare(x.Value, y.Value))
	})
}

func sameIdentity(a, b *Candidate) bool {
	return a.Group == b.Group && compareIdentity(a, b, cmp.Compare[GroupID]) == 0
}

// figures returns c without its payload, which need not be comparable.
func (c *Candidate) figures() Candidate {
	figures := *c
	figures.Payload = nil
	return figures
}

func sameFigures(a, b *Candidate) bool { return reflect.DeepEqual(a.figures(), b.figures()) }

// hashSeed is random, so that no file can be made to fill one bucket. Nothing
// but speed depends on it.
var hashSeed = maphash.MakeSeed()

type hasher uint64

// add mixes a value in, by folding a 128-bit product as wyhash does.
func (h *hasher) add(value uint64) {
	high, low := bits.Mul64(uint64(*h)^value, 0x9e3779b97f4a7c15)
	*h = hasher(high ^ low)
}

func (h *hasher) addProperties(numbers []Number, tags []string) {
	for _, n := range numbers {
		h.add(maphash.String(hashSeed, n.Name))
		if n.Value != 0 { // -0 equals 0, in other bits
			h.add(math.Float64bits(n.Value))
		}
	}
	for _, tag := range tags {
		h.add(maphash.String(hashSeed, tag))
	}
}

// hashIdentity returns a hash that is not 0.
func (c *Candidate) hashIdentity() uint32 {
	h := hasher(maphash.String(hashSeed, c.Op))
	h.add(uint64(c.Group)<<16 | uint64(c.Placement.Timing)<<8 | uint64(c.Placement.Materialization))
	if c.Placement.Pipeline != "" {
		h.add(maphash.String(hashSeed, c.Placement.Pipeline))
	}
	h.add(uint64(c.Storage.Refresh))
	h.addProperties(c.Properties.Numbers, c.Properties.Tags)
	for i := range c.Inputs {
		in := &c.Inputs[i]
		h.add(uint64(in.Group))
		h.add(uint64(in.Keep))
		h.addProperties(in.Require.AtLeast, in.Require.Tags)
	}
	return max(uint32(h), 1)
}
