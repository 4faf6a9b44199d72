package state

// table is a hash table from ids to records. Features look a dozen records up for each
// answer, and with Go's maps, which copy each one out and in, that was a third of their time.
type table[T any] struct {
	entries []entry[T]
	slots   []slot // open addressing; the length is 0 or a power of two
}

type entry[T any] struct {
	id      int32
	present bool // else it has been removed, and its value is zero
	value   T
}

type slot struct {
	id    int32
	place int32 // in entries, from 1; 0 in a free slot
}

// slotOf returns the slot that holds an id, or the free one where it belongs.
func slotOf(slots []slot, id int32) *slot {
	for at := uint(uint64(uint32(id)) * 0x9e3779b97f4a7c15 >> 32); ; at++ {
		if s := &slots[at&uint(len(slots)-1)]; s.id == id || s.place == 0 {
			return s
		}
	}
}

// find returns nil if the id has never been added.
func (t *table[T]) find(id int32) *entry[T] {
	if len(t.slots) > 0 {
		if place := slotOf(t.slots, id).place; place > 0 {
			return &t.entries[place-1]
		}
	}
	return nil
}

// add returns the entry of a new id, which is valid until the next add.
func (t *table[T]) add(id int32) *entry[T] {
	if 2*len(t.entries) >= len(t.slots) {
		t.slots = make([]slot, max(8, 2*len(t.slots)))
		for i := range t.entries {
			*slotOf(t.slots, t.entries[i].id) = slot{t.entries[i].id, int32(i + 1)}
		}
	}
	t.entries = append(t.entries, entry[T]{id: id})
	*slotOf(t.slots, id) = slot{id, int32(len(t.entries))}
	return &t.entries[len(t.entries)-1]
}

func (t *table[T]) reset() {
	const cheapToClear = 1 << 12 // clearing costs as much as the table ever held
	if len(t.slots) > max(cheapToClear, 16*len(t.entries)) {
		t.slots = nil
	}
	t.entries = t.entries[:0]
	clear(t.slots)
}

// ids returns those that are present, in no order.
func (t *table[T]) ids() (ids []int32) {
	for i := range t.entries {
		if e := &t.entries[i]; e.present {
			ids = append(ids, e.id)
		}
	}
	return ids
}
