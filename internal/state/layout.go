package state

import (
	"encoding/binary"
	"reflect"
	"sync"
	"unsafe"
)

// layout says where in memory each byte of a type's encoding lies. It gives the bytes of encoding/binary, which
// walks the type again for each value: a state is mostly small records, and that took longer than the model did.
type layout struct {
	runs  []run
	bools []int // their places in the encoding
	bytes int
}

// run is bytes that follow each other both in memory and in the encoding.
type run struct{ offset, bytes int }

var isLittleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

var layouts sync.Map // of *layout, by reflect.Type

// layoutOf panics for a type without a fixed size.
func layoutOf[T any]() *layout {
	t := reflect.TypeFor[T]()
	known, found := layouts.Load(t)
	if !found {
		l := &layout{}
		l.add(t, 0)
		known, _ = layouts.LoadOrStore(t, l)
	}
	return known.(*layout)
}

func (l *layout) add(t reflect.Type, offset int) {
	switch size := int(t.Size()); t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			l.add(field.Type, offset+int(field.Offset))
		}
	case reflect.Array:
		for i := range t.Len() {
			l.add(t.Elem(), offset+i*int(t.Elem().Size()))
		}
	case reflect.Bool:
		l.bools = append(l.bools, l.bytes)
		l.addByte(offset)
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Float32, reflect.Float64:
		for i := range size {
			if !isLittleEndian {
				i = size - 1 - i
			}
			l.addByte(offset + i)
		}
	default:
		panic("state: no fixed size for " + t.String())
	}
}

func (l *layout) addByte(offset int) {
	if last := len(l.runs) - 1; last >= 0 && l.runs[last].offset+l.runs[last].bytes == offset {
		l.runs[last].bytes++
	} else {
		l.runs = append(l.runs, run{offset, 1})
	}
	l.bytes++
}

// AppendRecord is Append for a large struct, at less cost.
func AppendRecord[T any](state []byte, record *T) []byte {
	return layoutOf[T]().encode(state, memoryOf(record))
}

// ReadRecord is the inverse of AppendRecord.
func ReadRecord[T any](r *Reader, into *T) {
	l := layoutOf[T]()
	if r.err == nil && len(r.rest) < l.bytes {
		r.err = ErrLength
	}
	if r.err == nil {
		r.Require(l.decode(r.rest, memoryOf(into)))
		r.rest = r.rest[l.bytes:]
	}
}

func memoryOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

// memoryOfAll is for a network's own state, which is thousands of floats.
func memoryOfAll(floats []float32) []byte {
	const floatBytes = 4
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(floats))), floatBytes*len(floats))
}

func (l *layout) encode(state, memory []byte) []byte {
	for _, r := range l.runs {
		state = append(state, memory[r.offset:r.offset+r.bytes]...)
	}
	return state
}

// decode reads nothing unless each bool is 0 or 1, since Go knows no other.
func (l *layout) decode(encoded, memory []byte) (sound bool) {
	for _, place := range l.bools {
		if encoded[place] > 1 {
			return false
		}
	}
	for _, r := range l.runs {
		encoded = encoded[copy(memory[r.offset:r.offset+r.bytes], encoded):]
	}
	return true
}
