package state

import (
	"encoding/binary"
	"slices"
	"sort"
)

// Map holds a record of a fixed size for each skill or item that a student has met. The zero value is empty.
//
// A restored Map leaves its records encoded, and keeps beside them those that were set since. A live call restores
// hundreds and changes a few, and to fill and empty tables took it several times as long as the model did.
type Map[T any] struct {
	restored []byte // each id with its record, by id; never changed
	layout   *layout
	changed  table[T]
}

const idBytes = 4

// Get returns the record of an id, or the zero record.
func (m *Map[T]) Get(id int32) T {
	value, _ := m.Find(id)
	return value
}

// View is Get without the copy, which stalls on a record that was just edited. The result may be spare, and is only to be read.
func (m *Map[T]) View(id int32, spare *T) *T {
	if e := m.changed.find(id); e != nil {
		return &e.value
	}
	*spare = m.Get(id)
	return spare
}

// Find returns the record of an id, and whether there is one.
func (m *Map[T]) Find(id int32) (value T, found bool) {
	if e := m.changed.find(id); e != nil {
		return e.value, e.present
	}
	at, found := m.search(id)
	if found {
		m.layout.decode(m.restored[at+idBytes:], memoryOf(&value))
	}
	return value, found
}

// search returns the place in restored where an id is, or would be.
func (m *Map[T]) search(id int32) (at int, found bool) {
	if len(m.restored) == 0 {
		return 0, false
	}
	size := idBytes + m.layout.bytes
	at = size * sort.Search(len(m.restored)/size, func(i int) bool { return idAt(m.restored[i*size:]) >= id })
	return at, at < len(m.restored) && idAt(m.restored[at:]) == id
}

func idAt(entry []byte) int32 { return int32(binary.LittleEndian.Uint32(entry)) }

// Set gives an id a record.
func (m *Map[T]) Set(id int32, value T) { *m.Edit(id) = value }

// Edit gives an id the zero record if it has none, and returns its record to be changed in place, until the Map next changes.
func (m *Map[T]) Edit(id int32) *T {
	e := m.changed.find(id)
	if e == nil {
		e = m.changed.add(id)
		if at, found := m.search(id); found {
			m.layout.decode(m.restored[at+idBytes:], memoryOf(&e.value))
		}
	}
	e.present = true
	return &e.value
}

// Undo gives an id the record that it has in original, which this Map equalled before that id was set.
func (m *Map[T]) Undo(id int32, original *Map[T]) {
	if value, found := original.Find(id); found {
		m.Set(id, value)
	} else if e := m.changed.find(id); e != nil {
		*e = entry[T]{id: id}
	}
}

// Reset removes every record.
func (m *Map[T]) Reset() {
	m.restored = nil
	m.changed.reset()
}

// IDs returns those that have a record, ascending.
func (m *Map[T]) IDs() []int32 {
	ids := m.changed.ids()
	for at := 0; at < len(m.restored); at += idBytes + m.layout.bytes {
		ids = append(ids, idAt(m.restored[at:]))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Append encodes the count of the records, and then each id and record in the order of the ids.
func (m *Map[T]) Append(state []byte) []byte {
	l, start, copied := layoutOf[T](), len(state), 0
	state = append(state, make([]byte, countBytes)...)
	ids := m.changed.ids()
	slices.Sort(ids)
	for _, id := range ids {
		at, replaces := m.search(id)
		state = append(state, m.restored[copied:at]...)
		state = l.encode(binary.LittleEndian.AppendUint32(state, uint32(id)), memoryOf(&m.changed.find(id).value))
		if copied = at; replaces {
			copied += idBytes + l.bytes
		}
	}
	state = append(state, m.restored[copied:]...)
	binary.LittleEndian.PutUint32(state[start:], uint32((len(state)-start-countBytes)/(idBytes+l.bytes)))
	return state
}

// Read is the inverse of Append, for ids from first to end-1 and records that are sound.
func (m *Map[T]) Read(r *Reader, first, end int32, sound func(T) bool) {
	l := layoutOf[T]()
	size := idBytes + l.bytes
	count := r.Count(size)
	entries := r.rest[:count*size]
	var value T
	for entry := range slices.Chunk(entries, size) {
		id := idAt(entry)
		r.Require(id >= first && id < end && l.decode(entry[idBytes:], memoryOf(&value)) && sound(value))
		first = id + 1
	}
	*m, r.rest = Map[T]{restored: slices.Clone(entries), layout: l}, r.rest[len(entries):]
}
