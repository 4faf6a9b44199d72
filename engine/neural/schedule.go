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
	windows []ownWindow // longest first
	answers int         // that are learnt from
	rows    int         // of all windows, with their context
	steps   int         // in an epoch
	batch   int         // windows in a step, or 0 if steps have equally many answers
	parts   int         // of an epoch
	seed    uint64
}

// ownWindow is a window with the number of its student.
type ownWindow struct {
	window
	student int32
}

func longerFirst(a, b ownWindow) int { return cmp.Or(b.length-a.length, a.first-b.first) }

// newSchedule covers the scored answers. A window starts with some of the context that comes before them, to warm its state up.
// With more than one part, each part of an epoch holds only some of the students.
func newSchedule(train datasets.Holdout, length, batch, parts int, seed uint64) *schedule {
	s, warmUp := &schedule{answers: train.CountScored(), seed: seed}, length/4
	for student := range train.Log.Students {
		for first, end := train.Log.History(student); first < end; first += length {
			next := first
			for next < end && !train.Scores(next) {
				next++
			}
			if first = max(first, next-warmUp); next < end {
				s.windows = append(s.windows, ownWindow{window{first, min(length, end-first)}, int32(student)})
				s.rows += min(length, end-first)
			}
		}
	}
	slices.SortFunc(s.windows, longerFirst)
	if batch > 0 {
		s.steps = numeric.CeilDiv(len(s.windows), batch)
	} else {
		s.steps = min(len(s.windows), numeric.CeilDiv(s.rows, answersInStep(s.answers)))
	}
	if s.parts = min(parts, s.steps); s.parts == 1 {
		s.batch = batch
	}
	return s
}

// answersInStep grows with the root of the data, so that an epoch gets both more steps and surer ones.
func answersInStep(answers int) int {
	const perRoot, least, most = 5, 1000, 16_000
	return min(max(int(perRoot*math.Sqrt(float64(answers))), least), most)
}

// ofRate turns the warm-up and the annealing from epochs into steps. Neither depends on Epochs, so a fit can be resumed with more.
func (s *schedule) ofRate(n model.Network) device.Schedule {
	const floor = 0.1
	steps := func(epochs float64) int { return int(min(math.Ceil(epochs*float64(s.steps)), math.MaxInt32)) }
	return device.Schedule{Warmup: steps(n.Warmup), End: steps(n.Warmup + n.Anneal), Floor: floor}
}

func (s *schedule) capacity() graph.Capacity {
	c := graph.Capacity{Windows: min(s.batch, len(s.windows)), Longest: s.windows[0].length}
	if s.batch > 0 {
		c.Answers = rowsOf(s.windows[:c.Windows])
		return c
	}
	c.Answers = min(s.rows, s.rows/s.steps+2*(c.Longest+1)) // each of the two deals may overshoot by a window
	room := c.Answers
	for _, w := range slices.Backward(s.windows) {
		if room -= w.length; room >= 0 {
			c.Windows++
		}
	}
	return c
}

func rowsOf(windows []ownWindow) (rows int) {
	for _, w := range windows {
		rows += w.length
	}
	return rows
}

// part is some consecutive steps, each with its windows, longest first.
type part [][]ownWindow

// epoch returns the steps of one epoch. They depend only on the seed and its number.
func (s *schedule) epoch(number int) (parts []part) {
	random, windows := rand.New(rand.NewPCG(s.seed, uint64(number))), slices.Clone(s.windows)
	if s.batch > 0 {
		batches := slices.Collect(slices.Chunk(s.alikeTogether(shuffled(random, windows)), s.batch))
		parts = []part{shuffled(random, batches)}
	} else {
		if s.parts > 1 {
			rank := random.Perm(int(slices.MaxFunc(windows, func(a, b ownWindow) int { return int(a.student - b.student) }).student) + 1)
			slices.SortFunc(windows, func(a, b ownWindow) int { return cmp.Or(rank[a.student]-rank[b.student], a.first-b.first) })
		}
		for steps := range slices.Chunk(deal(windows, s.steps), numeric.CeilDiv(s.steps, s.parts)) {
			parts = append(parts, deal(shuffled(random, slices.Concat(steps...)), len(steps)))
		}
	}
	for _, p := range parts {
		for _, batch := range p {
			slices.SortFunc(batch, longerFirst)
		}
	}
	return parts
}

func shuffled[T any](random *rand.Rand, values []T) []T {
	random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	return values
}

// deal cuts windows, in their order, into that many batches of nearly equal answers. None is empty.
func deal(windows []ownWindow, count int) (batches part) {
	total, dealt := rowsOf(windows), 0
	for n := 1; n <= count; n++ {
		size := 0
		for size == 0 || dealt*count < total*n && len(windows)-size > count-n {
			dealt += windows[size].length
			size++
		}
		batches, windows = append(batches, windows[:size]), windows[size:]
	}
	return batches
}

// alikeTogether puts windows of like length together, the longest first, and otherwise keeps
// their order. A step lasts as long as its longest window, so a batch should hold no others.
func (s *schedule) alikeTogether(shuffled []ownWindow) []ownWindow {
	const alike = 8
	next := make([]int, s.windows[0].length/alike+1) // by class of length: its next place
	for place, w := range slices.Backward(s.windows) {
		next[w.length/alike] = place
	}
	sorted := make([]ownWindow, len(shuffled))
	for _, w := range shuffled {
		sorted[next[w.length/alike]] = w
		next[w.length/alike]++
	}
	return sorted
}
