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
// roomyHeap, and by an eighth beyond it. That bound is set as a memory limit, which
// also makes Go give back the holes that dropped arrays leave.
const (
	roomyHeap  = 800 << 20
	mostGrowth = 300 // percent
	leastRoom  = 1.125
)

// paceCollector sets the limit after each collection, unless the user has set the pace.
func paceCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/unused:bytes"}}
	metrics.Read(heap)
	live, gaps := float64(heap[0].Value.Uint64()), float64(heap[1].Value.Uint64())
	debug.SetGCPercent(mostGrowth)
	// The limit also counts the gaps between small objects. If they used up the
	// room, one collection would follow the other.
	debug.SetMemoryLimit(int64(max(roomyHeap, leastRoom*live) + gaps))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
