package experiment

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph/device"
)

// Local runs jobs side by side on this machine. The zero value fills all cores of the CPU.
type Local struct {
	Threads int
	Cards   []device.Card
	Jobs    int // the most at once; 0 is one for each thread, as far as memory allows
}

const (
	// A batch cannot fill a card, so this many jobs may share one.
	jobsPerCard = 8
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
		width = jobsPerCard * len(l.Cards)
	}
	if l.Jobs > 0 {
		width, memory = l.Jobs, min(memory, math.MaxInt64/generosity)*generosity
	}
	for _, j := range jobs {
		width = int(min(int64(width), memory/(bytesPerJob+bytesPerAnswer*int64(j.data.train.Len()))))
	}
	return max(width, 1)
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
	for {
		for ; len(jobs) > 0 && running < width && ctx.Err() == nil; jobs = jobs[1:] {
			j, held := jobs[0], lease{threads: max(1, freeThreads/min(width-running, len(jobs))), card: -1}
			on := model.Compute{Threads: held.threads}
			if len(l.Cards) > 0 && j.Settings.Network != nil {
				held.card = slices.Index(cardLoad, slices.Min(cardLoad))
				on.Card = l.Cards[held.card]
				cardLoad[held.card]++
			}
			running, freeThreads = running+1, freeThreads-held.threads
			go func() {
				held.err = runHere(ctx, f, j, on, t)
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
