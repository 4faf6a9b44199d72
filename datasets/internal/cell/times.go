package cell

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// DateOrder says how to read 01/02/2024.
type DateOrder string

// The orders of day and month. The zero value settles it from the column.
const (
	DayFirst   DateOrder = "day-first"
	MonthFirst DateOrder = "month-first"
)

// Unit says what the numbers of a time column count.
type Unit string

// The units of time. The zero value settles it from the size of the numbers.
const (
	Seconds      Unit = "seconds"
	Milliseconds Unit = "milliseconds"
	Microseconds Unit = "microseconds"
	Nanoseconds  Unit = "nanoseconds"
	Days         Unit = "days"  // a spreadsheet's, from the end of 1899
	Steps        Unit = "order" // no clock time at all
)

// Units returns every Unit.
func Units() []Unit { return []Unit{Seconds, Milliseconds, Microseconds, Nanoseconds, Days, Steps} }

// Times reads one column of times. What its values mean is known only at the end, from Settle.
type Times struct {
	Numbers
	Order    DateOrder
	Unit     Unit
	From1904 bool // Days count from 1904

	dates       map[string]date
	last        date
	evidence    string // the date that settled Order
	numbers     int
	least, most float64
}

// Parse returns a provisional value, NaN for none, and the days to add if the column turns out to be DayFirst.
func (t *Times) Parse(text string) (value float64, ifDayFirst int32, err error) {
	if Missing(text) {
		return math.NaN(), 0, nil
	}
	dateText, clock := cutClock(text)
	if clock == "" && t.dates == nil {
		if x, ok := t.Numbers.Parse(text); ok {
			if t.numbers++; t.numbers == 1 {
				t.least, t.most = x, x
			}
			t.least, t.most = min(t.least, x), max(t.most, x)
			return x, 0, nil
		}
	}
	seconds, ok := parseClock(clock)
	if dateText != t.last.text || dateText == "" {
		err = t.lookUp(dateText)
	}
	switch {
	case !ok || err != nil && errors.Is(err, errNoDate):
		return 0, 0, notATime(text, err == nil)
	case err != nil:
		return 0, 0, err
	case t.numbers > 0:
		return 0, 0, fmt.Errorf("the time %s is a date, but the times before it are numbers", Quote(text))
	case t.Order == DayFirst:
		return float64(t.last.dayFirst)*secondsPerDay + seconds, 0, nil
	case t.Order == "":
		ifDayFirst = t.last.dayFirst - t.last.monthFirst
	}
	return float64(t.last.monthFirst)*secondsPerDay + seconds, ifDayFirst, nil
}

func notATime(text string, hasDate bool) error {
	cause := "it is not like the others, nor like 2024-01-31 09:30:00"
	if hasDate {
		cause = "after the date should come a time of day, and perhaps a zone that is beyond doubt, as in 09:30:00+01:00"
	} else if IsClock(text) {
		cause = "it has no date"
	}
	return fmt.Errorf("%s is not a time: %s. Mend it, name another column with --time, or give '--time none' if the rows are in order", Quote(text), cause)
}

var errNoDate = errors.New("not a date")

func (t *Times) lookUp(text string) error {
	d, known := t.dates[text]
	if !known {
		if d, known = parseDate(text); !known {
			return errNoDate
		}
		if err := t.weigh(text, d); err != nil {
			return err
		}
		if t.dates == nil {
			t.dates = map[string]date{}
		}
		d.text = strings.Clone(text)
		t.dates[d.text] = d
	}
	t.last = d
	return nil
}

// weigh lets a date that can be read in only one way settle the order.
func (t *Times) weigh(text string, d date) error {
	only := t.Order
	if d.monthFirst == noDay {
		only = DayFirst
	} else if d.dayFirst == noDay {
		only = MonthFirst
	}
	switch {
	case only == t.Order:
		return nil
	case t.Order == "":
		t.Order, t.evidence = only, Quote(text)
		return nil
	}
	return fmt.Errorf("the date %s is %s, but %s is %s", Quote(text), only, cmp.Or(t.evidence, "--dates"), t.Order)
}

