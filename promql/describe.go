package promql

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/planselect/planselect/internal/prom/normal"
)

// String returns text such as "source m".
func (o Source) String() string { return "source " + o.Selector.String() }

// String returns text such as "buffer m".
func (o Buffer) String() string { return "buffer " + o.Selector.String() }

// String returns text such as "scan m[5m]".
func (o Scan) String() string {
	if o.FanOut != nil {
		return "scan " + o.subject() + " through " + o.FanOut.String()
	}
	return "scan " + o.subject()
}

func (o Scan) subject() string {
	text := o.Selector.String() + o.Window.String() + keeping(o.Labels)
	if o.Ends > 0 {
		return "the ends of " + text + " outside " + normal.Duration(o.Ends) + " windows"
	}
	return text
}

// String returns text such as "project keeping (job)".
func (o Project) String() string { return "project" + keeping(o.Labels) }

// String returns text such as "slice [5m]".
func (o Slice) String() string { return "slice " + o.Window.String() + where(o.Matchers) }

// String returns text such as `filter {job="api"}`.
func (o Filter) String() string { return "filter " + o.Matchers.String() + keeping(o.Labels) }

// String returns the expression with $1 for the first input, and so on.
func (o Evaluate) String() string {
	text := o.Expr
	for i := 0; strings.Contains(text, Placeholder(i)); i++ {
		text = strings.Replace(text, Placeholder(i), "$"+strconv.Itoa(i+1), 1)
	}
	return text
}

// String returns text such as "evaluate absent(m)".
func (o Verbatim) String() string { return "evaluate " + o.Expr }

// String returns text such as "subquery [1h:1m]".
func (o Subquery) String() string { return "subquery " + o.Window.normal().Stepped(o.Step) }

// String returns text such as "retain each step of 1m".
func (o Retain) String() string { return "retain each step of " + normal.Duration(o.Step) }

// String returns "recall", or text such as "recall [1h]".
func (o Recall) String() string { return strings.TrimSpace("recall " + o.Window.String()) }

// String returns text such as "build counter".
func (o Summarize) String() string { return "build " + string(o.Family) }

// String returns text such as "build hyperloglog of (user) by (job)".
func (o Collect) String() string { return "build " + o.subject() }

func (o Collect) subject() string {
	text := string(o.Family)
	if o.Count {
		text += " counts"
	}
	if len(o.Keys) > 0 {
		text += " of " + normal.LabelList(o.Keys)
	}
	return text + o.Grouping.clause()
}

// String returns text such as "tumble m into 1m counter windows".
func (o Tumble) String() string {
	return fmt.Sprintf("tumble %v into %s %s windows", o.Selector, normal.Duration(o.Width), o.Family)
}

// String returns text such as "merge 1m windows over [5m]".
func (o Merge) String() string {
	return fmt.Sprintf("merge %s windows over %v%s", normal.Duration(o.Width), o.Window, where(o.Matchers))
}

// String returns text such as "merge 2h windows and raw ends over [3d]".
func (o Stitch) String() string {
	ends := "raw"
	if o.Narrow > 0 {
		ends = normal.Duration(o.Narrow)
	}
	widths := normal.Duration(o.Wide)
	for _, width := range o.Between {
		widths += ", " + normal.Duration(width)
	}
	return fmt.Sprintf("merge %s windows and %s ends over %v%s", widths, ends, o.Window, where(o.Matchers))
}

// String returns text such as "finalize rate" or "estimate quantile 0.99".
func (o Finalize) String() string {
	verb := "finalize "
	if o.Family.isSketch() {
		verb = "estimate "
	}
	return verb + o.subject()
}

func (o Finalize) subject() string {
	if o.Function == "topk" || strings.HasPrefix(o.Function, "quantile") {
		return o.Function + " " + number(o.Parameter)
	}
	return o.Function
}

// String returns text such as "regroup sum by (job)".
func (o Regroup) String() string {
	return "regroup " + o.Aggregation + o.Grouping.clause() + where(o.Matchers)
}

// String returns text such as "limit to top 5".
func (o Limit) String() string {
	end := "top"
	if o.Bottom {
		end = "bottom"
	}
	return fmt.Sprintf("limit to %s %d%s", end, o.K, o.Grouping.clause())
}

func keeping(g Grouping) string {
	switch {
	case !g.Without:
		return " keeping " + normal.LabelList(g.Labels)
	case len(g.Labels) > 0:
		return " dropping " + normal.LabelList(g.Labels)
	}
	return ""
}

func where(matchers Selector) string {
	if len(matchers) == 0 {
		return ""
	}
	return " where " + matchers.String()
}

func number(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }
