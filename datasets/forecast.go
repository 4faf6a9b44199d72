package datasets

import (
	"cmp"
	"math"
	"slices"
)

// Forecast scores only the last share of each student's scored answers, rounded up, and makes them one bundle: each is then
// predicted from the answers before the first of them. A share of 0 changes nothing.
//
// A column known before, such as a running score, can tell of the outcomes that are to stay hidden. So it is blank
// after the forecast's first question, unless it never changes within a student or within an item.
func (h Holdout) Forecast(share float64) Holdout {
	if share == 0 {
		return h
	}
	log, scored := h.Log.view(), make([]bool, h.Log.Len())
	if log.Bundled = slices.Clone(log.Bundled); log.Bundled == nil {
		log.Bundled = make([]bool, log.Len())
	}
	var telling []*SideColumn
	for i := range log.Side {
		if c := &log.Side[i]; c.Known == Before && !cmp.Or(h.Whole, h.Log).isStatic(i) {
			c.Numbers, c.Codes, telling = slices.Clone(c.Numbers), slices.Clone(c.Codes), append(telling, c)
		}
	}
	var held []int
	for s := range log.Students {
		held = held[:0]
		for a := log.Starts[s]; a < log.Starts[s+1]; a++ {
			if h.Scores(a) {
				held = append(held, a)
			}
		}
		if len(held) == 0 {
			continue
		}
		const rounding = 1e-9 // so that 0.7 of 10 answers are 7
		ahead := held[len(held)-max(1, int(math.Ceil(share*float64(len(held))-rounding))):]
		for _, a := range ahead {
			scored[a] = true
		}
		for a, hidden := ahead[0]+1, false; a <= ahead[len(ahead)-1]; a++ {
			hidden, log.Bundled[a] = hidden || !log.Bundled[a], true
			for i := 0; i < len(telling) && hidden; i++ {
				telling[i].clear(a)
			}
		}
	}
	if !slices.Contains(log.Bundled, true) {
		log.Bundled = nil
	}
	return Holdout{Log: log, Scored: scored, Whole: cmp.Or(h.Whole, h.Log), AsIs: h.AsIs}
}

// isStatic reports whether a side column has one value for each student, or one for each item.
func (l *Log) isStatic(column int) bool {
	c, ofStudent, ofItem := &l.Side[column], true, true
	same := func(a, b int) bool {
		if c.Codes != nil {
			return c.Codes[a] == c.Codes[b]
		}
		return cmp.Compare(c.Numbers[a], c.Numbers[b]) == 0
	}
	last := slices.Repeat([]int{-1}, l.Items.Len()+1)
	compared := 0
	for s := range l.Students {
		for a := l.Starts[s]; a < l.Starts[s+1]; a++ {
			ofStudent = ofStudent && same(a, l.Starts[s])
			if earlier := last[l.Item[a]+1]; earlier >= 0 {
				ofItem, compared = ofItem && same(a, earlier), compared+1
			}
			last[l.Item[a]+1] = a
		}
	}
	return ofStudent || ofItem && compared > 0
}
