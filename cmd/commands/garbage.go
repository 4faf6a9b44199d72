package commands

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// limitGarbage keeps the heap from doubling between collections, as Go would let it. The heap is
// mostly columns and weights, which hold no pointers and so cost nothing to collect around.
func limitGarbage() {
	if os.Getenv("GOGC") == "" {
		afterEachCollection()
	}
}

// afterEachCollection allows garbage in proportion to the work of a collection, not to the heap.
func afterEachCollection() {
	const leastBytes, perScannedByte, leastPercent, mostPercent = 6 << 20, 4, 5, 100
	runtime.AddCleanup(new(*byte), func(struct{}) {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(heap)
		live, allowed := heap[0].Value.Uint64(), max(leastBytes, perScannedByte*heap[1].Value.Uint64())
		debug.SetGCPercent(int(min(max(100*allowed/(live+1), leastPercent), mostPercent)))
		afterEachCollection()
	}, struct{}{})
}
