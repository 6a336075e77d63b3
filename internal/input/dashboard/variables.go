package dashboard

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/planselect/planselect/internal/input/document"
)

const allChoice = "$__all"

type variables map[string]*variable

// variable is a variable as a view starts with it.
type variable struct {
	kind string
	// chosen holds the values, for All too. It is empty if only the server knows them.
	chosen []option
	// all reports that the choice is All, which allValue stands for if it is set.
	all      bool
	allValue string
	// blank reports that a variable that the server fills was saved as empty.
	blank bool
	// multi reports that Grafana escapes the values for a regular expression.
	multi bool

	// plugin is set for a variable that chooses a data source.
	plugin string
	// An interval on "auto" divides the range by autoCount, down to autoMin.
	autoCount int
	autoMin   time.Duration
	// Ad hoc filters, and the labels chosen to group by, apply to every query of source.
	source  source
	filters []filter
}

type option struct {
	Text  string `json:"text"`
	Value string `json:"value"`
}

// readVariables reads the variables of a dashboard or a section, in either schema.
func (r *reader) readVariables(v document.Value) variables {
	vars := variables{}
	for _, input := range v.Get("__inputs").Items() {
		if input.Get("type").Text() == "constant" {
			vars[input.Get("name").Text()] = &variable{kind: "constant", chosen: only(input.Get("value").Text())}
		}
	}
	for _, item := range v.Get("templating", "list").Items() {
		r.addVariable(vars, item, item.Get("type").Text(), r.sources.find(item.Get("datasource")))
	}
	for _, item := range v.Get("variables").Items() {
		kind := strings.ToLower(strings.TrimSuffix(item.Get("kind").Text(), "Variable"))
		r.addVariable(vars, item.Get("spec"), kind, source{name: label(item.Get("datasource"), "name"), plugin: label(item, "group")})
	}
	return vars
}

func (r *reader) addVariable(vars variables, v document.Value, kind string, from source) {
	includesAll, query := v.Get("includeAll").IsTrue(), v.Get("query").Text()
	saved := &variable{kind: kind, source: from, chosen: current(v), multi: includesAll || v.Get("multi").IsTrue()}
	switch kind {
	case "constant":
		if v.Has("query") {
			saved.chosen = only(query)
		}
	case "textbox", "text":
		if isEmpty(saved.chosen) {
			saved.chosen = only(query)
		}
	case "custom", "interval":
		saved.choose(v, writtenOptions(v), includesAll)
		saved.readAuto(v)
	case "adhoc":
		saved.filters = readFilters(v)
		saved.chosen = only(joinFilters(saved.filters))
	case "groupby", "switch":
	case "datasource":
		saved.plugin = label(v, "pluginId", "query")
		saved.choose(v, savedOptions(v), includesAll)
	default:
		saved.choose(v, savedOptions(v), includesAll)
		saved.readAuto(v)
		if expr := variableQuery(v); expr != "" && !from.isForeign() {
			r.VariableQueries = append(r.VariableQueries, expr)
		}
	}
	// An export turns a constant into a reference to an import input, which may have its name.
	name := v.Get("name").Text()
	if input := vars[name]; input == nil || query != "${"+name+"}" {
		vars[name] = saved
	}
}

func only(value string) []option { return []option{{value, value}} }

func isEmpty(chosen []option) bool {
	return len(chosen) == 0 || len(chosen) == 1 && chosen[0].Value == ""
}

// current returns the saved choice, which is one value or a list of them.
func current(v document.Value) []option {
	saved := v.Get("current")
	if saved.IsScalar() {
		return only(saved.Text()) // a switch
	}
	values, texts := scalars(saved.Get("value")), scalars(saved.Get("text"))
	if len(texts) != len(values) {
		texts = values
	}
	chosen := make([]option, len(values))
	for i := range values {
		chosen[i] = option{texts[i], values[i]}
	}
	return chosen
}

