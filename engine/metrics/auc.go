package metrics

import (
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// AUC is the chance that a right answer has a higher score than a wrong one, ties counting half.
// It is undefined unless both occur, or if a score is NaN. It takes linear time, and up to 2^31 answers.
func AUC[F float32 | float64](score []F, correct []bool) Score {
	if single, is := any(score).([]float32); is {
		return auc[float32, uint32](&narrowRooms, single, correct)
	}
	return auc[F, uint64](&wideRooms, score, correct)
}

// key is a score as an integer of the same width and order.
type key interface{ uint32 | uint64 }

func width[K key]() int { return 8 * int(unsafe.Sizeof(K(0))) }

// ordered turns the bits of a float into its key. The two zeros have the same.
func ordered[K key](x K) K {
	sign, negative := K(1)<<(width[K]()-1), -(x >> (width[K]() - 1))
	return sign + ((x&^sign ^ negative) - negative)
}

// The rooms spare each epoch an allocation as large as the data.
var narrowRooms, wideRooms sync.Pool

// auc needs a key as wide as the score.
func auc[F float32 | float64, K key](rooms *sync.Pool, score []F, correct []bool) Score {
	room, _ := rooms.Get().(*[]K)
	if room == nil || len(*room) < 2*len(score) {
		room = new(make([]K, 2*len(score)))
	}
	defer rooms.Put(room)
	keys, spare := (*room)[:len(score)], (*room)[len(score):]
	wrong, end := 0, len(score)-1
	for a, s := range score { // wrong answers to the front and right ones to the back, without a branch on the outcome
		if math.IsNaN(float64(s)) {
			return Score(math.NaN())
		}
		k, right := ordered(*(*K)(unsafe.Pointer(&score[a]))), numeric.Bit(correct[a])
		keys[wrong], keys[end] = k, k
		wrong, end = wrong+1-right, end-right
	}
	won := twiceWon(radixSort(keys[wrong:], spare[wrong:]), radixSort(keys[:wrong], spare))
	return Score(float64(won) / 2 / float64(wrong) / float64(len(score)-wrong))
}

// twiceWon counts each pair twice if the right answer has the higher key, and once for a tie. Both lists are sorted.
// It merges them twice side by side, once with ties won and once with ties lost, and never branches on a key.
func twiceWon[K key](right, wrong []K) int64 {
	var count, r1, w1, r2, w2 int
	for w1 < len(wrong) && r1 < len(right) || w2 < len(wrong) && r2 < len(right) {
		if w1 < len(wrong) && r1 < len(right) {
			below := numeric.Bit(wrong[w1] < right[r1])
			count, w1, r1 = count+below*(len(right)-r1), w1+below, r1+1-below
		}
		if w2 < len(wrong) && r2 < len(right) {
			below := numeric.Bit(wrong[w2] <= right[r2])
			count, w2, r2 = count+below*(len(right)-r2), w2+below, r2+1-below
		}
	}
	return int64(count)
}

// A pass of the sort takes so many bits of a key.
const bits, mask = 11, 1<<11 - 1

// radixSort returns the keys in order, in the memory of from or to. It is several times quicker than slices.Sort,
// and with a GPU the AUC of each epoch is the host's largest cost.
func radixSort[K key](from, to []K) []K {
	if len(from) < 1<<bits {
		slices.Sort(from)
		return from
	}
	low := max(0, width[K]()-3*bits) // bits that the passes leave unsorted
	var next [3][mask + 1]uint32
	for _, k := range from {
		k >>= low
		next[0][k&mask]++
		next[1][k>>bits&mask]++
		next[2][k>>(2*bits)&mask]++
	}
	to = to[:len(from)]
	for pass := range next {
		next, place, shift := &next[pass], uint32(0), low+pass*bits
		for digit, count := range next {
			next[digit], place = place, place+count
		}
		scatter(to, from, next, shift)
		from, to = to, from
	}
	for first, end := 0, 1; low > 0 && end <= len(from); end++ {
		if end == len(from) || from[end]>>low != from[first]>>low {
			if end > first+1 {
				slices.Sort(from[first:end])
			}
			first = end
		}
	}
	return from
}

// scatter puts each key at the next place for its digit. It finds four places before it fills
// them, since a processor may hold a load back until it knows where every earlier store goes.
func scatter[K key](to, from []K, next *[mask + 1]uint32, shift int) {
	shift &= width[K]() - 1
	take := func(k K) uint32 {
		place := &next[k>>shift&mask]
		*place++
		return *place - 1
	}
	for ; len(from) >= 4; from = from[4:] {
		a, b, c, d := from[0], from[1], from[2], from[3]
		i, j, k, l := take(a), take(b), take(c), take(d)
		to[i], to[j], to[k], to[l] = a, b, c, d
	}
	for _, k := range from {
		to[take(k)] = k
	}
}
