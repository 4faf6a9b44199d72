package online

import (
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/engine/model"
)

// Loader reads checked tensors from a model file, and keeps the first error.
type Loader struct {
	Tensors *model.Tensors
	Err     error
}

// Floats returns a tensor of this shape, all of whose values are allowed.
func (l *Loader) Floats(name string, allowed model.Range, shape ...int) []float64 {
	values := get[float64](l, name, shape...)
	l.check(name, Within(values, allowed))
	return values
}

// Bytes returns a vector of this length.
func (l *Loader) Bytes(name string, length int) []uint8 { return get[uint8](l, name, length) }

// Lists is the inverse of PutLists, for so many lists of ids below a limit.
func (l *Loader) Lists(name string, count, ids int) [][]int32 {
	values, lengths := get[int32](l, name, model.AnyLength), get[int32](l, name+".lengths", count)
	l.check(name, !slices.ContainsFunc(values, func(id int32) bool { return id < 0 || int(id) >= ids }))
	lists := make([][]int32, len(lengths))
	for i, length := range lengths {
		if l.check(name+".lengths", length >= 0 && int(length) <= len(values)); l.Err != nil {
			return nil
		}
		lists[i], values = values[:length], values[length:]
	}
	return lists
}

// PutLists stores lists of ids.
func PutLists(t *model.Tensors, name string, lists [][]int32) {
	lengths := make([]int32, len(lists))
	for i, list := range lists {
		lengths[i] = int32(len(list))
	}
	model.Put(t, name, slices.Concat(lists...))
	model.Put(t, name+".lengths", lengths)
}

func get[T model.Element](l *Loader, name string, shape ...int) (values []T) {
	if l.Err == nil {
		values, l.Err = model.Get[T](l.Tensors, name, shape...)
	}
	return values
}

func (l *Loader) check(name string, sound bool) {
	if l.Err == nil && !sound {
		l.Err = fmt.Errorf("tensor %q holds a value out of range", name)
	}
}

// Within reports whether every value is allowed. NaN never is.
func Within(values []float64, allowed model.Range) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return !(x >= allowed.Least && x <= allowed.Most) })
}
