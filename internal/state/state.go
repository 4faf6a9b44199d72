// Package state encodes a student's saved state, and checks it while decoding, since states come from outside.
// Numbers are little-endian, and the same values always give the same bytes.
package state

import (
	"encoding"
	"encoding/binary"
	"errors"
	"math"
)

// The errors of a damaged state.
var (
	ErrLength = errors.New("it has the wrong length")
	ErrRange  = errors.New("it holds a value out of range")
)

// Append encodes a value of a fixed size, or a slice of such values without its length.
func Append[T any](state []byte, value T) []byte {
	if floats, is := any(value).([]float32); is && isLittleEndian {
		return append(state, memoryOfAll(floats)...)
	}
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

const countBytes = 4

// AppendBytes encodes bytes after their count.
func AppendBytes(state, data []byte) []byte { return append(Append(state, uint32(len(data))), data...) }

// AppendCounted is AppendBytes for the bytes of each part, without a copy of them.
func AppendCounted(state []byte, parts ...encoding.BinaryAppender) (_ []byte, err error) {
	for _, part := range parts {
		start := len(state)
		if state, err = part.AppendBinary(Append(state, uint32(0))); err != nil {
			return nil, err
		}
		binary.LittleEndian.PutUint32(state[start:], uint32(len(state)-start-countBytes))
	}
	return state, nil
}

// AppendIDs encodes ascending ids, which are not negative, by their differences: mostly a byte or two each.
func AppendIDs(state []byte, ids []int32) []byte {
	state, least := Append(state, uint32(len(ids))), int32(0)
	for _, id := range ids {
		state, least = binary.AppendUvarint(state, uint64(id-least)), id+1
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
	if floats, is := any(into).([]float32); is && isLittleEndian && len(memoryOfAll(floats)) <= len(r.rest) {
		r.rest = r.rest[copy(memoryOfAll(floats), r.rest):]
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

// IDs is the inverse of AppendIDs, for ids below end.
func (r *Reader) IDs(end int32) []int32 {
	count := r.Count(1)
	ids, least := make([]int32, 0, count+spare), int32(0)
	for range count {
		gap, n := binary.Uvarint(r.rest)
		if r.Require(n > 0 && gap < uint64(end-least)); r.err != nil {
			return nil
		}
		ids, least, r.rest = append(ids, least+int32(gap)), least+int32(gap)+1, r.rest[n:]
	}
	return ids
}

// spare is room for the entries that the next answer adds.
const spare = 2

// Count reads how many entries follow, and refuses more than the bytes can hold at that size each.
func (r *Reader) Count(entryBytes int) int {
	var count uint32
	if Read(r, &count); r.err == nil && uint64(count) > uint64(len(r.rest)/entryBytes) {
		r.err = ErrLength
	}
	if r.err != nil {
		return 0
	}
	return int(count)
}

// Bytes is the inverse of AppendBytes. The result points into the state.
func (r *Reader) Bytes() (data []byte) {
	if count := r.Count(1); r.err == nil {
		data, r.rest = r.rest[:count], r.rest[count:]
	}
	return data
}

// Rest returns all that is left to read. The result points into the state.
func (r *Reader) Rest() (data []byte) {
	data, r.rest = r.rest, nil
	return data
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

// MostSeconds bounds the times in a state, on both sides of 1970. No time.Time gives more.
const MostSeconds = 1e13
