package datasets

import (
	"cmp"
	"slices"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// bundler makes bundles of the ids in a sorted and merged draft. No outcome may reach the prediction
// of an answer with the same id, so a bundle is all answers from the first with an id to the last.
type bundler struct {
	*draft
	rearrange func(start int, keys []sortKey)
	bundled   []bool
	enclosed  int // answers that lie inside a bundle of another id

	// Of the present student:
	open  map[uint64]int // by id: the first row of its latest bundle
	asked map[bundledItem]int
	keys  []sortKey
	last  []int // by first row of a bundle, from the start of the history: its last row
}

type bundledItem struct {
	bundle int
	item   int32
}

// makeBundles fills Bundled, and returns how many answers joined a bundle only because they lie within it.
func (d *draft) makeBundles() (enclosed int) {
	if d.bundle == nil {
		return 0
	}
	b := bundler{draft: d, rearrange: d.rearranger(), bundled: make([]bool, d.Len())}
	for student := range d.Students {
		first, end := d.History(student)
		if b.number(first, end) {
			b.gatherTies(first, end)
		}
		b.mark(first, end)
	}
	d.markBundles(func(a int) bool { return b.bundled[a] })
	return b.enclosed
}

// number replaces each id by the first row of its bundle, and reports whether some bundle has a gap.
// An id that comes back with an item that its bundle has had is a retake, and starts another.
func (b *bundler) number(first, end int) (hasGaps bool) {
	b.open, b.asked = emptied(b.open), emptied(b.asked)
	listed, before := first, uint64(0) // asked holds the rows before listed; most histories never need it
	for row := first; row < end; row++ {
		id := b.bundle[row]
		start, isOpen := b.open[id]
		if isOpen && id != before {
			for ; listed < row; listed++ {
				b.asked[bundledItem{int(b.bundle[listed]), b.Item[listed]}]++
			}
			isOpen = b.Item[row] == None || b.asked[bundledItem{start, b.Item[row]}] == 0
			hasGaps = hasGaps || isOpen
		}
		if !isOpen {
			if start = row; id != 0 {
				b.open[id] = row
			}
		}
		b.bundle[row], before = uint64(start), id
	}
	return hasGaps
}

// gatherTies brings the answers of a bundle together wherever neither times nor an order keep them apart.
func (b *bundler) gatherTies(first, end int) {
	b.keys = appendKeys(b.keys[:0], b.Time, b.order, first, end)
	for from, to := 0, 0; from < len(b.keys); from = to {
		for to < len(b.keys) && b.keys[to].first == b.keys[from].first && b.keys[to].second == b.keys[from].second {
			to++
		}
		slices.SortStableFunc(b.keys[from:to], func(x, y sortKey) int { return cmp.Compare(b.bundle[x.row], b.bundle[y.row]) })
	}
	b.rearrange(first, b.keys)
}

func (b *bundler) mark(first, end int) {
	b.last = slices.Grow(b.last[:0], end-first)[:end-first]
	for row := first; row < end; row++ {
		b.last[int(b.bundle[row])-first] = row
	}
	var id uint64
	for row, reach := first, -1; row < end; row++ {
		if b.bundled[row] = row <= reach; !b.bundled[row] {
			id = b.bundle[row]
		}
		b.enclosed += numeric.Bit(b.bundle[row] != id)
		reach = max(reach, b.last[int(b.bundle[row])-first])
	}
}

// inOneBundle reports whether an answer is in the bundle of an earlier one.
func (l *Log) inOneBundle(earlier, answer int) bool {
	return l.Bundled != nil && !slices.Contains(l.Bundled[earlier+1:answer+1], false)
}
