package layout

import (
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
)

// isDuration reports a column whose name may say how long an answer took, and whose values are no clock times.
func (t *table) isDuration(column int) bool {
	return durationWords.within(t.keys[column]) && !areClockTimes(t.values(column))
}

// numbersHistories tells a running number from one that starts again with each problem or session: within a student,
// and within one time if that column is given, a value comes again only at once, for another skill of the same answer.
func (t *table) numbersHistories(column, student, time int) bool {
	lastRow := map[[3]string]int{}
	for i, row := range t.sample {
		step := [3]string{row.Cell(student), row.Cell(time), row.Cell(column)}
		if last, seen := lastRow[step]; seen && last != i-1 {
			return false
		}
		lastRow[step] = i
	}
	return true
}

// holdsTimesOfDay takes shares of a day too, as a workbook stores them beside its numbered dates.
func (t *table) holdsTimesOfDay(column, date int) bool {
	isSerial := share(t.values(date), isNumber) == 1
	return share(t.values(column), func(text string) bool {
		x, isNumber := cell.Number(text)
		return cell.IsClock(text) || isSerial && isNumber && x >= 0 && x < 1
	}) == 1
}

func (t *table) useOrder(time, order, event int) {
	if time != absent {
		t.useTimes(t.export.timeUnit)
		t.TimeIsMoment = !mayBeDuration(t.keys[time]) || t.export.name != "" && strings.HasPrefix(t.keys[time], "timestamp")
		if t.clock != absent {
			t.Sources[Time] += " and " + t.names[t.clock]
		}
		// Times keep 53 bits, so larger numbers also serve as the order that breaks their ties.
		isLarge := func(text string) bool { x, _ := cell.Number(text); return x >= cell.MaxExact }
		if order == absent && share(t.values(time), isLarge) > 0 {
			order = time
		}
	}
	if order != absent {
		t.Ranks, t.OrderSeparates = &cell.Ranks{Numbers: t.numbers()}, t.keys[order] == "tieorder"
	}
	if t.OrderIsEvent = event != absent && event == order; t.OrderIsEvent {
		event = absent
	}
	t.time, t.order, t.event, t.HasEvents = time, order, event, event != absent
}

// clockColumn returns the first column, but for some, that holds clock times. Numbers need a name that says so.
func (h header) clockColumn(used []int) int {
	for column, key := range h.keys {
		values := h.values(column)
		if len(values) > 0 && !slices.Contains(used, column) && (isDate(values[0]) || words("time date").within(key)) && areClockTimes(values) {
			return column
		}
	}
	return absent
}

func isTime(text string) bool {
	_, _, err := new(cell.Times).Parse(text)
	return err == nil
}

func isDate(text string) bool {
	_, isNumber := cell.Numbers{}.Parse(text)
	return !isNumber && !cell.Missing(text) && isTime(text)
}

// areClockTimes reports whether cells are dates, or numbers that can only be clock times.
func areClockTimes(cells []string) bool {
	var times cell.Times
	for _, text := range cells {
		if _, _, err := times.Parse(text); err != nil {
			return false
		}
	}
	meaning, err := times.Settle()
	return len(cells) > 0 && (err != nil || !meaning.IsCount && !meaning.Constant && !meaning.MayBeDurations)
}
