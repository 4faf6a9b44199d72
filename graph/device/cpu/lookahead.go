package cpu

import (
	"math"
	"unsafe"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// lookahead is memory that the work after a product will need. A product leaves the way to memory idle, so
// its tiles fetch these lines into the cache as they go. It is only a hint: no result depends on it.
type lookahead struct {
	panel     uintptr // the part of B for the next pass
	panelPace uintptr // bytes for every fourth step of k
	spans     []span  // ends with one that stands still
	next      int
}

// span is lines that lie pace bytes apart. A tile fetches one for every fourth step of k, and goes on to the next span only when it ends.
type span struct {
	start, pace uintptr
	more        int // lines after the first
}

func addressOf(data []float32) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(data))) }

func (l *lookahead) reset() {
	l.spans, l.next = append(l.spans[:0], span{uintptr(unsafe.Pointer(l)), 0, math.MaxInt}), 0
}

func (l *lookahead) push(s span) {
	last := len(l.spans) - 1
	l.spans = append(l.spans, l.spans[last])
	l.spans[last] = s
}

const lineFloats = cacheLine / 4

func (l *lookahead) add(data []float32) {
	if len(data) > 0 {
		l.push(span{addressOf(data), cacheLine, (len(data) - 1) / lineFloats})
	}
}

// addRows adds the rows that lie offset after those of an index.
func (l *lookahead) addRows(data []float32, index []int32, offset, stride int) {
	for i := 0; i < len(index) && stride > 0; i++ {
		l.add(data[(int(index[i])+offset)*stride:][:stride])
	}
}

// addColumns adds the first columns of some rows.
func (l *lookahead) addColumns(data []float32, rows, stride, cols int) {
	if cols == stride || rows == 0 {
		l.add(data[:rows*stride])
		return
	}
	for line := range numeric.CeilDiv(cols, lineFloats) {
		l.push(span{addressOf(data[line*lineFloats:]), uintptr(4 * stride), rows - 1})
	}
}

// setPanel spreads some memory over the fetches of one pass.
func (l *lookahead) setPanel(data []float32, fetches int) {
	l.panel, l.panelPace = addressOf(data), uintptr(min(uint32(4*len(data))/uint32(max(fetches, 1)), cacheLine))
}
