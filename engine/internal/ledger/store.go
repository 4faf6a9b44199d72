package ledger

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/engine/model"
)

const stretchesTensor, timesTensor = "training.stretches", "training.stretch_times"

// Store adds the ledger to a model file, unless it is nil.
func (l Ledger) Store(t *model.Tensors) {
	if l == nil {
		return
	}
	var words []uint64
	var times []float64
	for _, s := range l {
		words, times = append(words, s.student, s.answers, uint64(s.tail)), append(times, s.first, s.last)
	}
	model.Put(t, stretchesTensor, words, len(l), 3)
	model.Put(t, timesTensor, times, len(l), 2)
}

// Load is the inverse of Store.
func Load(t *model.Tensors) (Ledger, error) {
	if _, present := t.ByName[stretchesTensor]; !present {
		return nil, nil
	}
	words, err1 := model.Get[uint64](t, stretchesTensor, model.AnyLength, 3)
	times, err2 := model.Get[float64](t, timesTensor, len(words)/3, 2)
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	l := make(Ledger, len(words)/3)
	for i := range l {
		l[i] = stretch{words[3*i], words[3*i+1], tail(words[3*i+2]), times[2*i], times[2*i+1]}
	}
	if !slices.IsSortedFunc(l, func(a, b stretch) int { return cmp.Compare(a.student, b.student) }) {
		return nil, fmt.Errorf("tensor %q is not sorted", stretchesTensor)
	}
	return l, nil
}
