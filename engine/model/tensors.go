package model

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/nlpodyssey/safetensors"
)

// Tensors is the named arrays of a model file. The zero value is empty.
type Tensors struct {
	ByName map[string]Tensor // for the code that reads and writes files; a family uses Put and Get
}

// Element is a type that a tensor can hold.
type Element interface {
	bool | uint8 | int32 | int64 | uint64 | float32 | float64
}

// Tensor is one array, as its little-endian bytes.
type Tensor struct {
	Type  safetensors.DType
	Shape []uint64
	Data  []byte
}

func kindOf[T Element]() safetensors.DType {
	switch any(*new(T)).(type) {
	case bool:
		return safetensors.BOOL
	case uint8:
		return safetensors.U8
	case int32:
		return safetensors.I32
	case int64:
		return safetensors.I64
	case uint64:
		return safetensors.U64
	case float32:
		return safetensors.F32
	default:
		return safetensors.F64
	}
}

// Put stores a copy of values, in row-major order. Without a shape they are a vector.
func Put[T Element](t *Tensors, name string, values []T, shape ...int) {
	if len(shape) == 0 {
		shape = []int{len(values)}
	}
	stored := Tensor{Type: kindOf[T]()}
	for _, length := range shape {
		stored.Shape = append(stored.Shape, uint64(length))
	}
	stored.Data, _ = binary.Append(nil, binary.LittleEndian, values) // every Element has a fixed size
	if t.ByName == nil {
		t.ByName = map[string]Tensor{}
	}
	t.ByName[name] = stored
}

// AnyLength stands in a shape for a length that Get does not check.
const AnyLength = -1

// Get returns a copy of a tensor, which must have this type and shape and only finite values.
func Get[T Element](t *Tensors, name string, shape ...int) ([]T, error) {
	stored, present := t.ByName[name]
	if !present {
		return nil, fmt.Errorf("tensor %q is missing", name)
	}
	fits := slices.EqualFunc(stored.Shape, shape, func(has uint64, want int) bool { return want == AnyLength || has == uint64(want) })
	if !fits || stored.Type != kindOf[T]() {
		return nil, fmt.Errorf("tensor %q is %v %v, but should be %v %v", name, stored.Type, stored.Shape, kindOf[T](), shape)
	}
	values := make([]T, uint64(len(stored.Data))/stored.Type.Size())
	if _, err := binary.Decode(stored.Data, binary.LittleEndian, values); err != nil {
		return nil, fmt.Errorf("tensor %q: %w", name, err)
	}
	narrow, _ := any(values).([]float32)
	wide, _ := any(values).([]float64)
	if !Finite(narrow) || !Finite(wide) {
		return nil, fmt.Errorf("tensor %q holds a value that is not finite", name)
	}
	return values, nil
}

// Finite reports whether no value is NaN or infinite.
func Finite[F float32 | float64](values []F) bool {
	for _, x := range values {
		if !(math.Abs(float64(x)) <= math.MaxFloat64) {
			return false
		}
	}
	return true
}
