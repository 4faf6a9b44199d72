package datasets

import (
	"math"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/knowtrace/knowtrace/datasets/parallel"
)

// column grows in chunks, so that growing never copies it or holds it twice.
type column[T any] struct {
	chunks [][]T
	length int
}

const chunkSize = 1 << 16

func (c *column[T]) add(value T) {
	if c.length%chunkSize == 0 {
		c.chunks = append(c.chunks, make([]T, 0, min(c.length, chunkSize)))
	}
	last := &c.chunks[c.length/chunkSize]
	*last = append(*last, value)
	c.length++
}

// fill lengthens the column with a value.
func (c *column[T]) fill(length int, value T) {
	for c.length < length {
		c.add(value)
	}
}

func (c *column[T]) at(row int) *T { return &c.chunks[row/chunkSize][row%chunkSize] }

// reverse turns some rows round, unless the column has no value for any of them.
func (c *column[T]) reverse(rows span, missing T) {
	if c.length <= rows.first {
		return
	}
	c.fill(rows.end, missing)
	for a, b := rows.first, rows.end-1; a < b; a, b = a+1, b-1 {
		*c.at(a), *c.at(b) = *c.at(b), *c.at(a)
	}
}

// staging holds rows in the order in which they came. The columns time, order and
// event are empty until a row has such a value, and may end before the others do.
type staging struct {
	students, items, skills IDs
	sets                    SkillSets
	unnamed                 []unnamed

	student, item, set column[int32]
	correct            column[bool]
	time, order        column[float64]
	event              column[uint64] // a hash of the id, or 0 for none
}

func (s *staging) len() int { return s.correct.length }

func (s *staging) add(student, item, set int32, correct bool) {
	s.student.add(student)
	s.item.add(item)
	s.set.add(set)
	s.correct.add(correct)
}

// draft is a Log that is yet to be sorted and merged, with the columns that only those steps need.
type draft struct {
	*Log
	order []float64
	event []uint64
}

// group brings each student's rows together. It uses the staging up a column at a
// time, so that at the peak only one column exists twice.
func (s *staging) group() draft {
	// Each count is put two places on, so that handing out the places leaves the starts behind.
	starts, places := make([]int, s.students.Len()+2), s.student.chunks
	for _, chunk := range places {
		for _, student := range chunk {
			starts[student+2]++
		}
	}
	for student := range s.students.Len() {
		starts[student+2] += starts[student+1]
	}
	for _, chunk := range places {
		for i, student := range chunk {
			chunk[i] = int32(starts[student+1])
			starts[student+1]++
		}
	}
	starts = slices.Clip(starts[:len(starts)-1])
	items, skills, sets, rows := s.items, s.skills, s.sets, s.len()
	d := draft{Log: &Log{Students: s.students.Names(), Starts: starts, Items: &items, Skills: &skills, Sets: &sets}}
	s.students, s.student = IDs{}, column[int32]{}
	d.Correct, d.Item, d.Set = scatter(&s.correct, places, rows, false), scatter(&s.item, places, rows, None), scatter(&s.set, places, rows, NoSkills)
	d.Time, d.order = scatter(&s.time, places, rows, math.NaN()), scatter(&s.order, places, rows, math.NaN())
	d.event = scatter(&s.event, places, rows, 0)
	if s.unnamed != nil {
		releaseMemory(rows)
	}
	for _, file := range s.unnamed {
		file.name(d.Students)
	}
	s.unnamed = nil
	return d
}

// releaseMemory hands back the chunks of a large log's emptied columns, which lie too scattered to be reused.
func releaseMemory(rows int) {
	if rows >= 1<<21 {
		debug.FreeOSMemory()
	}
}

// scatter empties a column into a slice, each value at its place. An empty column gives nil.
func scatter[T any](c *column[T], places [][]int32, rows int, missing T) []T {
	if c.length == 0 {
		return nil
	}
	c.fill(rows, missing)
	releaseMemory(rows)
	scattered := make([]T, rows)
	inParallel(len(places), func(first, end int) {
		for chunk := first; chunk < end; chunk++ {
			for i, value := range c.chunks[chunk] {
				scattered[places[chunk][i]] = value
			}
		}
	})
	*c = column[T]{}
	return scattered
}

// inParallel gives each core a share of the numbers below n.
func inParallel(n int, work func(first, end int)) {
	shares := min(n, runtime.GOMAXPROCS(0))
	parallel.Do(shares, shares, func(share int) { work(share*n/shares, (share+1)*n/shares) })
}
