package diagram_test

import (
	"context"
	"io"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/diagram"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

// planSums plans a sum of each column, over one scan.
func planSums(columns ...string) (*memo.Memo, selection.Result) {
	var b memo.Builder
	orders := b.Group(memo.Group{Key: "orders"})
	b.Add(memo.Candidate{Group: orders, Op: "scan", Cost: 10, Placement: memo.Placement{Materialization: memo.Shared}})
	for _, column := range columns {
		total := b.Group(memo.Group{Key: column})
		b.Add(memo.Candidate{Group: total, Op: "sum " + column, Cost: 1, Inputs: []memo.Input{{Group: orders}}})
		b.AddQuery(memo.Query{Name: "total " + column, Root: total})
	}
	m, err := b.Freeze()
	if err != nil {
		log.Fatal(err)
	}
	result, err := selection.Select(context.Background(), m, selection.Options{})
	if err != nil {
		log.Fatal(err)
	}
	return m, result
}

func ExampleMermaid() {
	m, result := planSums("price", "tax")
	if err := diagram.Mermaid(os.Stdout, m, result); err != nil {
		log.Fatal(err)
	}
	// Output:
	// flowchart BT
	//   %% Cost 12 a second
	//   r0["scan<br>orders<br>cost 10, shared, 2 queries"]:::shared
	//   r1["sum price<br>cost 1"]:::own
	//   r0 --> r1
	//   r2["sum tax<br>cost 1"]:::own
	//   r0 --> r2
	//   q0(["total price"]):::query
	//   r1 --> q0
	//   q1(["total tax"]):::query
	//   r2 --> q1
	//   classDef query fill:#1b2029,stroke:#1b2029,color:#ffffff
	//   classDef own fill:#ffffff,stroke:#9aa3b2,color:#1b2029
	//   classDef shared fill:#e8f0fe,stroke:#2563c9,color:#1b2029
	//   classDef kept fill:#e3f6ee,stroke:#14805e,color:#1b2029
}

func TestOnlyAPlanOfTheMemoIsDrawn(t *testing.T) {
	m, result := planSums("price", "tax")
	var out strings.Builder
	require.NoError(t, diagram.DOT(&out, m, result))
	assert.Contains(t, out.String(), "r0 -> r2;")

	other, _ := planSums("price")
	assert.Error(t, diagram.DOT(io.Discard, other, result))
	assert.Error(t, diagram.DOT(io.Discard, nil, result))
	assert.Error(t, diagram.DOT(io.Discard, m, selection.Result{}))
	assert.Error(t, diagram.DOT(io.Discard, m, selection.Result{Plan: result.Plan}))
}
