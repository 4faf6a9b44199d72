// Package tutor says what a model knows of students: what each has mastered, and
// what each should be asked next. It works on any model, through its Tracer.
package tutor

import (
	"context"
	"sync"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

const (
	blockStudents = 8    // that a worker takes at a time
	batchRows     = 2048 // that it hands over at a time
	batchesAhead  = 16   // of the reader; this bounds the memory, however many rows a student has
)

// follower makes the rows of one student, whose tracer is blank. It stops once emit returns an error.
type follower[Row any] func(student int, tracer model.Student, emit func(Row) error) error

type batch[Row any] struct {
	rows      []Row
	endsBlock bool
}

// eachStudent follows students on several goroutines, each with a follower of its
// own, and gives their rows to visit in order, on the caller's goroutine. So it calls progress, if that is set.
func eachStudent[Row any](ctx context.Context, m *engine.Model, students int, on model.Compute, progress func(share float64), newFollower func() follower[Row], visit func(Row) error) error {
	blocks := (students + blockStudents - 1) / blockStudents
	lanes := make([]chan batch[Row], min(on.Workers(), blocks))
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	for w := range lanes {
		lanes[w] = make(chan batch[Row], batchesAhead)
		workers.Go(func() {
			l := lane[Row]{out: lanes[w], follow: newFollower()}
			if err := l.run(ctx, m, w*blockStudents, len(lanes)*blockStudents, students); err != nil {
				stop(err)
			}
		})
	}
	for block := 0; block < blocks; {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case next := <-lanes[block%len(lanes)]:
			for _, row := range next.rows {
				if err := visit(row); err != nil {
					return err
				}
			}
			if next.endsBlock {
				if block++; progress != nil {
					progress(float64(block) / float64(blocks))
				}
			}
		}
	}
	return nil
}

// lane is one worker of eachStudent.
type lane[Row any] struct {
	out    chan<- batch[Row]
	follow follower[Row]
	rows   []Row
}

func (l *lane[Row]) run(ctx context.Context, m *engine.Model, first, stride, students int) error {
	tracer := m.NewStudent()
	emit := func(row Row) error {
		if l.rows = append(l.rows, row); len(l.rows) < batchRows {
			return nil
		}
		return l.send(ctx, false)
	}
	for ; first < students; first += stride {
		for student := first; student < min(first+blockStudents, students); student++ {
			if err := ctx.Err(); err != nil {
				return err
			}
			tracer.Reset()
			if err := l.follow(student, tracer, emit); err != nil {
				return err
			}
		}
		if err := l.send(ctx, true); err != nil {
			return err
		}
	}
	return nil
}

func (l *lane[Row]) send(ctx context.Context, endsBlock bool) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case l.out <- batch[Row]{l.rows, endsBlock}:
		l.rows = make([]Row, 0, len(l.rows))
		return nil
	}
}

// Only returns the answers of the named students, or all of log if none is named.
// A student whom the log lacks comes after the others, with no answers.
func Only(log *datasets.Log, students []string) *datasets.Log {
	if len(students) == 0 {
		return log
	}
	wanted := map[string]bool{}
	for _, name := range students {
		wanted[name] = true
	}
	only := log.Select(func(s, _ int) bool { return wanted[log.Students[s]] })
	for _, name := range only.Students {
		delete(wanted, name)
	}
	for _, name := range students {
		if wanted[name] {
			only.Students, only.Starts, wanted[name] = append(only.Students, name), append(only.Starts, only.Len()), false
		}
	}
	return only
}
