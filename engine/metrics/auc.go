package metrics

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// ranked is an answer as a number that sorts by its score in float32: the score's bits, its place, and its outcome.
type ranked uint64

func (r ranked) score() uint32 { return uint32(r >> 32) }
func (r ranked) place() int    { return int(uint32(r) >> 1) }
func (r ranked) right() int    { return int(r & 1) }

// rooms spares each epoch two allocations as large as the data.
var rooms = sync.Pool{New: func() any { return new([]ranked) }}

// AUC is the chance that a right answer has a higher score than a wrong one, ties counting half.
// It is undefined unless both occur, or if a score is NaN. It takes linear time, and up to 2^31 answers.
func AUC[F float32 | float64](score []F, correct []bool) Score {
	room := rooms.Get().(*[]ranked)
	defer rooms.Put(room)
	*room = slices.Grow((*room)[:0], 2*len(score))[:2*len(score)]
	answers, spare := (*room)[:len(score)], (*room)[len(score):]
	for a, s := range score {
		if math.IsNaN(float64(s)) {
			return Score(math.NaN())
		}
		var right ranked
		if correct[a] {
			right = 1
		}
		answers[a] = ranked(orderedBits(float32(s)))<<32 | ranked(a)<<1 | right
	}
	answers = radixSort(answers, spare)

	var pairs pairCount
	_, isFloat32 := any(score).([]float32)
	for first, end := 0, 1; first < len(answers); first, end = end, end+1 {
		for end < len(answers) && answers[end].score() == answers[first].score() {
			end++
		}
		if end > first+1 && !isFloat32 {
			addClose(&pairs, answers[first:end], score)
			continue
		}
		right := 0
		for _, answer := range answers[first:end] {
			right += answer.right()
		}
		pairs.addTies(right, end-first)
	}
	return Score(float64(pairs.twiceWon) / 2 / float64(pairs.wrong) / float64(len(score)-pairs.wrong))
}

// pairCount counts the pairs of a right and a wrong answer that the right one wins, from the lowest score up.
type pairCount struct {
	twiceWon int64
	wrong    int
}

func (c *pairCount) addTies(right, answers int) {
	c.twiceWon += int64(right) * int64(2*c.wrong+answers-right)
	c.wrong += answers - right
}

// addClose adds answers whose scores float32 cannot tell apart.
func addClose[F float32 | float64](c *pairCount, answers []ranked, score []F) {
	slices.SortFunc(answers, func(a, b ranked) int { return cmp.Compare(score[a.place()], score[b.place()]) })
	right, first := 0, 0
	for i, answer := range answers {
		if right += answer.right(); i+1 == len(answers) || score[answers[i+1].place()] != score[answer.place()] {
			c.addTies(right, i+1-first)
			right, first = 0, i+1
		}
	}
}

// orderedBits maps floats to integers of the same order. The two zeros map to one.
func orderedBits(x float32) uint32 {
	const sign = 1 << 31
	bits := math.Float32bits(x)
	negative := uint32(int32(bits) >> 31)
	return sign + ((bits&^sign ^ negative) - negative)
}

// radixSort sorts by score. It is several times quicker than slices.Sort here, and AUC runs twice in every epoch.
func radixSort(from, to []ranked) []ranked {
	const bits, mask = 11, 1<<11 - 1
	if len(from) < 1<<bits {
		slices.Sort(from)
		return from
	}
	var next [3][mask + 1]uint32
	for _, answer := range from {
		score := answer.score()
		next[0][score&mask]++
		next[1][score>>bits&mask]++
		next[2][score>>(2*bits)]++
	}
	for pass := range next {
		next, place, shift := &next[pass], uint32(0), (32+pass*bits)&63
		for digit, count := range next {
			next[digit], place = place, place+count
		}
		for _, answer := range from {
			digit := answer >> shift & mask
			to[next[digit]] = answer
			next[digit]++
		}
		from, to = to, from
	}
	return from
}