// Meaning is what a whole column of times turned out to hold.
type Meaning struct {
	Unit     Unit    // of the provisional values
	Shift    float64 // to add to them, in that unit
	DayFirst bool    // the days that Parse gave must be added
	Constant bool    // one number, which is no clock time, fills the column
	IsCount  bool    // the values are numbers of no known unit
	// MayBeDurations is set if neither the options nor their size say that the values are an order.
	MayBeDurations bool
	About          string // in words
	Doubt          string // why dates serve only as an order, if so
}

// Settle returns the meaning of the values parsed.
func (t *Times) Settle() (Meaning, error) {
	if t.dates == nil {
		return t.settleNumbers()
	}
	dates := slices.SortedFunc(maps.Values(t.dates), func(a, b date) int {
		return cmp.Or(cmp.Compare(a.monthFirst, b.monthFirst), cmp.Compare(a.dayFirst, b.dayFirst), cmp.Compare(a.text, b.text))
	})
	unsure := slices.IndexFunc(dates, func(d date) bool { return d.monthFirst != d.dayFirst })
	if unsure < 0 {
		// Programs write a duration as a time on their first day, in 1899 or 1970.
		return Meaning{Unit: Seconds, MayBeDurations: len(dates) == 1 && dates[0].dayFirst <= 0 && t.Unit == "", About: "dates"}, nil
	} else if t.Order != "" {
		return Meaning{Unit: Seconds, DayFirst: t.Order == DayFirst, About: "dates, " + string(t.Order)}, nil
	}
	doubt := fmt.Sprintf("no date says whether %s has the day or the month first", Quote(dates[unsure].text))
	const remedy = "give --dates day-first or --dates month-first"
	for i := 1; i < len(dates); i++ {
		if cmp.Compare(dates[i-1].monthFirst, dates[i].monthFirst) != cmp.Compare(dates[i-1].dayFirst, dates[i].dayFirst) {
			return Meaning{}, fmt.Errorf("%s, and the order of answers depends on it: %s", doubt, remedy)
		}
	}
	doubt += ". The order is the same either way, so the dates serve only as an order; to keep them, " + remedy
	return Meaning{Unit: Steps, About: "dates, as an order only", Doubt: doubt}, nil
}

func (t *Times) settleNumbers() (Meaning, error) {
	switch unit := cmp.Or(t.Unit, unitOf(t.least, t.most)); {
	case t.numbers == 0:
		return Meaning{Unit: unit, About: "empty"}, nil
	case unit == Steps && t.least == t.most:
		return Meaning{Unit: unit, Constant: true, About: "the same throughout"}, nil
	case unit == Steps:
		isFarFromZero := t.least >= 1e5 && t.most-t.least < t.least/10 // as 20240131 is
		return Meaning{Unit: unit, IsCount: true, MayBeDurations: t.Unit == "" && !isFarFromZero, About: "numbers, as an order only"}, nil
	case max(-unit.Seconds(t.least), unit.Seconds(t.most)) >= year10000:
		return Meaning{}, fmt.Errorf("numbers from %v to %v cannot be times in %s: give another --time-unit", t.least, t.most, unit)
	case unit == Days && t.From1904:
		return Meaning{Unit: unit, Shift: 1462, About: "days from 1904"}, nil
	default:
		return Meaning{Unit: unit, About: string(unit)}, nil
	}
}

// The years 1980 to 2100, in which numbers are taken for clock times.
const earliest, latest = 315532800, 4102444800

const year10000 = 253402300800

func unitOf(least, most float64) Unit {
	// Durations of 30 to 70 seconds, in milliseconds, would pass for a spreadsheet's days over a century.
	const mostDays = 20 * 365
	for _, unit := range Units() {
		if unit != Steps && (unit != Days || most-least <= mostDays) && unit.Seconds(least) >= earliest && unit.Seconds(most) < latest {
			return unit
		}
	}
	return Steps
}

// Seconds converts a value to seconds since 1970. Steps stay as they are.
func (u Unit) Seconds(value float64) float64 {
	switch u {
	case Milliseconds:
		return value / 1e3
	case Microseconds:
		return value / 1e6
	case Nanoseconds:
		return value / 1e9
	case Days:
		const serial1970 = 25569
		return math.Round((value-serial1970)*secondsPerDay*1e3) / 1e3 // spreadsheets keep no more than milliseconds
	}
	return value
}
