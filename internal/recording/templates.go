package recording

import (
	"regexp"
	"strings"
	"text/template/parse"

	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/internal/recording/term"
)

// templatePrelude declares the variables that Prometheus gives every template.
const templatePrelude = "{{$labels := 0}}{{$externalLabels := 0}}{{$externalURL := 0}}{{$value := 0}}"

// readTemplates takes the queries that an alert's labels and annotations run.
func (o *outsiders) readTemplates(r *rulefile.Rule) {
	if r.Alert == "" {
		return
	}
	for _, key := range []string{"labels", "annotations"} {
		fields, _ := r.Get(key).Fields() // with a repeated key, no server loads the file
		for _, f := range fields {
			if text := f.Value.Text(); strings.Contains(text, "{{") && strings.Contains(text, "query") {
				o.readTemplate(text, f.Value.Position().String())
			}
		}
	}
}

func (o *outsiders) readTemplate(text, source string) {
	tree, defined := parse.New("alert"), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(templatePrelude+text, "", "", defined); err != nil {
		o.addUnreadable(source)
		return
	}
	for _, t := range defined {
		eachPipeline(t.Root, func(pipeline *parse.PipeNode) { o.readPipeline(pipeline, source) })
	}
}

func eachPipeline(node parse.Node, visit func(*parse.PipeNode)) {
	var children []parse.Node
	branch := func(b parse.BranchNode) []parse.Node { return []parse.Node{b.Pipe, b.List, b.ElseList} }
	switch n := node.(type) {
	case *parse.ListNode:
		if n != nil {
			children = n.Nodes
		}
	case *parse.ActionNode:
		children = []parse.Node{n.Pipe}
	case *parse.TemplateNode:
		children = []parse.Node{n.Pipe}
	case *parse.ChainNode:
		children = []parse.Node{n.Node}
	case *parse.IfNode:
		children = branch(n.BranchNode)
	case *parse.RangeNode:
		children = branch(n.BranchNode)
	case *parse.WithNode:
		children = branch(n.BranchNode)
	case *parse.PipeNode:
		if n == nil {
			return
		}
		visit(n)
		for _, command := range n.Cmds {
			children = append(children, command.Args...)
		}
	}
	for _, child := range children {
		eachPipeline(child, visit)
	}
}

// readPipeline finds "query X" and "X | query".
func (o *outsiders) readPipeline(pipeline *parse.PipeNode, source string) {
	for i, command := range pipeline.Cmds {
		switch {
		case !calls(command.Args, "query"):
		case len(command.Args) > 1:
			o.readArgument(command.Args[1:], source)
		case i > 0:
			o.readArgument(pipeline.Cmds[i-1].Args, source)
		}
	}
}

func calls(words []parse.Node, function string) bool {
	name, ok := words[0].(*parse.IdentifierNode)
	return ok && name.Ident == function
}

// readArgument takes the command that gives query its text.
func (o *outsiders) readArgument(words []parse.Node, source string) {
	switch first := words[0].(type) {
	case *parse.StringNode:
		o.addQuery(first.Text, source)
		return
	case *parse.PipeNode:
		o.readArgument(first.Cmds[len(first.Cmds)-1].Args, source)
		return
	}
	if calls(words, "printf") && len(words) > 1 {
		if format, ok := words[1].(*parse.StringNode); ok {
			o.readFormat(format.Text, source)
			return
		}
	}
	o.addUnreadable(source)
}

var (
	quotedVerb = regexp.MustCompile(`%(\[\d+\])?q`)
	otherVerb  = regexp.MustCompile(`%[-+# 0-9.\[\]]*[a-zA-Z]`)
)

// readFormat takes a query in which printf fills in values.
func (o *outsiders) readFormat(format, source string) {
	fill := func(value string) string {
		return otherVerb.ReplaceAllLiteralString(quotedVerb.ReplaceAllLiteralString(format, `"`+value+`"`), value)
	}
	o.addVariable(fill("${value}"), source)
	if t, err := term.Parse(fill("value")); err == nil {
		o.terms = append(o.terms, t)
	} else {
		o.addUnreadable(source)
	}
}