func scalars(v document.Value) []string {
	var texts []string
	for _, item := range append(v.Items(), v) {
		if item.IsScalar() {
			texts = append(texts, item.Text())
		}
	}
	return texts
}

// choose settles the choice as Grafana does once it has the options: a choice of
// nothing that is on offer becomes All, or else the first option.
func (saved *variable) choose(v document.Value, options []option, includesAll bool) {
	offersEmpty := v.Get("current", "isNone").IsTrue() || slices.ContainsFunc(options, func(o option) bool { return o.Value == "" })
	unchosen := len(saved.chosen) == 0 || isEmpty(saved.chosen) && !offersEmpty
	switch {
	case unchosen && includesAll, slices.ContainsFunc(saved.chosen, func(o option) bool { return o.Value == allChoice }):
		saved.chosen, saved.all, saved.allValue = options, true, v.Get("allValue").Text()
	case unchosen:
		saved.blank = len(saved.chosen) > 0
		saved.chosen = options[:min(len(options), 1)]
	}
}

func (saved *variable) readAuto(v document.Value) {
	if len(saved.chosen) != 1 || !strings.HasPrefix(saved.chosen[0].Value, "$__auto") {
		return
	}
	least, _ := parseInterval(v.Get("auto_min").Text())
	saved.autoCount, saved.autoMin = cmp.Or(count(v.Get("auto_count")), 30), cmp.Or(least, 10*time.Second)
}

func savedOptions(v document.Value) []option {
	var options []option
	for _, item := range v.Get("options").Items() {
		if value := item.Get("value"); value.IsScalar() && value.Text() != allChoice {
			options = append(options, option{cmp.Or(item.Get("text"), value).Text(), value.Text()})
		}
	}
	return options
}

var (
	listItem     = regexp.MustCompile(`(?:\\,|[^,])+`)
	labelledItem = regexp.MustCompile(`^(.+)\s:(?:\s(.*))?$`)
)

// writtenOptions reads a list such as "All pods : .*, a\,b", or one in JSON.
func writtenOptions(v document.Value) []option {
	var options []option
	query := v.Get("query").Text()
	if v.Get("valuesFormat").Text() == "json" {
		if json.Unmarshal([]byte(query), &options) != nil {
			return savedOptions(v)
		}
		return options
	}
	for _, item := range listItem.FindAllString(query, MaxRequests) {
		item = strings.TrimSpace(strings.ReplaceAll(item, `\,`, ","))
		o := option{item, item}
		if parts := labelledItem.FindStringSubmatch(item); parts != nil {
			o = option{strings.TrimSpace(parts[1]), strings.TrimSpace(parts[2])}
		}
		options = append(options, o)
	}
	if len(options) == 0 {
		return savedOptions(v)
	}
	return options
}

// variableQueries maps each form of a variable's query to the PromQL that it reads.
var variableQueries = []struct {
	form *regexp.Regexp
	expr string
}{
	{regexp.MustCompile(`(?s)^label_values\((.+),[^,]+\)$`), "$1"},
	{regexp.MustCompile(`(?s)^query_result\((.+)\)$`), "$1"},
	{regexp.MustCompile("(?s)^(?:metrics|label_names)\\(([^`]+)\\)$"), "{__name__=~`.*(?:$1).*`}"},
	{regexp.MustCompile(`^label_values\(\s*__name__\s*\)$`), `{__name__=~".+"}`},
	{regexp.MustCompile(`(?s)^label_(?:values|names)\(.*\)$`), ""},
}

// variableQuery returns the PromQL behind a variable's list, or "".
func variableQuery(v document.Value) string {
	query := v.Get("query")
	spec := query.Get("spec")
	text := strings.TrimSpace(cmp.Or(query.Get("query"), spec.Get("query"), spec.Get("__legacyStringValue"), query).Text())
	for _, q := range variableQueries {
		if q.form.MatchString(text) {
			return q.form.ReplaceAllString(text, q.expr)
		}
	}
	return text
}
