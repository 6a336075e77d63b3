package memo_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/memofile"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestMemosAndTheirPlansPrintAsInTheGoldenFiles(t *testing.T) {
	for _, path := range []string{"../examples/windows.json", "../memofile/testdata/v1.json", "../memofile/testdata/v1-views.json"} {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		m, err := memofile.Parse(path, text)
		require.NoError(t, err)
		plan, _ := solve(t, m)
		got := m.String() + "\n" + m.FormatPlan(plan)

		golden := filepath.Join("testdata", strings.TrimSuffix(filepath.Base(path), ".json")+".txt")
		if *update {
			require.NoError(t, os.WriteFile(golden, []byte(got), 0o644))
		}
		want, err := os.ReadFile(golden)
		require.NoError(t, err)
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s differs; go test ./memo -update rewrites it (-want +got):\n%s", golden, diff)
		}
	}
}

func TestANameCannotBreakALineOrSteerATerminal(t *testing.T) {
	b := start()
	b.Add(memo.Candidate{Op: "two\nlines \x1b[31m caf\xe9"})
	require.Contains(t, freeze(t, b).String(), `(two\nlines \x1b[31m caf\xe9) cost=0`)
}

func TestAMalformedPlanPrints(t *testing.T) {
	plan := memo.Plan{Roots: []memo.RunID{0, 5}, Runs: []memo.Run{{Inputs: []memo.RunID{0, 1, -3}}, {Candidate: 99}}}
	require.Equal(t, `plan: 2 runs
└─ query q
   └─ #1 filter: result cost=0
      ├─ #1 filter (above)
      ├─ (no run)
      └─ (no run)
`, freeze(t, start()).FormatPlan(plan))
}

func TestAPlanOfAnotherMemoIsNotPrintedByPosition(t *testing.T) {
	m := freeze(t, start())
	plan, _ := solve(t, m)
	plan = m.Label(plan)

	var b memo.Builder
	table, result := b.Group(memo.Group{Key: "table"}), b.Group(memo.Group{Key: "result"})
	b.Add(memo.Candidate{Group: table, Op: "scan"})
	b.Add(memo.Candidate{Group: result, Op: "filter", Inputs: reads(table)})
	b.AddQuery(memo.Query{Name: "q", Root: result})
	reordered := freeze(t, &b)
	require.Equal(t, "plan: of another memo, and not carried over\n", reordered.FormatPlan(plan))
	carried, err := reordered.Carry(plan)
	require.NoError(t, err)
	require.Equal(t, m.FormatPlan(plan), reordered.FormatPlan(carried))

	require.Empty(t, m.Label(memo.Plan{Runs: []memo.Run{{Candidate: 44}}}).Runs[0].Key)
}
