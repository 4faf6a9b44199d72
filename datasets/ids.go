package datasets

import (
	"encoding/binary"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
)

// None stands for an item or skill that is absent or unknown.
const None int32 = -1

// SkillSeparator joins the skills of one answer in the plain CSV.
const SkillSeparator = cell.ListSeparator

// MaxSkillsPerAnswer bounds the skills of one answer, far above any real tagging.
const MaxSkillsPerAnswer = 256

// IDs numbers opaque text ids in order of first appearance. The zero value is empty.
type IDs struct {
	names []string
	// An open hash table. A Go map takes three cache misses to find a string among
	// a million; this takes one for a short id, and findAll lets the misses overlap.
	slots []slot
	// respelled holds the ids that reading spells otherwise, by that spelling. It is nil before AcceptSpellings.
	respelled map[string]int32
}

type slot struct {
	key uint64 // 0 in a free slot
	id  int32
}

var (
	hashSeed   = maphash.MakeSeed()
	multiplier = maphash.String(hashSeed, "multiplier") | 1
)

// hashed marks a key that is a hash of its id. A shorter id is its own key.
const hashed = 1 << 63

func keyOf(name string) uint64 {
	n := len(name)
	length := uint64(n+1) << 56
	switch { // overlapping loads, since a loop over the bytes would mostly be mispredicted
	case n > 7:
		return maphash.String(hashSeed, name) | hashed
	case n > 3:
		first, last := binary.LittleEndian.Uint32([]byte(name[:4])), binary.LittleEndian.Uint32([]byte(name[n-4:]))
		return length | uint64(first) | uint64(last>>8)<<32
	case n > 0:
		return length | uint64(name[0]) | uint64(name[n/2])<<8 | uint64(name[n-1])<<16
	}
	return length
}

// home returns the slot where the search for a key starts.
func (d *IDs) home(key uint64) int {
	mixed := key * multiplier
	return int((mixed^mixed>>32)*multiplier>>33) & (len(d.slots) - 1)
}

// slotOf returns the slot that holds an id, or the free one where it belongs.
func (d *IDs) slotOf(key uint64, name string) *slot {
	for at := d.home(key); ; at = (at + 1) & (len(d.slots) - 1) {
		if s := &d.slots[at]; s.key == 0 || s.key == key && (key < hashed || d.names[s.id] == name) {
			return s
		}
	}
}

// Add returns the number of name, giving it the next one if it is new.
func (d *IDs) Add(name string) int32 {
	if 2*len(d.names) >= len(d.slots) {
		d.grow()
	}
	key := keyOf(name)
	s := d.slotOf(key, name)
	if s.key == 0 {
		// A clone, so that the id does not keep a reader's buffer alive.
		*s, d.names = slot{key, int32(len(d.names))}, append(d.names, strings.Clone(name))
	}
	return s.id
}

func (d *IDs) grow() {
	old := d.slots
	d.slots = make([]slot, max(16, 2*len(old)))
	for _, s := range old {
		if s.key != 0 {
			at := d.home(s.key) // the ids differ, so their text need not be fetched
			for d.slots[at].key != 0 {
				at = (at + 1) & (len(d.slots) - 1)
			}
			d.slots[at] = s
		}
	}
}

// Find returns the number of name, or None.
func (d *IDs) Find(name string) int32 {
	id := d.findExact(name)
	if id != None || d.respelled == nil {
		return id
	}
	name = cell.ID(name)
	if id, known := d.respelled[name]; known {
		return id
	}
	return d.findExact(name)
}

func (d *IDs) findExact(name string) int32 {
	if d.slots != nil {
		if s := d.slotOf(keyOf(name), name); s.key != 0 {
			return s.id
		}
	}
	return None
}

// AcceptSpellings lets Find know each number among the present ids in any spelling: 12 finds 12.0, and 12.0 finds 12.
func (d *IDs) AcceptSpellings() {
	d.respelled = map[string]int32{}
	for id, name := range d.names {
		spelling := cell.ID(name)
		if strings.Contains(name, "e-") { // stored models have Parquet decimals as 1200e-2
			spelling = cell.Decimal(name)
		}
		if spelling != name && d.findExact(spelling) == None {
			d.respelled[spelling] = int32(id)
		}
	}
}

// FindEach is Find for many names, and much quicker among many ids.
func (d *IDs) FindEach(names []string, ids []int32) {
	var keys [256]uint64
	for part := range slices.Chunk(names, len(keys)) {
		d.findAll(part, keys[:], ids)
		for i, name := range part {
			if ids[i] == None {
				ids[i] = d.Find(name)
			}
		}
		ids = ids[len(part):]
	}
}

// findAll is Find for many names, but may answer None for an id whose hash another has too.
// It goes in short passes, in which no load waits for the one before. keys is scratch space.
func (d *IDs) findAll(names []string, keys []uint64, ids []int32) {
	keys, ids = keys[:len(names)], ids[:len(names)]
	if d.slots == nil {
		for i := range ids {
			ids[i] = None
		}
		return
	}
	var kinds uint64
	for i, name := range names {
		keys[i] = keyOf(name)
		kinds |= keys[i]
	}
	if isLarge := d.Len() > 1<<13; isLarge {
		for i, key := range keys {
			ids[i] = d.slots[d.home(key)].id // only to bring the slot into the cache
		}
	}
	for i, key := range keys {
		at := d.home(key)
		for d.slots[at].key != key && d.slots[at].key != 0 {
			at = (at + 1) & (len(d.slots) - 1)
		}
		if ids[i] = d.slots[at].id; d.slots[at].key == 0 {
			ids[i] = None
		}
	}
	if kinds >= hashed {
		d.confirm(names, keys, ids)
	}
}

// confirm compares the text of ids that were found by their hash.
func (d *IDs) confirm(names []string, keys []uint64, ids []int32) {
	for i, id := range ids {
		if id != None && keys[i] >= hashed && d.names[id][0] != names[i][0] { // brings the text into the cache
			ids[i] = None
		}
	}
	for i, id := range ids {
		if id != None && keys[i] >= hashed && d.names[id] != names[i] {
			ids[i] = None
		}
	}
}

// renumber gives each id the number at its place in numbers, which must hold each number once.
func (d *IDs) renumber(numbers []int32) {
	names := make([]string, len(d.names))
	for id, name := range d.names {
		names[numbers[id]] = name
	}
	for i, s := range d.slots {
		if s.key != 0 {
			d.slots[i].id = numbers[s.id]
		}
	}
	d.names = names
}

// Name returns the text of an id, and "" for None.
func (d *IDs) Name(id int32) string {
	if id == None {
		return ""
	}
	return d.names[id]
}

// Join returns the text of several ids as the plain CSV writes them.
func (d *IDs) Join(ids []int32) string {
	if len(ids) == 1 {
		return d.names[ids[0]]
	}
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = d.names[id]
	}
	return strings.Join(names, SkillSeparator)
}

// Names returns every id's text, by number. The caller must not change it.
func (d *IDs) Names() []string { return d.names }

// Len returns the number of ids.
func (d *IDs) Len() int { return len(d.names) }
