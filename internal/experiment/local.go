package experiment

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/memo"
)

// Local runs jobs side by side on this machine. The zero value fills all cores of the CPU.
type Local struct {
	Threads int
	Cards   []device.Card
	Jobs    int // the most at once; 0 is one for each thread, as far as memory allows
}

const (
	// A batch cannot fill a card, so jobs share one: as many as there are threads to feed it, within these bounds.
	// With two, one prepares or scores while the other trains.
	leastJobsPerCard, mostJobsPerCard = 2, 16
	// Generous guesses at the memory of one job.
	bytesPerJob    = 128 << 20
	bytesPerAnswer = 300
	// Asking for more jobs overrules the guesses by this factor at most.
	generosity = 4
)

// width returns how many jobs run at once.
func (l Local) width(jobs []job, memory int64) int {
	width := model.Compute{Threads: l.Threads}.Workers()
	if len(l.Cards) > 0 && slices.ContainsFunc(jobs, func(j job) bool { return j.Settings.Network != nil }) {
		width = min(max(width/len(l.Cards), leastJobsPerCard), mostJobsPerCard) * len(l.Cards)
	}
	if l.Jobs > 0 {
		width, memory = l.Jobs, min(memory, math.MaxInt64/generosity)*generosity
	}
	for _, j := range jobs {
		width = int(min(int64(width), memory/(bytesPerJob+bytesPerAnswer*int64(j.data.train.Len()))))
	}
	return max(width, 1)
}

// queued is a job, and the table in which it shares work with the others of its fold.
type queued struct {
	job
	table *memo.Table
}

// inWaves orders jobs so that so many folds are worked on together, and the next only when their jobs have started.
// A fold's table is thus garbage soon after it is filled, however many folds there are. Within a wave the order stays.
func inWaves(jobs []job, folds int) []queued {
	place, queue := map[cohort]int{}, make([]queued, len(jobs))
	var tables []*memo.Table
	for i, j := range jobs {
		if _, met := place[j.cohort()]; !met {
			place[j.cohort()], tables = len(tables), append(tables, &memo.Table{})
		}
		queue[i] = queued{j, tables[place[j.cohort()]]}
	}
	slices.SortStableFunc(queue, func(a, b queued) int { return place[a.cohort()]/folds - place[b.cohort()]/folds })
	return queue
}

// lease is the hardware that one job holds.
type lease struct {
	threads, card int // card is -1 for the CPU
	err           error
}

// execute gives each job one thread, which is the most efficient, and shares
// out the threads that are left when there are fewer jobs than threads.
func (l Local) execute(ctx context.Context, f folder, jobs []job, t *tally) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	width, freeThreads := l.width(jobs, int64(device.HostMemory())), model.Compute{Threads: l.Threads}.Workers()
	running, cardLoad, returned := 0, make([]int, len(l.Cards)), make(chan lease)
	queue := inWaves(jobs, width)
	for {
		for ; len(queue) > 0 && running < width && ctx.Err() == nil; queue = queue[1:] {
			j, held := queue[0], lease{threads: max(1, freeThreads/min(width-running, len(queue))), card: -1}
			queue[0] = queued{} // or its table would outlive the fold
			on := model.Compute{Threads: held.threads}
			if len(l.Cards) > 0 && j.Settings.Network != nil {
				held.card = slices.Index(cardLoad, slices.Min(cardLoad))
				on.Card = l.Cards[held.card]
				cardLoad[held.card]++
			}
			running, freeThreads = running+1, freeThreads-held.threads
			go func() {
				held.err = runHere(memo.With(ctx, j.table), f, j.job, on, t)
				returned <- held
			}()
		}
		if running == 0 {
			return context.Cause(ctx)
		}
		held := <-returned
		running, freeThreads = running-1, freeThreads+held.threads
		if held.card >= 0 {
			cardLoad[held.card]--
		}
		if held.err != nil {
			cancel(held.err)
		}
	}
}

func runHere(ctx context.Context, f folder, j job, on model.Compute, t *tally) error {
	round := 0
	outcome, err := f.complete(ctx, j, on, func(p model.Progress) {
		if p.Round != round {
			round = p.Round
			t.show(fmt.Sprintf("%s, round %d", j.label, round))
		}
	})
	if err == nil {
		t.finish(j, outcome)
	}
	return err
}
