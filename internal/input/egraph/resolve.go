package egraph

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planselect/planselect/memo"
)

const noGroup memo.GroupID = -1

// namespace gives the group that each symbol stands for, or noGroup.
type namespace []memo.GroupID

// firstUnknown returns the position of the first id that stands for no group, or -1.
func (n namespace) firstUnknown(ids []mention) int {
	return slices.IndexFunc(ids, func(id mention) bool { return n[id.symbol] == noGroup })
}

// addGroups adds a group for each class. It returns the groups by the ids of
// classes, and by the ids of their nodes.
func (f *file) addGroups(b *memo.Builder) (classes, nodes namespace, err error) {
	classes = slices.Repeat(namespace{noGroup}, len(f.texts))
	nodes = slices.Clone(classes)
	for i := range f.nodes {
		n := &f.nodes[i]
		if classes[n.class] == noGroup {
			name := f.texts[n.class]
			classes[n.class] = b.Group(memo.Group{Key: "class " + name, Kind: "class", Name: name})
		}
		if nodes[n.id.symbol] != noGroup {
			return nil, nil, f.errorAt(n.id.offset, "node %q is defined twice", f.texts[n.id.symbol])
		}
		nodes[n.id.symbol] = classes[n.class]
	}
	if err := b.Err(); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", f.name, err)
	}
	return classes, nodes, nil
}

// childNamespace decides for the whole file whether children name nodes, as the
// format has it, or classes, as some programs write it. Deciding child by child
// would take a missing node for a class that happens to have its id.
func (f *file) childNamespace(classes, nodes namespace) (namespace, error) {
	notNode, notClass := nodes.firstUnknown(f.children), classes.firstUnknown(f.children)
	switch {
	case notNode < 0 && notClass < 0 && f.numericChild:
		differs := func(child mention) bool { return nodes[child.symbol] != classes[child.symbol] }
		if i := slices.IndexFunc(f.children, differs); i >= 0 {
			return nil, f.childError(i, "may be a class or a node of another class; write it as a string if it is a node, or give the nodes other ids")
		}
		return nodes, nil
	case notNode < 0:
		return nodes, nil
	case notClass < 0:
		return classes, nil
	case notClass > notNode:
		return nil, f.childError(notClass, "is not the id of a class, as the children before it are")
	default:
		return nil, f.childError(notNode, "is not the id of a node")
	}
}

func (f *file) childError(i int, cause string) error {
	reader := f.nodes[slices.IndexFunc(f.nodes, func(n node) bool { return i < n.endChild })]
	child := f.children[i]
	return f.errorAt(child.offset, "node %q has the child %q, which %s", f.texts[reader.id.symbol], f.texts[child.symbol], cause)
}

// rootGroups resolves the roots that the user named, or else those of the file.
func (f *file) rootGroups(classes namespace, named []string) ([]memo.GroupID, error) {
	var roots []memo.GroupID
	for _, name := range named {
		group := f.namedClass(classes, name)
		if group == noGroup {
			return nil, fmt.Errorf("%s: --root %q is neither the id of a class nor a let name%s", f.name, name, f.letHint())
		}
		roots = append(roots, group)
	}
	if len(roots) > 0 {
		return roots, nil
	}
	if len(f.roots) == 0 {
		return nil, fmt.Errorf("%s: root_eclasses names no class, so name each class to compute with --root, by its id or a let name%s", f.name, f.letHint())
	}
	for _, root := range f.roots {
		if classes[root.symbol] == noGroup {
			return nil, f.errorAt(root.offset, "the root %q is not the id of a class", f.texts[root.symbol])
		}
		roots = append(roots, classes[root.symbol])
	}
	return roots, nil
}

func (f *file) namedClass(classes namespace, name string) memo.GroupID {
	if s, ok := f.symbols[name]; ok && classes[s] != noGroup {
		return classes[s]
	}
	// A shell eats the $ with which egglog's let names often start.
	for _, let := range []string{name, "$" + name} {
		if s, ok := f.lets[let]; ok {
			return classes[s]
		}
	}
	return noGroup
}

// letHint lists the first few let names, for the end of a message.
func (f *file) letHint() string {
	const most = 5
	names := slices.Sorted(maps.Keys(f.lets))
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf(" (such as %s)", strings.Join(names[:min(len(names), most)], ", "))
}
