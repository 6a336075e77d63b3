// Package highsenv gives tests HiGHS, or skips them as package testenv does.
package highsenv

import (
	"path/filepath"
	"testing"

	"github.com/planselect/planselect/internal/solve/highs"
	"github.com/planselect/planselect/internal/testutil/testenv"
)

// Library returns the HiGHS library.
func Library(tb testing.TB) *highs.Library {
	tb.Helper()
	library, err := highs.Load()
	if err != nil {
		testenv.Missing(tb, err)
	}
	return library
}

// Program returns the path of the highs program installed with the library.
func Program(tb testing.TB) string {
	tb.Helper()
	return testenv.Program(tb, filepath.Join(filepath.Dir(Library(tb).Path), "..", "bin", "highs"))
}
