package datasets

import (
	"math"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// span is the rows of one file in the staging.
type span struct{ first, end int }

// clocks tells the times that are exact enough to make two rows copies of each other.
// It goes by the values, since a clock of minutes is often written with :00 seconds.
type clocks struct {
	fine      []span // the files whose clock has seconds
	anyCoarse bool   // a file's clock has only minutes, hours or days
	anyCount  bool   // a file's times are numbers of no known unit

	fineMinutes map[moment]bool // with both kinds of clock: the whole minutes that a fine one gave
}

type moment struct {
	student int32
	time    float64
}

// hasSeconds reports a time that a coarse clock cannot give. 23:59:59 stands for a day, in any zone.
func hasSeconds(time float64) bool {
	whole := int64(time)
	return (whole%60 != 0 || float64(whole) != time) && (whole+1)%(15*60) != 0
}

// resolution tells whether a clock has seconds. A few times with seconds do not show it.
type resolution struct{ times, withSeconds int }

func (r *resolution) add(time float64) {
	if !math.IsNaN(time) {
		r.times++
		r.withSeconds += numeric.Bit(hasSeconds(time))
	}
}

func (r *resolution) isFine() bool { return 10*r.withSeconds >= r.times }

// add judges the clock of a file.
func (c *clocks) add(rows *staging, file span) {
	var clock resolution
	for row := file.first; row < min(file.end, rows.time.length); row++ {
		clock.add(*rows.time.at(row))
	}
	if clock.isFine() {
		c.fine = append(c.fine, file)
	} else {
		c.anyCoarse = true
	}
}

// settle must be called after the last file, while the rows are still in the staging.
func (c *clocks) settle(rows *staging) {
	if !c.anyCoarse {
		return
	}
	c.fineMinutes = map[moment]bool{}
	for _, file := range c.fine {
		for row := file.first; row < min(file.end, rows.time.length); row++ {
			if time := *rows.time.at(row); !math.IsNaN(time) && !hasSeconds(time) {
				c.fineMinutes[moment{*rows.student.at(row), time}] = true
			}
		}
	}
}

func (c *clocks) isExact(at moment) bool {
	return !c.anyCount && (!c.anyCoarse || hasSeconds(at.time) || c.fineMinutes[at])
}
