package irt

import (
	"encoding/binary"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// lists is many lists in one slice.
type lists[T any] struct {
	starts []int
	values []T
}

func (l *lists[T]) of(i int) []T { return l.values[l.starts[i]:l.starts[i+1]] }
func (l *lists[T]) count() int   { return len(l.starts) - 1 }
func (l *lists[T]) end()         { l.starts = append(l.starts, len(l.values)) }

// inverted returns, for each id below a limit, the lists that hold it, as often as they do.
func inverted(l lists[int32], ids int) lists[int32] {
	out := lists[int32]{make([]int, ids+1), make([]int32, len(l.values))}
	for _, id := range l.values {
		out.starts[id+1]++
	}
	next := parallel.Accumulate(out.starts)
	for i := range l.count() {
		for _, id := range l.of(i) {
			out.values[next[id]] = int32(i)
			next[id]++
		}
	}
	return out
}

// runs calls do once for each run of equal ids.
func runs(ids []int32, do func(id int, times float64)) {
	for first, end := 0, 0; first < len(ids); first = end {
		for end < len(ids) && ids[end] == ids[first] {
			end++
		}
		do(int(ids[first]), float64(end-first))
	}
}

// forms groups the students who were asked the same items. The likelihood of getting
// all of them wrong is computed once for a form; a student only adds the right answers.
type forms struct {
	items   lists[int32] // by form, ascending, with repeats
	members lists[int32] // by form
	rights  lists[int32] // the items that each student answered rightly, in the order of members.values, in which they are read
	effort  []int        // by form: the answers of all earlier forms

	askedIn  lists[int32] // by item: forms
	solvedBy lists[int32] // by item: students
}

// formSize bounds the students of a form, which is the unit of work of a thread.
const formSize = 512

func newForms(log *datasets.Log, items int) *forms {
	rights := rightAnswers(log)
	f := &forms{solvedBy: inverted(rights, items), rights: lists[int32]{make([]int, 1, len(rights.starts)), make([]int32, 0, len(rights.values))}}
	f.group(log)
	for _, student := range f.members.values {
		f.rights.values = append(f.rights.values, rights.of(int(student))...)
		f.rights.end()
	}
	f.askedIn = inverted(f.items, items)
	return f
}

// rightsOf returns the right answers of a form's k-th member.
func (f *forms) rightsOf(form, k int) []int32 { return f.rights.of(f.members.starts[form] + k) }

func (f *forms) group(log *datasets.Log) {
	f.items.starts, f.effort = []int{0}, []int{0}
	formOf, open := lists[int32]{starts: []int{0}}, map[string]int{}
	var sizes []int
	var last, sorted []int32
	var key []byte
	form := 0
	for s := range log.Students {
		asked := log.Item[log.Starts[s]:log.Starts[s+1]]
		if s == 0 || !slices.Equal(asked, last) || sizes[form] == formSize {
			last, sorted = asked, append(sorted[:0], asked...)
			slices.Sort(sorted)
			key, _ = binary.Append(key[:0], binary.LittleEndian, sorted) // integers always encode
			var known bool
			if form, known = open[string(key)]; !known || sizes[form] == formSize {
				form, sizes = len(sizes), append(sizes, 0)
				open[string(key)], f.items.values = form, append(f.items.values, sorted...)
				f.items.end()
			}
		}
		sizes[form]++
		formOf.values = append(formOf.values, int32(form))
		formOf.end()
	}
	for form, size := range sizes {
		f.effort = append(f.effort, f.effort[form]+size*len(f.items.of(form)))
	}
	f.members = inverted(formOf, len(sizes))
}

func rightAnswers(log *datasets.Log) lists[int32] {
	rights, count := lists[int32]{make([]int, len(log.Starts)), make([]int32, log.Len())}, 0
	for s := range log.Students {
		for a := log.Starts[s]; a < log.Starts[s+1]; a++ {
			rights.values[count] = log.Item[a]
			count += numeric.Bit(log.Correct[a]) // a branch here would be a coin toss
		}
		rights.starts[s+1] = count
	}
	rights.values = rights.values[:count]
	return rights
}
