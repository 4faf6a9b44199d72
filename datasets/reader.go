package datasets

import (
	"context"
	"errors"
	"slices"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
	"github.com/knowtrace/knowtrace/datasets/internal/layout"
)

// reader gathers the rows of one file after another.
type reader struct {
	options ReadOptions
	reading *Reading
	rows    staging
	intern  interner

	ranks        *cell.Ranks
	orderIsEvent bool
	itemColumns  bool     // a matrix gave its items an order
	clock, steps string   // a file whose times are clock times, and one whose times only give an order
	anonymous    []string // the labels of files whose students have no ids
}

func newReader(options ReadOptions) *reader {
	return &reader{options: options, reading: &Reading{LeftOut: map[Reason]int{}, threshold: options.Threshold}, orderIsEvent: true}
}

// take adds the answers of an open file, read as options say.
func (r *reader) take(ctx context.Context, path string, file *grid.File, options ReadOptions) error {
	l, err := layout.Detect(file, options.layout())
	if err != nil {
		return err
	}
	if l.Ranks != nil {
		if r.ranks == nil {
			r.ranks = l.Ranks
		}
		r.ranks.Numbers, l.Ranks, r.orderIsEvent = l.Ranks.Numbers, r.ranks, r.orderIsEvent && l.OrderIsEvent
	}
	r.itemColumns = r.itemColumns || l.Items != nil
	first := r.rows.len()
	in := newIntake(&r.rows, &r.intern, file, l)
	if err := in.run(ctx); err != nil {
		return err
	}
	if r.rows.len() == first {
		return errors.New("it holds no answers" + leftOutClause(l.LeftOut))
	}
	if l.Anonymous {
		label := in.nameStudents(path)
		if slices.Contains(r.anonymous, label) {
			return errors.New("it has the same name and the same answers as a file before it")
		}
		r.anonymous = append(r.anonymous, label)
	}
	if l.Times != nil {
		if err := r.settleTimes(l, in.ifDayFirst, first, path); err != nil {
			return err
		}
	}
	r.reading.add(displayName(path), file, l, r.rows.len()-first, in.returning)
	return nil
}
