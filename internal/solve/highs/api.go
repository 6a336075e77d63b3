package highs

import (
	"fmt"
	"unsafe"
)

// Constants of highs_c_api.h.
const (
	statusError = -1

	senseMinimize = 1
	formatRowwise = 2

	solutionFeasible = 2

	modelOptimal               = 7
	modelInfeasible            = 8
	modelUnboundedOrInfeasible = 9
	modelUnbounded             = 10
	modelObjectiveBound        = 11
	modelTimeLimit             = 13
	modelIterationLimit        = 14
	modelSolutionLimit         = 16
	modelInterrupt             = 17

	callbackSimplexInterrupt     = 1
	callbackIpmInterrupt         = 2
	callbackMipImprovingSolution = 4
	callbackMipInterrupt         = 6
)

// instance points to a C++ Highs object.
type instance uintptr

// api holds the functions of highs_c_api.h. HighsInt has 32 or 64 bits, as the
// library was built: an argument travels in a register either way, a result is
// read from its low half, and an array goes through [api.ints].
type api struct {
	wideInts bool

	version        func() string
	create         func() instance
	destroy        func(instance)
	sizeofInt      func(instance) int32
	setOption      func(h instance, name, value string) int32
	passMip        func(h instance, columns, rows, nonzeros, format, sense int, offset float64, cost, lower, upper, rowLower, rowUpper []float64, start, index unsafe.Pointer, value []float64, integrality unsafe.Pointer) int32
	addRows        func(h instance, rows int, lower, upper []float64, nonzeros int, start, index unsafe.Pointer, value []float64) int32
	setSolution    func(h instance, columns, rows, columnDuals, rowDuals []float64) int32
	setCallback    func(h instance, callback, data uintptr) int32
	startCallback  func(h instance, kind int) int32
	callbackItem   func(out uintptr, name string) *float64
	run            func(instance) int32
	runTime        func(instance) float64
	modelStatus    func(instance) int32
	getSolution    func(h instance, columns, columnDuals, rows, rowDuals []float64) int32
	objectiveValue func(instance) float64
	intInfo        func(h instance, name string, value *int64) int32
	doubleInfo     func(h instance, name string, value *float64) int32
}

func (a *api) bind(library uintptr) error {
	for _, f := range []struct {
		name    string
		pointer any
	}{
		{"Highs_version", &a.version},
		{"Highs_create", &a.create},
		{"Highs_destroy", &a.destroy},
		{"Highs_getSizeofHighsInt", &a.sizeofInt},
		{"Highs_setStringOptionValue", &a.setOption},
		{"Highs_passMip", &a.passMip},
		{"Highs_addRows", &a.addRows},
		{"Highs_setSolution", &a.setSolution},
		{"Highs_setCallback", &a.setCallback},
		{"Highs_startCallback", &a.startCallback},
		{"Highs_getCallbackDataOutItem", &a.callbackItem},
		{"Highs_run", &a.run},
		{"Highs_getRunTime", &a.runTime},
		{"Highs_getModelStatus", &a.modelStatus},
		{"Highs_getSolution", &a.getSolution},
		{"Highs_getObjectiveValue", &a.objectiveValue},
		{"Highs_getIntInfoValue", &a.intInfo},
		{"Highs_getDoubleInfoValue", &a.doubleInfo},
	} {
		symbol, err := findSymbol(library, f.name)
		if err != nil {
			return fmt.Errorf("no function %s, so this is not HiGHS %s or later", f.name, OldestVersion)
		}
		bindFunction(f.pointer, symbol)
	}
	h := a.create()
	defer a.destroy(h)
	a.wideInts = a.sizeofInt(h) == 8
	return nil
}

// ints returns values as an array of HighsInt.
func (a *api) ints(values []int32) unsafe.Pointer {
	if !a.wideInts {
		return unsafe.Pointer(unsafe.SliceData(values))
	}
	wide := make([]int64, len(values))
	for i, v := range values {
		wide[i] = int64(v)
	}
	return unsafe.Pointer(unsafe.SliceData(wide))
}
