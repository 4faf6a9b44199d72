package datasets

import (
	"fmt"
	"math"
	"slices"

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
func ParseTime(text string) (float64, error) {
	var times cell.Times
	value, _, err := times.Parse(text)
	if err != nil {
		return 0, err
	}
	meaning, err := times.Settle()
	if err != nil || math.IsNaN(value) || meaning.Unit == cell.Steps {
		return 0, fmt.Errorf("%s is no clock time: write it as 2027-01-31T09:00:00Z", cell.Quote(text))
	}
	return meaning.Unit.Seconds(value), nil
}
