//go:build !nohighs

package highs

import (
	"sync"

	"github.com/ebitengine/purego"
)

// linked reports whether this build can load HiGHS.
const linked = true

// bindFunction makes the Go function that pointer points to call a C symbol.
func bindFunction(pointer any, symbol uintptr) { purego.RegisterFunc(pointer, symbol) }

// callback is the one HighsCCallbackType of the process: purego never frees one.
// The first field of HighsCallbackDataIn is user_interrupt.
var callback = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(kind int32, _, out uintptr, interrupt *int32, data uintptr) uintptr {
		if w, ok := watches.Load(instance(data)); ok {
			w.(*watch).notice(kind, out, interrupt)
		}
		return 0
	})
})
