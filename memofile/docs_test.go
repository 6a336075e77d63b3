package memofile

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheManualsExamplesAreTrue(t *testing.T) {
	page, err := os.ReadFile("../docs/memos.md")
	require.NoError(t, err)
	_, rest, _ := strings.Cut(string(page), "```json\n")
	example, _, _ := strings.Cut(rest, "```")
	require.InDelta(t, 1.4, optimum(t, example), 1e-12)

	// Package memo's tests hold this file to what is printed.
	printed, err := os.ReadFile("../memo/testdata/windows.txt")
	require.NoError(t, err)
	for tree := range strings.SplitSeq(string(printed), "\n\n") {
		require.Contains(t, string(page), tree)
	}
}
