package features

import (
	"math/bits"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// The kinds of path that end in a question. The order is that of their effects among the features.
const (
	twoSkills    = iota // its skills, and those of the answer before
	threeSkills         // and of the one before that
	fourSkills          // and so on
	twoItems            // its item, and that of the answer before
	threeItems          // and so on
	afterOutcome        // twoItems, and the outcome of the answer before
	attempt             // its item, and how often the student has tried that
	pathKinds
)

// reach is how many of the last answers a question is linked with.
const reach = 8

// keys names each path that ends in a question, and then the link of its item with each of the last ones.
type keys [pathKinds + reach]int32

// A key is a hash of keyBits bits, or noKey where there is no item to make it of. Models and states hold keys, so the hash must not change.
const (
	keyBits = 30
	noKey   = 1 << keyBits
)

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xd1b54a32d192ed03)
	return high ^ low
}

func keyOf(hash uint64) int32 { return int32(hash >> (64 - keyBits)) }

func hashOfSkills(skills []int32) uint64 {
	hash := uint64(1)
	for _, skill := range skills {
		hash = mix(hash, uint64(skill))
	}
	return hash
}

// route is a student's last answers, the latest first. The zero value is the start of a history.
type route struct {
	Skills    [3]uint64    // hashes
	Items     [reach]int32 // item+1, so 0 is datasets.None
	LastRight bool
}

func (r *route) add(item int32, skills uint64, correct bool) {
	copy(r.Items[1:], r.Items[:])
	r.Skills, r.Items[0], r.LastRight = [...]uint64{skills, r.Skills[0], r.Skills[1]}, item+1, correct
}

// keys gives those of the next question: its item, the student's earlier attempts at that, and the hash of its skills.
func (r *route) keys(item int32, attempts int, skills uint64, k *keys) {
	const mostAttempts = 4
	for i, before := range r.Skills {
		skills = mix(skills, before)
		k[twoSkills+i] = keyOf(skills)
	}
	if item == datasets.None {
		for i := twoItems; i < len(k); i++ {
			k[i] = noKey
		}
		return
	}
	item++
	then := func(hash uint64, kind int, value int32) uint64 {
		hash = mix(hash, uint64(kind)<<32|uint64(value))
		k[kind] = keyOf(hash)
		return hash
	}
	then(uint64(item), attempt, int32(min(attempts, mostAttempts)))
	pair := then(uint64(item), twoItems, r.Items[0])
	then(pair, threeItems, r.Items[1])
	then(pair, afterOutcome, int32(numeric.Bit(r.LastRight)))
	for i, other := range r.Items {
		key := keyOf(mix(uint64(min(item, other)), pathKinds<<32|uint64(max(item, other)))) // the same from both ends
		if other == 0 || other == item {
			key = noKey
		}
		k[pathKinds+i] = key
	}
}
