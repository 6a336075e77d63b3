//go:build nohighs

package highs

// linked reports whether this build can load HiGHS. If not, nothing calls the
// functions below.
const linked = false

func openLibrary(string) (uintptr, error)         { return 0, errLeftOut }
func findSymbol(uintptr, string) (uintptr, error) { return 0, errLeftOut }
func bindFunction(any, uintptr)                   {}
func callback() uintptr                           { return 0 }
