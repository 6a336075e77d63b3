package promql

import (
	"context"
	"slices"

	"github.com/planselect/planselect/internal/prom/estimate"
	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// space is the search space while it is built, and what a sharing rule works
// on. Each part has one job, and uses only those above it.
type space struct {
	// draft is the memo so far.
	*draft
	// nodes holds the expressions: results and scans.
	nodes *nodes
	// states holds the summaries that results are read from.
	states *states
	// storage holds the samples that scans and chains read.
	storage *storage

	deployment Deployment
	// rules holds the sharing rules that are on.
	rules ruleSet
	// fewSizes is set if the sizes of sketches are rounded up, to keep them few.
	fewSizes bool
}

// Build turns a workload into a problem. A query whose expression does not
// parse or is past a limit is skipped, and it is an error if none is left. Any
// other fault in the workload is an error.
func Build(ctx context.Context, w Workload) (*Problem, error) {
	if err := w.validate(); err != nil {
		return nil, err
	}
	w = w.withDefaults()
	queries, skipped, err := readQueries(ctx, &w)
	if err != nil {
		return nil, err
	}
	estimator := estimate.New(w.Statistics(), rulesOf(queries))
	sp := newSpace(ctx, &w, estimator)
	sp.fewSizes = hasManySizes(queries)
	sp.addQueries(queries)
	sp.fill(w.Widths)
	if w.Deployment.MaxHeldBytes > 0 {
		sp.memo.LimitHeldBytes(w.Deployment.MaxHeldBytes)
	}
	m, err := sp.finish()
	if err != nil {
		return nil, err
	}
	problem := &Problem{Memo: m, Skipped: skipped, Assumptions: assumptions(&w, queries, estimator), Warnings: warnings(&w, queries, estimator)}
	for _, q := range queries {
		problem.Queries = append(problem.Queries, q.index)
	}
	if !w.Deployment.NoRaw {
		problem.Baseline = baseline(m, w.Deployment.Prometheus)
	}
	return problem, nil
}

func newSpace(ctx context.Context, w *Workload, estimator *estimate.Estimator) *space {
	d := &draft{ctx: ctx, prices: *w.Prices, times: opcost.Executor()}
	if w.Deployment.Prometheus {
		d.times = opcost.Prometheus()
	}
	return &space{
		draft: d, nodes: newNodes(d, estimator), states: &states{draft: d}, storage: newStorage(d, w, estimator),
		deployment: w.Deployment, rules: rulesExcept(w.Disabled),
	}
}

func (sp *space) addQueries(queries []query) {
	apart := !sp.deployment.GroupsShare && slices.ContainsFunc(queries, func(q query) bool { return q.Group != queries[0].Group })
	for i, q := range whileSound(sp.draft, slices.All(queries)) {
		var group string
		if apart {
			group = q.Group
		}
		root := sp.nodes.lower(q.expr, sp.nodes.frame(frameOf(q.schedule, group)))
		sp.nodes.use(root, reader{schedule: q.schedule, context: i})
		root.roots++
		sp.memo.AddQuery(memo.Query{
			Name: q.name(), Source: q.Source, Root: root.id, Schedule: q.schedule,
			Accuracy: spreadTarget(memo.QueryID(i), root, q.Accuracy), MaxLatency: q.MaxLatency,
		})
	}
}

// fill gives every group its candidates. It goes from the queries down to the
// samples, since each layer asks for groups of the layers below. In each, the
// rules first add the groups from which others can be derived.
func (sp *space) fill(widths Widths) {
	sp.rules.run(sp, func(r sharingRule) pass { return r.results })
	addResults(sp)

	sp.rules.run(sp, func(r sharingRule) pass { return r.states })
	addStates(sp)
	addWindows(sp, widths)

	narrowScans(sp)
	sp.rules.run(sp, func(r sharingRule) pass { return r.scans })
	addScans(sp)
}
