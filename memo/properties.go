package memo

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Properties is the configuration that a candidate delivers.
type Properties struct {
	// Numbers are sizes where more serves less, such as a sketch's k.
	Numbers []Number
	// Tags are facts about the output, such as "sorted by a".
	Tags []string
}

// Requirement is what a reader needs of a producer's [Properties]. The zero
// value accepts every producer.
type Requirement struct {
	// AtLeast lists numbers that the producer must state, and meet or exceed.
	AtLeast []Number
	// Tags must all be present.
	Tags []string
}

// Number is a named quantity.
type Number struct {
	Name  string
	Value float64
}

// Satisfies reports whether p ⪰ need.
func (p Properties) Satisfies(need Requirement) bool {
	for _, least := range need.AtLeast {
		if v, ok := p.Number(least.Name); !ok || v < least.Value {
			return false
		}
	}
	for _, tag := range need.Tags {
		if !slices.Contains(p.Tags, tag) {
			return false
		}
	}
	return true
}

// Number returns the number of that name, if p states one.
func (p Properties) Number(name string) (float64, bool) {
	for _, n := range p.Numbers {
		if n.Name == name {
			return n.Value, true
		}
	}
	return 0, false
}

// String lists the numbers and then the tags, as in "k=412, sorted".
func (p Properties) String() string { return describe(p.Numbers, "=", p.Tags) }

// String lists the numbers and then the tags, as in "k>=412, sorted".
func (r Requirement) String() string { return describe(r.AtLeast, ">=", r.Tags) }

func describe(numbers []Number, relation string, tags []string) string {
	words := make([]string, 0, len(numbers)+len(tags))
	for _, n := range numbers {
		words = append(words, n.Name+relation+strconv.FormatFloat(n.Value, 'g', -1, 64))
	}
	return strings.Join(append(words, tags...), ", ")
}

func (p Properties) canonical() Properties {
	return Properties{Numbers: sortedNumbers(p.Numbers), Tags: sortedSet(p.Tags)}
}

func (r Requirement) canonical() Requirement {
	return Requirement{AtLeast: sortedNumbers(r.AtLeast), Tags: sortedSet(r.Tags)}
}

func sortedNumbers(numbers []Number) []Number {
	if len(numbers) == 0 {
		return nil
	}
	sorted := clone(numbers)
	slices.SortFunc(sorted, func(a, b Number) int { return cmp.Compare(a.Name, b.Name) })
	return sorted
}

func sortedSet[T cmp.Ordered](items []T) []T {
	if len(items) == 0 {
		return nil
	}
	sorted := clone(items)
	slices.Sort(sorted)
	return slices.Compact(sorted)
}

// clone returns nil for an empty slice, so that equal values compare equal.
func clone[T any](items []T) []T { return append([]T(nil), items...) }
