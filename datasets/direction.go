package datasets

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// turnIfNewestFirst reverses the rows of a file in which no student's times ever rise and some
// fall, so that rows with the same time come in the order in which they were given too.
func (s *staging) turnIfNewestFirst(file span) (turned bool) {
	latest := map[int32]float64{} // most files rise within their first rows
	falls, ties := false, false
	for row := file.first; row < min(file.end, s.time.length); row++ {
		student, time := *s.student.at(row), *s.time.at(row)
		if math.IsNaN(time) {
			continue
		}
		if before, isKnown := latest[student]; isKnown {
			if time > before {
				return false
			}
			falls, ties = falls || time < before, ties || time == before
		}
		latest[student] = time
	}
	if !falls || !ties {
		return false
	}
	s.reverse(file)
	return true
}

var errDurations = errors.New("its values would reorder the students' answers, and may be durations: " +
	"if they are how long each answer took, give '--time none' to keep the order of the file; " +
	"if they say when it was given, give '--time-unit order', or their unit as --time-unit")

// numberedRow is a row whose time is a plain number.
type numberedRow struct {
	student, item int32
	order, number float64
}

// checkOrder refuses times that are plain numbers, unless they change no history or show themselves to be an order.
// Durations as an order would leak outcomes, since wrong answers take longer.
func (s *staging) checkOrder(file span) error {
	if s.order.length <= file.first && s.neverFalls(file) {
		return nil
	}
	var rows []numberedRow
	for row := file.first; row < min(file.end, s.time.length); row++ {
		r := numberedRow{student: *s.student.at(row), item: *s.item.at(row), number: *s.time.at(row)}
		if row < s.order.length {
			r.order = *s.order.at(row)
		}
		if !math.IsNaN(r.number) {
			rows = append(rows, r)
		}
	}
	slices.SortStableFunc(rows, func(a, b numberedRow) int {
		return cmp.Or(cmp.Compare(a.student, b.student), cmp.Compare(a.order, b.order))
	})
	rises, falls := 0, 0
	for i := 1; i < len(rows); i++ {
		if rows[i].student == rows[i-1].student {
			rises += numeric.Bit(rows[i].number > rows[i-1].number)
			falls += numeric.Bit(rows[i].number < rows[i-1].number)
		}
	}
	const beyondChance = 8 // falls without a rise
	if falls == 0 || rises == 0 && falls >= beyondChance || countUp(rows, func(r numberedRow) int32 { return r.student }) ||
		countUp(rows, func(numberedRow) int32 { return 0 }) {
		return nil
	}
	return errDurations
}

func (s *staging) neverFalls(file span) bool {
	latest := slices.Repeat([]float64{math.Inf(-1)}, s.students.Len())
	for row := file.first; row < min(file.end, s.time.length); row++ {
		before, time := &latest[*s.student.at(row)], *s.time.at(row)
		if time < *before {
			return false
		} else if !math.IsNaN(time) {
			*before = time
		}
	}
	return true
}

// countUp reports whether the numbers of each group run from 0 or 1 without a gap. Only the rows of one answer may share one.
func countUp(rows []numberedRow, group func(numberedRow) int32) bool {
	slices.SortFunc(rows, func(a, b numberedRow) int {
		return cmp.Or(cmp.Compare(group(a), group(b)), cmp.Compare(a.number, b.number))
	})
	for i, r := range rows {
		if i == 0 || group(r) != group(rows[i-1]) {
			if r.number != 0 && r.number != 1 {
				return false
			}
		} else if before := rows[i-1]; r.number != before.number+1 && (r.number != before.number || r.student != before.student || r.item != before.item || r.item == None) {
			return false
		}
	}
	return true
}
