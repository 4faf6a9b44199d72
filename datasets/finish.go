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
	meaning, err := l.Times.Settle()
	if err != nil {
		return fmt.Errorf("%s: %w", l.Sources[layout.Time], err)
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
		r.rows.time = column[float64]{}
	}
	d := r.rows.group()
	if chosen := r.options.Columns[OrderColumn]; chosen != "" && chosen != NoColumn {
		d.sort(ctx, d.order, d.Time)
	} else {
		d.sort(ctx, d.Time, d.order)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if r.options.Rows != AsIs {
		m := merger{draft: d, orderIsEvent: r.orderIsEvent}
		if err := m.merge(); err != nil {
			return nil, fmt.Errorf("%s: %w", r.reading.Files[0].Path, err)
		}
		r.reading.MergedRows, r.reading.Clashes = m.merged, m.clashes
	}
	if r.clock == "" || isConstant(d.Time) {
		d.Time = nil
	}
	if !r.itemColumns {
		d.renumberItems()
	}
	if path := r.options.SkillsFile; path != "" {
		if err := r.applySkills(ctx, d.Log, path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	d.renumberSkills()
	return d.Log, ctx.Err()
}

func isConstant(times []float64) bool {
	first := slices.IndexFunc(times, func(t float64) bool { return !math.IsNaN(t) })
	return first < 0 || !slices.ContainsFunc(times, func(t float64) bool { return t != times[first] && !math.IsNaN(t) })
}
