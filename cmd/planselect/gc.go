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
// roomyHeap, and by a seventh beyond it.
const (
	roomyHeap               = 700 << 20
	mostGrowth, leastGrowth = 300, 15 // percent
)

// paceCollector sets the growth after each collection, unless the user has set it.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	growth := 100*roomyHeap/max(int64(live[0].Value.Uint64()), 1) - 100
	debug.SetGCPercent(int(min(max(growth, leastGrowth), mostGrowth)))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
