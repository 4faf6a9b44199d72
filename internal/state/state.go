// Package state encodes a student's saved state, and checks it while decoding, since states come from outside.
// Numbers are little-endian, and the same values always give the same bytes.
package state

import (
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"slices"
)

// The errors of a damaged state.
var (
	ErrLength = errors.New("it has the wrong length")
	ErrRange  = errors.New("it holds a value out of range")
)

// Append encodes a value of a fixed size, or a slice of such values without its length.
func Append[T any](state []byte, value T) []byte {
	state, _ = binary.Append(state, binary.LittleEndian, value) // fails only on a type without a fixed size
	return state
}

// AppendFloats is Append for a slice of float64, at less cost.
func AppendFloats(state []byte, values []float64) []byte {
	for _, x := range values {
		state = binary.LittleEndian.AppendUint64(state, math.Float64bits(x))
	}
	return state
}

// AppendBytes encodes bytes after their count.
func AppendBytes(state, data []byte) []byte { return append(Append(state, uint32(len(data))), data...) }

// AppendMap encodes the count of the entries, and then each id and value in the order of the ids.
func AppendMap[T any](state []byte, values map[int32]T) []byte {
	state = Append(state, uint32(len(values)))
	for _, id := range slices.Sorted(maps.Keys(values)) {
		state = Append(Append(state, id), values[id])
	}
	return state
}

// Reader decodes a state. It keeps its first error for End, and reads nothing after that.
// It allocates only in proportion to the bytes that are there.
type Reader struct {
	rest []byte
	err  error
}

// NewReader starts at the first byte of a state.
func NewReader(state []byte) *Reader { return &Reader{rest: state} }

// Read is the inverse of Append. It takes a pointer, or a slice to fill.
func Read[T any](r *Reader, into T) {
	if r.err != nil {
		return
	}
	n, err := binary.Decode(r.rest, binary.LittleEndian, into)
	if r.rest = r.rest[n:]; err != nil {
		r.err = ErrLength
	}
}

// Require refuses the state unless what was read is sound.
func (r *Reader) Require(sound bool) {
	if r.err == nil && !sound {
		r.err = ErrRange
	}
}

// Floats is the inverse of AppendFloats, for values from least to most. NaN never is one.
func (r *Reader) Floats(into []float64, least, most float64) {
	Read(r, into)
	for _, x := range into {
		r.Require(x >= least && x <= most)
	}
}

// ID reads an id from first to end-1.
func (r *Reader) ID(first, end int32) (id int32) {
	Read(r, &id)
	r.Require(id >= first && id < end)
	return id
}

// Bytes is the inverse of AppendBytes. The result points into the state.
func (r *Reader) Bytes() (data []byte) {
	var count uint32
	if Read(r, &count); r.err == nil && uint64(count) > uint64(len(r.rest)) {
		r.err = ErrLength
	}
	if r.err == nil {
		data, r.rest = r.rest[:count], r.rest[count:]
	}
	return data
}

// Rest returns all that is left to read. The result points into the state.
func (r *Reader) Rest() (data []byte) {
	data, r.rest = r.rest, nil
	return data
}

// ReadMap is the inverse of AppendMap, for ids from first to end-1 and values that are sound.
func ReadMap[T any](r *Reader, into map[int32]T, first, end int32, sound func(T) bool) {
	var count uint32
	for Read(r, &count); count > 0 && r.err == nil; count-- {
		var value T
		id := r.ID(first, end)
		Read(r, &value)
		r.Require(sound(value))
		into[id], first = value, id+1
	}
}

// More reports whether there are bytes left to read.
func (r *Reader) More() bool { return r.err == nil && len(r.rest) > 0 }

// End returns the first error, which is ErrLength if bytes are left.
func (r *Reader) End() error {
	if r.More() {
		return ErrLength
	}
	return r.err
}
