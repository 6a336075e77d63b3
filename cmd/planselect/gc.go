package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// A plan allocates large arrays and drops them, stage by stage. By default Go
// collects when the heap has doubled, which is needlessly often while it is small
// and doubles the peak once it is large. So the heap may grow fourfold up to
// roomyHeap, and by a fifth beyond it. That bound is set as a memory limit, which
// also makes Go give back the holes that dropped arrays leave.
const (
	roomyHeap  = 850 << 20
	mostGrowth = 300 // percent
	leastRoom  = 1.2
)

// paceCollector sets the limit after each collection, unless the user has set the pace.
func paceCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(mostGrowth)
	debug.SetMemoryLimit(max(roomyHeap, int64(leastRoom*float64(live[0].Value.Uint64()))))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
