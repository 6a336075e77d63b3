// Package tree draws the branches of a tree that is printed a line at a time:
//
//	join
//	├─ filter
//	│  └─ scan orders
//	└─ scan users
package tree

// Prefix is what stands before a node's text.
type Prefix struct {
	// Branch goes before the node's first line, and Indent before any other.
	Branch, Indent string
}

// Walk visits root and then, depth first, the children that visit returns. To
// cut a tree short, or to print a shared node once, return none.
func Walk[Node any](root Node, visit func(Node, Prefix) (children []Node)) {
	walk(root, Prefix{}, visit)
}

func walk[Node any](node Node, at Prefix, visit func(Node, Prefix) []Node) {
	children := visit(node, at)
	for i, child := range children {
		if i < len(children)-1 {
			walk(child, Prefix{at.Indent + "├─ ", at.Indent + "│  "}, visit)
		} else {
			walk(child, Prefix{at.Indent + "└─ ", at.Indent + "   "}, visit)
		}
	}
}
