package datasets

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
)

// Until returns the log as it stood at a time, in seconds: each history ends before its first answer that is later.
// Students who are left with no answer stay. NaN cuts nothing.
func (l *Log) Until(seconds float64) *Log {
	if l.Time == nil || math.IsNaN(seconds) {
		return l
	}
	starts, rows := []int{0}, make([]int32, 0, l.Len())
	for s := range l.Students {
		for a, end := l.History(s); a < end && !(l.Time[a] > seconds); a++ {
			rows = append(rows, int32(a))
		}
		starts = append(starts, len(rows))
	}
	return l.Gather(slices.Clone(l.Students), starts, rows)
}

// ParseTime reads one clock time as a file's would be read, into seconds since 1970. A time without a zone is in UTC.
func ParseTime(text string) (float64, error) { return ReadOptions{}.ParseTime(text) }

// ParseTime is ParseTime with the options' unit of numbers and order of dates.
func (o ReadOptions) ParseTime(text string) (float64, error) {
	times := cell.Times{Order: o.Dates}
	if _, isNumber := cell.Number(text); isNumber {
		times.Unit = o.TimeUnit
	}
	value, ifDayFirst, err := times.Parse(text)
	if err != nil {
		return 0, err
	}
	meaning, err := times.Settle()
	if err != nil || math.IsNaN(value) || meaning.Unit == cell.Steps {
		return 0, fmt.Errorf("%s is no clock time: write it as 2027-01-31T09:00:00Z", cell.Quote(text))
	}
	if meaning.DayFirst {
		value += float64(ifDayFirst) * 24 * 60 * 60
	}
	return meaning.Unit.Seconds(value + meaning.Shift), nil
}

// FormatTime writes seconds since 1970 as ParseTime reads them.
func FormatTime(seconds float64) string {
	return time.UnixMicro(int64(math.Round(seconds * 1e6))).UTC().Format(time.RFC3339Nano)
}
