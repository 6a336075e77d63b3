// Package testenv gives tests the programs and data that a machine may lack.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing skips the test, or fails it under CI, where nothing may be missing.
func Missing(tb testing.TB, err error) {
	tb.Helper()
	if os.Getenv("CI") != "" {
		tb.Fatalf("required under CI: %v", err)
	}
	tb.Skipf("skipped: %v", err)
}

// Program returns the path of a program on PATH.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(tb, err)
	}
	return path
}

// Corpus returns a path in the public data set that PLANSELECT_CORPUS names.
// The data is no part of the project, so the test is skipped without it.
func Corpus(tb testing.TB, elem ...string) string {
	tb.Helper()
	root := os.Getenv("PLANSELECT_CORPUS")
	if root == "" {
		tb.Skip("skipped: PLANSELECT_CORPUS is not set")
	}
	return filepath.Join(append([]string{root}, elem...)...)
}
