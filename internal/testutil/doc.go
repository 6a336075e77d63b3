// Package testutil holds what the tests of several packages need, and that no
// part of the product imports:
//
//   - graphtest runs tests that are files: a tiny memo, and what a step of the
//     solver makes of it.
//   - memotest makes seeded random memos, and finds the optimum of a small one by
//     trying every plan.
//   - testenv finds the programs and data that a test needs. It skips a test that
//     lacks a program, except under CI, where it fails.
//
// Its packages may import the public packages and every folder under internal
// but tools.
package testutil
