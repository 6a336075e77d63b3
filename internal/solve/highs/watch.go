package highs

import (
	"math"
	"slices"
	"sync"
	"unsafe"
)

// watch follows one run of HiGHS through its callbacks.
type watch struct {
	api     *api
	columns int
	options Options

	mu   sync.Mutex
	left bool // the caller has stopped waiting
	best Solution
}

// watches maps a running instance to its *watch, as C may hold no Go pointer.
var watches sync.Map

func (w *watch) notice(kind int32, out uintptr, interrupt *int32) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.left:
		// HiGHS accepts an interrupt from the interrupt callbacks only.
		if kind != callbackMipImprovingSolution {
			*interrupt = 1
		}
	case kind == callbackMipImprovingSolution:
		w.best.Values = slices.Clone(unsafe.Slice(w.api.callbackItem(out, "mip_solution"), w.columns))
		w.best.Objective = *w.api.callbackItem(out, "objective_function_value")
		if w.options.OnIncumbent != nil {
			w.options.OnIncumbent(slices.Clone(w.best.Values))
		}
	case kind == callbackMipInterrupt:
		bound := min(*w.api.callbackItem(out, "mip_dual_bound"), w.options.cutoff())
		if bound > w.best.Bound && !math.IsInf(bound, 1) {
			w.best.Bound = bound
			if w.options.OnBound != nil {
				w.options.OnBound(bound)
			}
		}
	}
}

// leave ends the callbacks, asks HiGHS to stop and returns the best so far.
func (w *watch) leave() Solution {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.left = true
	return w.best
}
