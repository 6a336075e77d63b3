package memo

import (
	"encoding/binary"
	"math"
)

// canonical returns a deep copy of c with its sets in order.
func (c Candidate) canonical() Candidate {
	c.Properties = c.Properties.canonical()
	c.Guarantees = clone(c.Guarantees)
	c.Readers.Only = sortedSet(c.Readers.Only)
	c.Readers.NotBoth = clone(c.Readers.NotBoth)
	c.Inputs = clone(c.Inputs)
	for i := range c.Inputs {
		in := &c.Inputs[i]
		in.Require = in.Require.canonical()
		in.Passes = sortedSet(in.Passes)
		in.Overrides = clone(in.Overrides)
		for j := range in.Overrides {
			in.Overrides[j].When = in.Overrides[j].When.canonical()
		}
	}
	return c
}

// appendIdentity encodes (group, e, p). Lengths precede lists and strings, so
// that different candidates never share a key.
func (c *Candidate) appendIdentity(key []byte) []byte {
	key = binary.AppendVarint(key, int64(c.Group))
	key = appendString(key, c.Op)
	key = appendConfiguration(key, c.Properties.Numbers, c.Properties.Tags)
	key = append(key, byte(c.Placement.Timing), byte(c.Placement.Materialization))
	key = appendString(key, c.Placement.Pipeline)
	for i := range c.Inputs {
		in := &c.Inputs[i]
		key = binary.AppendVarint(key, int64(in.Group))
		key = binary.AppendVarint(key, int64(in.Keep))
		key = appendConfiguration(key, in.Require.AtLeast, in.Require.Tags)
	}
	return key
}

func appendConfiguration(key []byte, numbers []Number, tags []string) []byte {
	key = binary.AppendVarint(key, int64(len(numbers)))
	for _, n := range numbers {
		key = binary.BigEndian.AppendUint64(appendString(key, n.Name), math.Float64bits(n.Value))
	}
	key = binary.AppendVarint(key, int64(len(tags)))
	for _, tag := range tags {
		key = appendString(key, tag)
	}
	return key
}

func appendString(key []byte, s string) []byte {
	return append(binary.AppendVarint(key, int64(len(s))), s...)
}
