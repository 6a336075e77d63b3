package executor

import (
	prom "github.com/prometheus/prometheus/promql"

	"github.com/planselect/planselect/promql"
)

func fanOut[Rows ~[]Row, Row any](_ *promql.FanOut, series []prom.Series, read func([]prom.Series) Rows) (Rows, error) {
	return read(series), nil
}
