package promql

import "github.com/planselect/planselect/internal/prom/opcost"

// project gets a scan from one of the same series with more labels.
func project(sp *space, scan, wider *node) (step, bool) {
	if len(scan.selector()) != len(wider.selector()) {
		return step{}, false
	}
	operations := sp.narrowing(opcost.ProjectRow, scan.shape.Series, wider.shape.Series)
	return step{rule: WidenedScan, operator: Project{Labels: Grouping(scan.labels)}, operations: operations}, true
}
