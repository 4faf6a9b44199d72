package bkt

import (
	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// entry is one answer, as one chain sees it.
type entry struct {
	student int32
	symbol  int32 // twice the place of its item among those of the unit, plus 1 if it is right
}

// sequences is a log sorted by unit (skill or item), then by student, then by time.
type sequences struct {
	starts  []int // by unit
	entries []entry

	// The items that have a guess and slip of their own within each unit, or datasets.None.
	itemStarts []int
	items      []int32
}

func (s *sequences) of(unit int) []entry { return s.entries[s.starts[unit]:s.starts[unit+1]] }

// sortAnswers gives each answer to the units that the family names. With items above 0 it tells so many items apart.
func sortAnswers(log *datasets.Log, f family, items int) *sequences {
	s := &sequences{starts: make([]int, f.unitCount()+1)}
	var one [1]int32
	unitsOf := func(a int) []int32 { return f.units(model.Question{Item: log.Item[a], Skills: log.SkillsOf(a)}, &one) }
	for a := range log.Len() {
		for _, unit := range unitsOf(a) {
			s.starts[unit+1]++
		}
	}
	next := parallel.Accumulate(s.starts)
	s.entries = make([]entry, s.starts[f.unitCount()])
	for student := range log.Students {
		for a := log.Starts[student]; a < log.Starts[student+1]; a++ {
			symbol := int32(numeric.Bit(log.Correct[a]))
			if items > 0 {
				symbol += 2 * (log.Item[a] + 1)
			}
			for _, unit := range unitsOf(a) {
				s.entries[next[unit]] = entry{int32(student), symbol}
				next[unit]++
			}
		}
	}
	s.numberItems(items)
	return s
}

// numberItems replaces the item in each symbol, counted from datasets.None, by its place within the unit.
func (s *sequences) numberItems(items int) {
	place := make([]int, items+1) // in s.items, from 1
	s.itemStarts = make([]int, 1, len(s.starts))
	for unit := range len(s.starts) - 1 {
		first, entries := len(s.items), s.of(unit)
		for i, e := range entries {
			item := e.symbol / 2
			if place[item] <= first {
				s.items = append(s.items, item-1)
				place[item] = len(s.items)
			}
			entries[i].symbol = 2*int32(place[item]-1-first) + e.symbol&1
		}
		s.itemStarts = append(s.itemStarts, len(s.items))
	}
}

// sample appends about most of the entries, as whole sequences spread evenly, numbered afresh.
// Only a sequence longer than restartSample is cut short.
func sample(to, entries []entry, most int) []entry {
	for first, end, taken := 0, 0, 0; first < len(entries); first = end {
		end = sequenceEnd(entries, first)
		if taken*len(entries) > first*most {
			continue
		}
		student := int32(len(to))
		for _, e := range entries[first:min(end, first+restartSample)] {
			to = append(to, entry{student, e.symbol})
		}
		taken += end - first
	}
	return to
}

func sequenceEnd(entries []entry, first int) int {
	end := first + 1
	for end < len(entries) && entries[end].student == entries[first].student {
		end++
	}
	return end
}
