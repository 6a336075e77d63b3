//go:build unix

// Command costs measures the reference executor and Prometheus for docs/costs.md.
//
//	go run ./internal/tools/figures/costs table        rewrites the executor's times
//	go run ./internal/tools/figures/costs prometheus   rewrites those of the prometheus on the PATH
//	go run ./internal/tools/figures/costs plans        compares predicted and measured CPU time
//
// The planner is compiled with the times, so these cannot be one step.
package main

import (
	"context"
	"log"
	"os"
	"runtime"
	"syscall"
	"time"
)

const page = "docs/costs.md"

func main() {
	log.SetFlags(0)
	// With more, the collector would spend idle cores' time, and that would count.
	runtime.GOMAXPROCS(1)
	switch ctx := context.Background(); {
	case len(os.Args) == 2 && os.Args[1] == "table":
		check(executorTable.write(measureOperators(ctx)))
	case len(os.Args) == 2 && os.Args[1] == "prometheus":
		check(prometheusTable.write(measurePrometheus(ctx)))
	case len(os.Args) == 2 && os.Args[1] == "plans":
		check(writePlans(measurePlans(ctx)))
	default:
		log.Fatal("usage: costs table|prometheus|plans")
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// cpuTime returns the process's user and system time, which waiting for a core
// does not add to.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
