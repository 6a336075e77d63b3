package memofile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/memo"
)

// Read returns the memo in r, which holds at most 256 MiB. An error starts with
// name and the line at fault.
func Read(name string, r io.Reader) (*memo.Memo, error) {
	text, err := document.Read(name, r)
	if err != nil {
		return nil, err
	}
	return Parse(name, text)
}

// Parse is [Read] for UTF-8 text with no byte-order mark that is in memory already.
func Parse(name string, text []byte) (*memo.Memo, error) {
	r, s := readFile(text, false), source{name, text}
	if r.fault != nil && errors.Is(r.fault.cause, errImpliesLate) {
		r = readFile(text, true)
	}
	if r.fault != nil {
		if r.version != Version {
			if err := s.otherVersion(); err != nil {
				return nil, err
			}
		}
		return nil, s.explain(r.fault)
	}
	if r.version != Version {
		return nil, s.position(0).Errorf("a memo file needs \"version\": %d", Version)
	}
	if g := r.emptyGroup(); g >= 0 {
		return nil, s.position(int64(r.groups[g].offset)).Errorf("the group %s is empty: it has no candidate", document.Quote(r.groups[g].key))
	}
	m, err := r.builder.Freeze()
	if err != nil {
		return nil, s.position(int64(r.sections[querySection].offset)).Errorf("%w", err)
	}
	return m, nil
}

// reader fills a builder entry by entry, and keeps no tree of the file.
type reader struct {
	cursor
	builder  memo.Builder
	version  float64
	sections [sections]section
	// candidatesLast holds the candidates back until the whole file has been seen.
	candidatesLast bool

	ids    map[string]memo.GroupID
	groups []groupPlace
	// lastGroup is that of the last candidate, which the next one often has too.
	lastGroup memo.GroupID
	// unknown says that the entry being read names a group that the file lacks.
	unknown error
	queries int
	// lastNamed is the highest query that a reader constraint names.
	lastNamed struct{ query, offset int }

	// words holds operators and tags, most of which repeat.
	words        map[string]string
	lastDuration parsedDuration
	adder        *adder
	inputsRead   int
}

// errImpliesLate has the file read again, with its candidates last. That is
// rare, and to look ahead would slow every file down.
var errImpliesLate = errors.New("it comes after the candidates")

func readFile(text []byte, candidatesLast bool) *reader {
	r := &reader{cursor: cursor{text: text}, candidatesLast: candidatesLast, ids: map[string]memo.GroupID{}, words: map[string]string{}}
	r.file()
	return r
}

type groupPlace struct {
	key    string
	offset int
	filled bool
}

// The sections of a file, in the order in which the builder needs them.
const (
	groupSection = iota
	impliesSection
	candidateSection
	querySection
	mergeSection
	sections
)

var sectionKeys = [sections]string{"groups", "implies", "candidates", "queries", "merges"}

type section struct {
	offset int // 0 if it is absent
	done   bool
}

// file reads each section where it stands if it can. Any other it skips, and
// returns to at the end.
func (r *reader) file() {
	object[file](&r.cursor, func(key []byte) bool {
		switch i := slices.Index(sectionKeys[:], string(key)); {
		case i >= 0:
			r.meetSection(i)
		case string(key) == "version":
			r.readVersion()
		case string(key) == "max_held_bytes":
			if !r.null() {
				r.builder.LimitHeldBytes(r.amount())
			}
		case string(key) == "$schema":
			r.bytes()
		default:
			return false
		}
		return true
	})
	if r.peek(); r.at < len(r.text) {
		r.want("one JSON value, with nothing after it")
	}
	for i := range r.sections {
		if s := r.sections[i]; r.fault == nil && s.offset > 0 && !s.done {
			r.at = s.offset
			r.readSection(i)
			r.more('}')
		}
	}
	if named := r.lastNamed; named.offset > 0 && named.query >= r.queries {
		r.failEntry(named.offset, fmt.Errorf("readers: unknown query %d; the file has %d, numbered from 0", named.query, r.queries))
	}
}

func (r *reader) readVersion() {
	start := r.start()
	r.version, _ = r.number()
	if r.version != Version {
		r.refuse(start, "1")
	}
}

// shortestEntry is a lower bound on the bytes of a group or a candidate, among
// millions that differ.
const shortestEntry = len(`{"op":"abc"},`)

