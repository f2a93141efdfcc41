package parity

import (
	"runtime"
	"testing"
	"time"
)

// cost is what one run of an operation takes.
type cost struct{ nanoseconds, bytes, allocations float64 }

// measureInTurns runs the operations in turns, so that all are subject to the same noise, and returns their mean costs.
func measureInTurns(b *testing.B, operations ...func()) []cost {
	b.Helper()
	const turn = 100 * time.Millisecond
	costs, runs := make([]cost, len(operations)), make([]float64, len(operations))
	for _, operation := range operations {
		operation()
	}
	for b.Loop() {
		for i, operation := range operations {
			var before, after runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&before)
			start := time.Now()
			// Batches grow, so that reading the clock does not count.
			for batch := 1; time.Since(start) < turn; batch += batch/2 + 1 {
				for range batch {
					operation()
				}
				runs[i] += float64(batch)
			}
			costs[i].nanoseconds += float64(time.Since(start))
			runtime.ReadMemStats(&after)
			costs[i].bytes += float64(after.TotalAlloc - before.TotalAlloc)
			costs[i].allocations += float64(after.Mallocs - before.Mallocs)
		}
	}
	for i, c := range costs {
		costs[i] = cost{c.nanoseconds / runs[i], c.bytes / runs[i], c.allocations / runs[i]}
	}
	return costs
}

// reportComparison reports the library's time as ns/op, beside that of the other tool.
func reportComparison(b *testing.B, library, peer float64) {
	b.Helper()
	b.ReportMetric(library, "ns/op")
	b.ReportMetric(peer, "peer-ns/op")
	b.ReportMetric(peer/library, "x-as-fast")
}
