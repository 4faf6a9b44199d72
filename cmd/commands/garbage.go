package commands

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// limitGarbage keeps the heap from doubling between collections, as Go would let it. The heap is
// mostly columns and weights, which hold no pointers and so cost nothing to collect around.
func limitGarbage() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(firstPercent)
		afterEachCollection()
	}
}

// A heap below smallHeap is not worth collecting: a short command would spend a tenth of its time on that.
// The runtime's own least heap is 4 MB for each 100 percent.
const smallHeap, firstPercent = 40 << 20, 1000

// isServing allows more garbage: a server makes hundreds of MB a second beside a small heap, and each collection delays some calls.
var isServing atomic.Bool

// afterEachCollection allows garbage in proportion to the work of a collection, not to the heap.
func afterEachCollection() {
	const perScannedByte, leastPercent = 4, 5
	runtime.AddCleanup(new(*byte), func(struct{}) {
		leastBytes, mostPercent := uint64(16<<20), uint64(100)
		if isServing.Load() {
			leastBytes, mostPercent = 48<<20, 1200
		}
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(heap)
		live, allowed := heap[0].Value.Uint64(), max(leastBytes, perScannedByte*heap[1].Value.Uint64())
		percent := min(max(100*allowed/(live+1), leastPercent), mostPercent)
		debug.SetGCPercent(int(max(percent, min(100*(smallHeap-min(live, smallHeap))/(live+1), firstPercent))))
		afterEachCollection()
	}, struct{}{})
}
