package datasets

import (
	"math"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/knowtrace/knowtrace/internal/parallel"
)

// chunked is a column that grows in chunks, so that growing never copies it or holds it twice.
type chunked[T any] struct {
	chunks [][]T
	length int
}

const chunkSize = 1 << 16

func (c *chunked[T]) add(value T) {
	if c.length%chunkSize == 0 {
		c.chunks = append(c.chunks, make([]T, 0, min(c.length, chunkSize)))
	}
	last := &c.chunks[c.length/chunkSize]
	*last = append(*last, value)
	c.length++
}

// fill lengthens the column with a value.
func (c *chunked[T]) fill(length int, value T) {
	for c.length < length {
		c.add(value)
	}
}

// set gives a row its value. Rows before it that have none yet get missing.
func (c *chunked[T]) set(row int, value, missing T) {
	if row < c.length {
		*c.at(row) = value
		return
	}
	c.fill(row, missing)
	c.add(value)
}

func (c *chunked[T]) at(row int) *T { return &c.chunks[row/chunkSize][row%chunkSize] }

// staging holds rows in the order in which they came. The columns from
// time on are empty until a row has such a value, and may end before the others do.
type staging struct {
	students, items, skills IDs
	skillNames              map[string]string
	sets                    SkillSets
	unnamed                 []unnamed

	student, item, set chunked[int32]
	correct            chunked[bool]
	time, order        chunked[float64]
	event, bundle      chunked[uint64]  // a hash of the id, or 0 for none
	lasting            chunked[float32] // see layout.Answer
	side               stagedSides
	kept               []*stagedKept
	origins            chunked[Origin]

	facts itemTable
}

// columns pairs each column but the students with its place in a draft.
func (s *staging) columns(d *draft) []stagedColumn {
	columns := []stagedColumn{
		stage(&s.correct, &d.Correct, false), stage(&s.item, &d.Item, None), stage(&s.set, &d.Set, NoSkills),
		stage(&s.time, &d.Time, math.NaN()), stage(&s.order, &d.order, math.NaN()),
		stage(&s.event, &d.event, 0), stage(&s.bundle, &d.bundle, 0), stage(&s.lasting, &d.lasting, 0),
		stage(&s.origins, &d.Origins, Origin{}),
	}
	d.Side, d.Kept = slices.Grow(d.Side, len(s.side)), slices.Grow(d.Kept, len(s.kept))
	for i, c := range s.side {
		d.Side = append(d.Side, c.SideColumn)
		columns = append(columns, stage(&c.numbers, &d.Side[i].Numbers, blank), stage(&c.codes, &d.Side[i].Codes, None))
	}
	for i, c := range s.kept {
		d.Kept = append(d.Kept, KeptColumn{Name: c.name})
		columns = append(columns, stage(&c.text, &d.Kept[i].Text, ""))
	}
	return columns
}

// reverse turns some rows round.
func (s *staging) reverse(rows span) {
	for _, c := range append(s.columns(&draft{Log: &Log{}}), stage(&s.student, nil, 0)) {
		c.reverse(rows)
	}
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
	order         []float64
	event, bundle []uint64
	lasting       []float32
}

func (d *draft) columns() []column {
	return append(d.Log.columns(), columnOf(&d.order), columnOf(&d.event), columnOf(&d.bundle), columnOf(&d.lasting))
}

// group brings each student's rows together. It uses the staging up a column at a
// time, so that at the peak only one column exists twice.
func (s *staging) group() *draft {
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
	d := &draft{Log: &Log{Students: s.students.Names(), Starts: starts, Items: &items, Skills: &skills, Sets: &sets, SkillNames: s.skillNames}}
	s.students, s.student = IDs{}, chunked[int32]{}
	for _, c := range s.columns(d) {
		c.scatter(places, rows)
	}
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

// stagedColumn is a staged of any type.
type stagedColumn interface {
	// reverse turns some rows round, unless the column has no value for any of them.
	reverse(rows span)
	// scatter empties the column into the draft, each value at its place. An empty column gives nil.
	scatter(places [][]int32, rows int)
}

type staged[T any] struct {
	*chunked[T]
	to      *[]T
	missing T
}

func stage[T any](from *chunked[T], to *[]T, missing T) stagedColumn {
	return staged[T]{from, to, missing}
}

func (c staged[T]) reverse(rows span) {
	if c.length <= rows.first {
		return
	}
	c.fill(rows.end, c.missing)
	for a, b := rows.first, rows.end-1; a < b; a, b = a+1, b-1 {
		*c.at(a), *c.at(b) = *c.at(b), *c.at(a)
	}
}

func (c staged[T]) scatter(places [][]int32, rows int) {
	if c.length == 0 {
		return
	}
	c.fill(rows, c.missing)
	releaseMemory(rows)
	scattered := make([]T, rows)
	inParallel(len(places), func(first, end int) {
		for chunk := first; chunk < end; chunk++ {
			for i, value := range c.chunks[chunk] {
				scattered[places[chunk][i]] = value
			}
		}
	})
	*c.chunked, *c.to = chunked[T]{}, scattered
}

// inParallel gives each core a share of the numbers below n.
func inParallel(n int, work func(first, end int)) {
	shares := min(n, runtime.GOMAXPROCS(0))
	parallel.Do(shares, shares, func(share int) { work(share*n/shares, (share+1)*n/shares) })
}
