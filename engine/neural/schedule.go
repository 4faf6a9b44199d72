package neural

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// schedule cuts histories into windows and deals them into batches.
type schedule struct {
	windows []window // longest first
	answers int      // that are learnt from
	batch   int
	seed    uint64
}

func longerFirst(a, b window) int { return cmp.Or(b.length-a.length, a.first-b.first) }

// newSchedule covers the scored answers. A window starts with some of the context that comes before them, to warm its state up.
func newSchedule(train datasets.Holdout, length, batch int, seed uint64) *schedule {
	s, warmUp := &schedule{answers: train.CountScored(), batch: batch, seed: seed}, length/4
	for student := range train.Log.Students {
		for first, end := train.Log.History(student); first < end; first += length {
			next := first
			for next < end && !train.Scores(next) {
				next++
			}
			if first = max(first, next-warmUp); next < end {
				s.windows = append(s.windows, window{first, min(length, end-first)})
			}
		}
	}
	slices.SortFunc(s.windows, longerFirst)
	return s
}

func (s *schedule) steps() int { return numeric.CeilDiv(len(s.windows), s.batch) }

// ofRate turns the warm-up and the annealing from epochs into steps. Neither depends on Epochs, so a fit can be resumed with more.
func (s *schedule) ofRate(n model.Network) device.Schedule {
	const floor = 0.1
	steps := func(epochs float64) int { return int(min(math.Ceil(epochs*float64(s.steps())), math.MaxInt32)) }
	return device.Schedule{Warmup: steps(n.Warmup), End: steps(n.Warmup + n.Anneal), Floor: floor}
}

func (s *schedule) capacity() graph.Capacity {
	c := graph.Capacity{Windows: min(s.batch, len(s.windows)), Longest: s.windows[0].length}
	for _, w := range s.windows[:c.Windows] {
		c.Answers += w.length
	}
	return c
}

// epoch returns the batches of one epoch. They depend only on the seed and its number.
func (s *schedule) epoch(number int) [][]window {
	random, windows := rand.New(rand.NewPCG(s.seed, uint64(number))), slices.Clone(s.windows)
	random.Shuffle(len(windows), func(i, j int) { windows[i], windows[j] = windows[j], windows[i] })
	batches := slices.Collect(slices.Chunk(s.alikeTogether(windows), s.batch))
	for _, batch := range batches {
		slices.SortFunc(batch, longerFirst)
	}
	random.Shuffle(len(batches), func(i, j int) { batches[i], batches[j] = batches[j], batches[i] })
	return batches
}

// alikeTogether puts windows of like length together, the longest first, and otherwise keeps
// their order. A step lasts as long as its longest window, so a batch should hold no others.
func (s *schedule) alikeTogether(shuffled []window) []window {
	const alike = 8
	next := make([]int, s.windows[0].length/alike+1) // by class of length: its next place
	for place, w := range slices.Backward(s.windows) {
		next[w.length/alike] = place
	}
	sorted := make([]window, len(shuffled))
	for _, w := range shuffled {
		sorted[next[w.length/alike]] = w
		next[w.length/alike]++
	}
	return sorted
}
