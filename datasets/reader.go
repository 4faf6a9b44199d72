package datasets

import (
	"context"
	"errors"
	"fmt"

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

	memory         layout.Memory
	keys           map[string]layout.Key // by path
	labels         map[string]bool       // of the files whose students have no ids
	ranks          *cell.Ranks
	orderIsEvent   bool
	orderSeparates bool
	orderRestarts  bool   // with each skill, in every file that has an order
	itemColumns    bool   // a matrix gave its items an order
	clock, steps   string // a file whose times are clock times, and one whose times only give an order
	clocks         clocks
}

func newReader(options ReadOptions) *reader {
	return &reader{options: options, reading: &Reading{LeftOut: map[Reason]int{}, threshold: options.Threshold}, orderIsEvent: true, orderRestarts: true,
		keys: map[string]layout.Key{}, labels: map[string]bool{}}
}

// take adds the answers of an open file, read as options say.
func (r *reader) take(ctx context.Context, path string, file *grid.File, options ReadOptions) error {
	l, err := r.detect(ctx, file, options)
	if err != nil {
		return err
	}
	if l.Ranks != nil {
		if r.ranks == nil {
			r.ranks = l.Ranks
		}
		r.ranks.Numbers, l.Ranks, r.orderIsEvent = l.Ranks.Numbers, r.ranks, r.orderIsEvent && l.OrderIsEvent
		r.orderSeparates = r.orderSeparates || l.OrderSeparates
		r.orderRestarts = r.orderRestarts && l.OrderRestarts
	}
	r.itemColumns = r.itemColumns || l.Items != nil
	first := r.rows.len()
	in := newIntake(&r.rows, &r.intern, file, l)
	in.numberLines = options.NumberLines
	if err := in.run(ctx); err != nil {
		return err
	}
	if r.rows.len() == first && l.Copies == 0 {
		if options.asking {
			return errors.New("it holds no questions")
		}
		return errors.New("it holds no answers" + leftOutClause(l.LeftOut))
	}
	if l.Anonymous {
		in.unnamed.label = in.label(path)
		if r.labels[in.unnamed.label] {
			return errors.New("it has the same name and the same answers as a file before it")
		}
		r.labels[in.unnamed.label] = true
		r.rows.addUnnamed(in.unnamed)
	}
	if len(r.reading.Files) == 0 {
		r.reading.Spelling.Columns = l.WholeColumns()
	}
	if l.Times != nil {
		if err := r.settleTimes(l, in.ifDayFirst, first, path); err != nil {
			return err
		}
	}
	r.reading.add(displayName(path), file, l, r.rows.len()-first, in.returning)
	return nil
}

func (r *reader) detect(ctx context.Context, file *grid.File, options ReadOptions) (*layout.Layout, error) {
	if path := options.Key; path != "" && r.keys[path] == nil {
		key, err := readKey(ctx, path)
		if err != nil {
			return nil, fmt.Errorf("--key %s: %w", path, err)
		}
		r.keys[path] = key
	}
	given := options.layout()
	given.Key, given.Memory = r.keys[options.Key], &r.memory
	return layout.Detect(file, given)
}

func readKey(ctx context.Context, path string) (layout.Key, error) {
	file, err := grid.Open(ctx, path, "")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return layout.ReadKey(file)
}
