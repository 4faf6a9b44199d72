package features

import (
	"maps"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/state"
)

// Side is the number of encoded side values: the lengths of Question.Before and Outcome.After.
type Side struct {
	Before, After int
	Facts         int // how many of Before, the last ones, are item facts
}

// SidePart is some of the numbers that a network can read of side columns and item facts.
type SidePart int

// The parts, in the order in which they follow the features in a row of History.
const (
	// KnownBefore is the columns known before and the item's facts, and then those facts times 1 - ItemCertainty:
	// the fewer answers an item had in training, the more its facts have to tell.
	KnownBefore SidePart = iota
	// KnownEarlier sums up the columns known after, over the answers of earlier bundles: their last values
	// on the question's skills, their running mean on those skills, and their running mean overall.
	// Then come the StandIns if the student has had none of those columns, and else as many zeros.
	KnownEarlier
	// KnownAfter is the answer's own columns known after. Like its outcome, it must be delayed.
	KnownAfter
)

// summaries is how many numbers KnownEarlier has for each that is known after.
const summaries = 3

// StandIns is the features that must say more of a student where the columns known after are missing.
var StandIns = [...]Feature{SkillStrength, SkillRecent, SkillLastOutcome, Strength}

// Span returns where a part lies in a row of History. Its width is 0 if the data has nothing for it.
func (s Side) Span(part SidePart) (first, width int) {
	widths := [...]int{KnownBefore: s.Before + s.Facts, KnownAfter: s.After}
	if s.After > 0 {
		widths[KnownEarlier] = summaries*s.After + len(StandIns)
	}
	first = Count
	for _, earlier := range widths[:part] {
		first += earlier
	}
	return first, widths[part]
}

// RowWidth returns the length of a row of History.
func (s Side) RowWidth() int {
	first, width := s.Span(KnownAfter)
	return first + width
}

func (s Side) of(row []int16, part SidePart) []int16 {
	first, width := s.Span(part)
	return row[first:][:width]
}

// sideHistory is a student's running record of the columns known after.
type sideHistory struct {
	Side
	skillCount int32
	overall    []float32
	skills     map[int32][]float32 // the last values, and then their running means
}

func (h *sideHistory) reset() { h.overall, h.skills = make([]float32, h.After), emptied(h.skills) }

func (h *sideHistory) observe(q *posed, outcome Outcome) {
	const overallRecency = 0.1
	after := outcome.After
	if after == nil {
		after = make([]float32, h.After)
	}
	approach(h.overall, after, overallRecency)
	for _, skill := range q.recorded {
		r := h.skills[skill]
		if r == nil {
			r = make([]float32, 2*h.After)
			h.skills[skill] = r
		}
		copy(r, after)
		approach(r[h.After:], after, recency)
	}
}

func approach(means, values []float32, share float32) {
	for i, value := range values {
		means[i] += share * (value - means[i])
	}
}

// describe fills KnownEarlier.
func (h *sideHistory) describe(q *posed, x *values, into []int16) {
	skills := q.recorded
	clear(into)
	for _, skill := range skills {
		for i, value := range h.skills[skill] {
			into[i] += fixedPoint(value / float32(len(skills)))
		}
	}
	putFixed(into[2*h.After:], h.overall, 1)
	// A column that is there has a number that says so, whose running mean is above 0.
	if slices.Max(h.overall) <= 0 {
		for i, f := range StandIns {
			into[summaries*h.After+i] = fixedPoint(x[f])
		}
	}
}

// putFixed stores values times a factor. Values of nil stand for zeros.
func putFixed(into []int16, values []float32, factor float32) {
	clear(into)
	for i, value := range values {
		into[i] = fixedPoint(factor * value)
	}
}

func (h *sideHistory) undo(q Question, original tracker) {
	from := original.(*sideHistory)
	copy(h.overall, from.overall)
	for _, skill := range recordedSkills(q) {
		if restore(h.skills, from.skills, skill); h.skills[skill] != nil {
			h.skills[skill] = slices.Clone(h.skills[skill])
		}
	}
}

func (h *sideHistory) save(saved []byte) []byte {
	saved = state.Append(state.Append(saved, h.overall), uint32(len(h.skills)))
	for _, skill := range slices.Sorted(maps.Keys(h.skills)) {
		saved = state.Append(state.Append(saved, skill), h.skills[skill])
	}
	return saved
}

func (h *sideHistory) load(r *state.Reader) {
	read := func(n int) []float32 {
		values := make([]float32, n)
		state.Read(r, values)
		r.Require(finite(values...))
		return values
	}
	var count uint32
	h.overall = read(h.After)
	state.Read(r, &count)
	for next := datasets.None; count > 0 && r.More(); count-- {
		skill := r.ID(next, h.skillCount)
		h.skills[skill], next = read(2*h.After), skill+1
	}
	r.Require(count == 0)
}
