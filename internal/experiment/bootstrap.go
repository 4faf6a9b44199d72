package experiment

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/knowtrace/knowtrace/engine/metrics"
)

// The metrics, in the order of a scores value.
const (
	auc = iota
	accuracy
	logLoss
	rmse
	calibrationError
	metricCount
)

type scores [metricCount]float64

// sample is predictions arranged so that every metric, under any weights of the
// students, takes one pass and no sorting.
type sample struct {
	sums   []studentSums
	wrong  []int32 // the student of each wrong answer, by rising probability
	rights []rightAnswer
}

type studentSums struct {
	student                      int32
	answers, hits, loss, squares float64
	gap                          [metrics.Bins]float64 // probability minus outcome
}

// rightAnswer outranks wrong[:below] and ties with wrong[below:notAbove].
type rightAnswer struct {
	student, below, notAbove int32
}

// newSample takes the answers that are marked. Those of one student must lie together.
func newSample(probability []float64, correct []bool, student []int32, marked []bool) *sample {
	type ranked struct {
		probability float64
		student     int32
	}
	s := &sample{}
	var wrong, right []ranked
	for a, p := range probability {
		if !marked[a] {
			continue
		}
		if len(s.sums) == 0 || s.sums[len(s.sums)-1].student != student[a] {
			s.sums = append(s.sums, studentSums{student: student[a]})
		}
		s.sums[len(s.sums)-1].add(p, correct[a])
		if correct[a] {
			right = append(right, ranked{p, student[a]})
		} else {
			wrong = append(wrong, ranked{p, student[a]})
		}
	}
	rising := func(a, b ranked) int { return cmp.Compare(a.probability, b.probability) }
	slices.SortFunc(wrong, rising)
	slices.SortFunc(right, rising)
	s.wrong, s.rights = make([]int32, len(wrong)), make([]rightAnswer, len(right))
	for i, w := range wrong {
		s.wrong[i] = w.student
	}
	below, notAbove := 0, 0
	for i, r := range right {
		for notAbove < len(wrong) && wrong[notAbove].probability <= r.probability {
			notAbove++
		}
		for below < notAbove && wrong[below].probability < r.probability {
			below++
		}
		s.rights[i] = rightAnswer{r.student, int32(below), int32(notAbove)}
	}
	return s
}

func (s *studentSums) add(p float64, correct bool) {
	miss := p
	if correct {
		miss = p - 1
	}
	if (p >= 0.5) == correct {
		s.hits++
	}
	s.answers++
	s.loss -= math.Log1p(-math.Abs(miss))
	s.squares += miss * miss
	s.gap[metrics.BinOf(p)] += miss
}

// lanes draws are scored in one pass, which shares the reading of the answers.
const lanes = 4

// weights says how often each student occurs in each of a few draws.
type weights [][lanes]uint32

// score is metrics.Summarize of each draw. It needs len(s.wrong)+1 entries of scratch.
func (s *sample) score(w, scratch weights) (result [lanes]scores) {
	for lane, area := range s.auc(w, scratch) {
		var total studentSums
		for i := range s.sums {
			sums := &s.sums[i]
			times := float64(w[sums.student][lane])
			total.answers += times * sums.answers
			total.hits += times * sums.hits
			total.loss += times * sums.loss
			total.squares += times * sums.squares
			for bin := range sums.gap {
				total.gap[bin] += times * sums.gap[bin]
			}
		}
		gap, n := 0.0, total.answers
		for _, bin := range total.gap {
			gap += math.Abs(bin)
		}
		result[lane] = scores{area, total.hits / n, total.loss / n, math.Sqrt(total.squares / n), gap / n}
	}
	return result
}

// auc is written out lane by lane, so that the sums stay in registers.
func (s *sample) auc(w, wrongBefore weights) (area [lanes]float64) {
	var a, b, c, d uint32
	wrongBefore[0] = [lanes]uint32{}
	for i, student := range s.wrong {
		times, next := &w[student], &wrongBefore[i+1]
		a, b, c, d = a+times[0], b+times[1], c+times[2], d+times[3]
		next[0], next[1], next[2], next[3] = a, b, c, d
	}
	var winsA, winsB, winsC, winsD uint64 // doubled, as a tie counts half
	for _, r := range s.rights {
		times, below, notAbove := &w[r.student], &wrongBefore[r.below], &wrongBefore[r.notAbove]
		winsA += uint64(times[0]) * uint64(below[0]+notAbove[0])
		winsB += uint64(times[1]) * uint64(below[1]+notAbove[1])
		winsC += uint64(times[2]) * uint64(below[2]+notAbove[2])
		winsD += uint64(times[3]) * uint64(below[3]+notAbove[3])
	}
	for lane, wins := range [lanes]uint64{winsA, winsB, winsC, winsD} {
		wrong, answers := float64(wrongBefore[len(s.wrong)][lane]), 0.0
		for i := range s.sums {
			answers += float64(w[s.sums[i].student][lane]) * s.sums[i].answers
		}
		area[lane] = float64(wins) / 2 / wrong / (answers - wrong)
	}
	return area
}

// bootstrap resamples students. Every sample gets the same draws, so differences are paired.
type bootstrap struct {
	students, draws int
	seed            uint64
	threads         int
}

// weigh fills in the draws from first on. Draw 0 is the data itself.
func (b bootstrap) weigh(w weights, first int) {
	clear(w)
	for lane := range lanes {
		random := rand.New(rand.NewPCG(b.seed, uint64(first+lane)))
		for student := range w {
			if first+lane > 0 {
				student = random.IntN(len(w))
			}
			w[student][lane]++
		}
	}
}

// replicates holds the scores of the data itself, and then of each draw.
type replicates []scores

// run returns the replicates of each sample.
func (b bootstrap) run(ctx context.Context, samples []*sample) ([]replicates, error) {
	all, longest := make([]replicates, len(samples)), 0
	for i, s := range samples {
		all[i], longest = make(replicates, b.draws+1), max(longest, len(s.wrong))
	}
	var group errgroup.Group
	for thread := range min(b.threads, b.draws/lanes+1) {
		group.Go(func() error {
			w, scratch := make(weights, b.students), make(weights, longest+1)
			for first := thread * lanes; first <= b.draws && ctx.Err() == nil; first += b.threads * lanes {
				b.weigh(w, first)
				for i, s := range samples {
					result := s.score(w, scratch)
					copy(all[i][first:], result[:])
				}
			}
			return ctx.Err()
		})
	}
	return all, group.Wait()
}

// plus returns r + factor x other.
func (r replicates) plus(factor float64, other replicates) replicates {
	sum := make(replicates, len(other))
	copy(sum, r)
	for draw := range sum {
		for metric := range sum[draw] {
			sum[draw][metric] += factor * other[draw][metric]
		}
	}
	return sum
}
