package datasets

import (
	"cmp"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// SampleForTwins returns students of each log who have about so many answers in all. It chooses them by a min-hash
// of their answers, so two twins are mostly both in or both out, where chance would rarely take a pair.
func SampleForTwins(answers int, logs ...*Log) (samples []*Log) {
	type student struct {
		key         uint64
		log, number int
	}
	var students []student
	for l, log := range logs {
		names := &IDs{}
		ids, hashes := sharedIDs(log, names), make([]uint64, names.Len())
		for id, name := range names.Names() {
			hash := fnv.New64a()
			hash.Write([]byte(name))
			hashes[id] = hash.Sum64()
		}
		for s := range log.Students {
			least := uint64(math.MaxUint64)
			for a := log.Starts[s]; a < log.Starts[s+1]; a++ {
				least = min(least, scramble(hashes[ids[a]]+uint64(numeric.Bit(log.Correct[a]))))
			}
			students = append(students, student{scramble(least), l, s}) // or long histories would come first
		}
	}
	slices.SortStableFunc(students, func(a, b student) int { return cmp.Compare(a.key, b.key) })
	chosen := make([][]bool, len(logs))
	for l, log := range logs {
		chosen[l] = make([]bool, len(log.Students))
	}
	for i := 0; i < len(students) && answers > 0; i++ {
		first, end := logs[students[i].log].History(students[i].number)
		chosen[students[i].log][students[i].number], answers = true, answers-(end-first)
	}
	for l, log := range logs {
		samples = append(samples, log.Select(func(s, _ int) bool { return chosen[l][s] }))
	}
	return samples
}

// scramble spreads every bit over all others.
func scramble(x uint64) uint64 { return rand.NewPCG(x, x).Uint64() }
