// Package highs solves linear and mixed-integer programs with the HiGHS shared
// library, which it loads at run time so that no build needs cgo.
//
// Loading a library makes a program link the C library dynamically. With the
// build tag nohighs the binding is left out, [Load] always fails, and a program
// builds statically.
package highs
