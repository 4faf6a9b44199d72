package features

import (
	"math/bits"

	"github.com/knowtrace/knowtrace/datasets"
)

// repeatedKeys holds every key that came twice, and a few others. Most keys come once, and so need no place in a map.
type repeatedKeys []struct{ once, twice uint32 } // a bit of each for the last bits of a key; the length is a power of two

// findRepeated looks at the answers of students 0, every, 2 every and so on.
func findRepeated(log *datasets.Log, items, every int) repeatedKeys {
	r, w := make(repeatedKeys, 2<<bits.Len(uint(log.Len()/every))), walker{log, make([]visits, items+1)}
	for student := 0; student < len(log.Students); student += every {
		w.walk(student, func(_ int, k *keys) {
			for _, key := range k {
				word, bit := r.place(key)
				r[word].twice |= r[word].once & bit
				r[word].once |= bit
			}
		})
	}
	return r
}

func (r repeatedKeys) place(key int32) (word int, bit uint32) {
	return int(key>>5) & (len(r) - 1), 1 << (key & 31)
}

func (r repeatedKeys) mayHold(key int32) bool {
	word, bit := r.place(key)
	return r[word].twice&bit != 0
}