func (r *reader) meetSection(i int) {
	r.peek()
	s := &r.sections[i]
	s.offset = r.at
	ready := i <= impliesSection || i < mergeSection && r.sections[groupSection].done
	if i == impliesSection && r.sections[candidateSection].done {
		// The candidates were added without them.
		r.fail(fault{offset: r.at, cause: errImpliesLate})
		return
	}
	if i == candidateSection && r.candidatesLast {
		ready = false
	}
	// Count a list that may be too long before spending memory on it.
	if ready && len(r.text)-r.at < shortestEntry*memo.MaxCandidates {
		r.readSection(i)
		return
	}
	if r.skip() > memo.MaxCandidates {
		r.fail(tooLong(s.offset, memo.MaxCandidates))
	}
}

func (r *reader) readSection(i int) {
	r.sections[i].done = true
	switch i {
	case groupSection:
		r.entryList(r.addGroup)
	case impliesSection:
		r.addImplications()
	case candidateSection:
		r.addCandidates()
	case querySection:
		r.entryList(r.addQuery)
	case mergeSection:
		r.entryList(r.addMerge)
	}
}

// entryList calls add at each entry of a section, and blames the entry for
// what add or the builder finds wrong.
func (r *reader) entryList(add func(offset int) error) {
	r.list(memo.MaxCandidates, func() {
		offset := r.start()
		err := add(offset)
		if err = cmp.Or(err, r.builder.Err()); err != nil {
			r.failEntry(offset, err)
		}
	})
}

func (r *reader) failEntry(offset int, cause error) { r.fail(fault{offset: offset, cause: cause}) }

func (r *reader) addGroup(offset int) error {
	g := r.group()
	if _, repeated := r.ids[g.Key]; repeated {
		return fmt.Errorf("another group has the key %s", document.Quote(g.Key))
	}
	r.ids[g.Key] = r.builder.Group(g)
	r.groups = append(r.groups, groupPlace{key: g.Key, offset: offset})
	return nil
}

func (r *reader) addImplications() {
	r.entries(func(tag []byte, _ int) { r.builder.Imply(string(tag), r.tags()...) })
}

func (r *reader) addCandidates() {
	r.adder = startAdder(&r.builder)
	r.list(memo.MaxCandidates, func() {
		offset := r.start()
		c := r.adder.next(offset)
		r.candidate(c)
		if err := cmp.Or(r.unknown, r.noteReaders(&c.Readers, offset)); err != nil {
			r.failEntry(offset, err)
		}
		if r.fault != nil {
			r.adder.withdraw()
			return
		}
		r.groups[c.Group].filled = true
	})
	// A refused candidate comes before any fault that parsing has found since.
	if refused := r.adder.finish(); refused != nil {
		r.fault = nil
		r.fail(*refused)
	}
}

// noteReaders finds now what the builder finds only at the end, with no line.
func (r *reader) noteReaders(c *memo.Readers, offset int) error {
	if c.AtLeast < 0 {
		return errors.New("readers: at_least is negative")
	}
	named := slices.Clip(c.Only)
	for _, pair := range c.NotBoth {
		if pair[0] == pair[1] {
			return fmt.Errorf("readers: not_both pairs query %d with itself", pair[0])
		}
		named = append(named, pair[:]...)
	}
	for _, q := range named {
		if q < 0 {
			return fmt.Errorf("readers: unknown query %d; queries are numbered from 0", q)
		}
		if r.lastNamed.offset == 0 || int(q) > r.lastNamed.query {
			r.lastNamed.query, r.lastNamed.offset = int(q), offset
		}
	}
	return nil
}

func (r *reader) addQuery(int) error {
	q := r.query()
	if r.unknown == nil {
		r.builder.AddQuery(q)
		r.queries++
	}
	return r.unknown
}

func (r *reader) addMerge(int) error {
	var groups []memo.GroupID
	r.list(maxList, func() { groups = append(groups, r.groupID(r.bytes())) })
	if r.unknown != nil {
		return r.unknown
	}
	for _, g := range groups {
		r.builder.Merge(groups[0], g)
	}
	return nil
}

// emptyGroup returns a group that has no candidate even after merging, or -1.
func (r *reader) emptyGroup() memo.GroupID {
	for g, place := range r.groups {
		if place.filled {
			r.groups[r.builder.Find(memo.GroupID(g))].filled = true
		}
	}
	for g := range memo.GroupID(len(r.groups)) {
		if !r.groups[r.builder.Find(g)].filled {
			return g
		}
	}
	return -1
}
