package datasets

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/layout"
)

// settleTimes turns the provisional times of a file's rows into seconds.
func (r *reader) settleTimes(l *layout.Layout, ifDayFirst []dayShift, first int, path string) error {
	source := l.Sources[layout.Time]
	meaning, err := l.Times.Settle()
	if err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	l.Sources[layout.Time] += " (" + meaning.About + ")"
	if meaning.Doubt != "" {
		l.Remarks = append(l.Remarks, meaning.Doubt)
	}
	times := &r.rows.time
	if meaning.DayFirst {
		for _, shift := range ifDayFirst {
			*times.at(int(shift.row)) += float64(shift.days) * 24 * 60 * 60
		}
	}
	timed := 0
	for row := first; row < times.length; row++ {
		if value := times.at(row); meaning.Constant {
			*value = math.NaN()
		} else if !math.IsNaN(*value) {
			*value = meaning.Unit.Seconds(*value + meaning.Shift)
			timed++
		}
	}
	if timed == 0 {
		return nil
	}
	file := span{first, r.rows.len()}
	if meaning.MayBeDurations && !l.TimeIsMoment && !r.options.ordersFirst() && !r.options.asking {
		if err := r.rows.checkOrder(file); err != nil {
			return fmt.Errorf("%s: %w", source, err)
		}
	}
	if l.Items == nil && !r.options.asking && r.rows.turnIfNewestFirst(file) {
		l.Remarks = append(l.Remarks, "the rows run from the newest to the oldest, so those with the same time were taken from the bottom up")
	}
	if meaning.IsCount {
		r.clocks.anyCount = true
	} else {
		r.clocks.add(&r.rows, file)
	}
	r.reading.WithoutTime += r.rows.len() - first - timed
	if meaning.Unit == cell.Steps {
		r.steps = displayName(path)
	} else {
		r.clock = displayName(path)
	}
	if r.steps != "" && r.clock != "" {
		return fmt.Errorf("%s has clock times, but those of %s give only an order: give --time-unit or --dates, or '--time none'", r.clock, r.steps)
	}
	return nil
}

// finish orders and merges the rows.
func (r *reader) finish(ctx context.Context) (*Log, error) {
	if r.clock == "" && r.steps == "" {
		r.rows.time = chunked[float64]{}
	}
	r.clocks.settle(&r.rows)
	d := r.rows.group()
	if r.orderRestarts && d.order != nil && d.Time != nil {
		d.keepSkillsTogether()
	}
	if r.options.ordersFirst() {
		d.sort(ctx, d.order, d.Time)
	} else {
		d.sort(ctx, d.Time, d.order)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if r.options.Rows != AsIs {
		m := merger{draft: d, orderIsEvent: r.orderIsEvent, orderSeparates: r.orderSeparates, byTime: !r.options.ordersFirst()}
		// One time on the rows of many students is that of the export.
		if d.Time != nil && (len(d.Students) < 3 || !isConstant(d.Time)) {
			m.clocks = &r.clocks
		}
		if err := m.merge(); err != nil {
			return nil, fmt.Errorf("%s: %w", r.reading.Files[0].Path, err)
		}
		r.reading.MergedRows += m.merged
		r.reading.Copies += m.copies
		r.reading.Clashes = m.clashes
	}
	d.addCopiedLines(r.memory.CopiedLines)
	r.reading.Enclosed = d.makeBundles()
	r.reading.Unfinished = d.hideUnfinished()
	r.reading.Remarks = r.rows.side.settle(d.Side, d.Len())
	if r.clock == "" || !r.options.KeepOneTime && isConstant(d.Time) {
		d.Time = nil
	}
	if !r.itemColumns {
		d.renumberItems()
	}
	if err := r.finishSkills(ctx, d.Log); err != nil {
		return nil, err
	}
	return d.Log, ctx.Err()
}

func (r *reader) finishSkills(ctx context.Context, log *Log) error {
	// Questions may name skills alone.
	if path := r.options.SkillsFile; path != "" && (!r.options.asking || log.Items.Len() > 0) {
		if err := r.applySkills(ctx, log, path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	log.renumberSkills()
	r.reading.Spelling.IDs = r.intern.respelled
	return nil
}

func isConstant(times []float64) bool {
	first := slices.IndexFunc(times, func(t float64) bool { return !math.IsNaN(t) })
	return first < 0 || !slices.ContainsFunc(times, func(t float64) bool { return t != times[first] && !math.IsNaN(t) })
}
