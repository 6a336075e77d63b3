package fanout

import (
	"fmt"
	"strconv"
)

// Strategy is a way to spread blocks over a tree.
type Strategy uint8

const (
	// Greedy fills each node before it starts the next, and keeps the blocks'
	// order. What is left over can end under a MERGE of one child.
	Greedy Strategy = iota
	// Balanced gives siblings nearly the same number of blocks, and keeps the
	// blocks' order.
	Balanced
	// Weighted gives siblings nearly the same number of bytes. Its heaviest
	// leaf is never heavier than that of Balanced.
	Weighted
)

// String returns "greedy", "balanced" or "weighted".
func (s Strategy) String() string {
	switch s {
	case Greedy:
		return "greedy"
	case Balanced:
		return "balanced"
	case Weighted:
		return "weighted"
	default:
		return "unknown(" + strconv.Itoa(int(s)) + ")"
	}
}

// MarshalText returns the strategy's name.
func (s Strategy) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText accepts a strategy's name, and "classic", which is Grafana
// Pyroscope's name for greedy.
func (s *Strategy) UnmarshalText(name []byte) error {
	switch string(name) {
	case "greedy", "classic":
		*s = Greedy
	case "balanced":
		*s = Balanced
	case "weighted":
		*s = Weighted
	default:
		return fmt.Errorf("unknown strategy %q: use greedy, balanced or weighted", name)
	}
	return nil
}
