package datasets

// Scores reports whether an answer is scored.
func (h Holdout) Scores(answer int) bool { return h.Scored == nil || h.Scored[answer] }

// CountScored returns the number of answers that are scored.
func (h Holdout) CountScored() int {
	if h.Scored == nil {
		return h.Log.Len()
	}
	return countTrue(h.Scored)
}

// ScoredAnswers returns the answers that are scored, without their context.
func (h Holdout) ScoredAnswers() *Log {
	if h.CountScored() == h.Log.Len() {
		return h.Log
	}
	return h.Log.Select(func(_, a int) bool { return h.Scored[a] })
}

// Select is Log.Select with the marks of the answers that stay.
func (h Holdout) Select(keep func(student, answer int) bool) Holdout {
	var scored []bool
	log := h.Log.Select(func(s, a int) bool {
		stays := keep(s, a)
		if stays && h.Scored != nil {
			scored = append(scored, h.Scored[a])
		}
		return stays
	})
	h.Log, h.Scored = log, scored
	return h
}

// OfStudents returns the whole histories of some students.
func (h Holdout) OfStudents(keep func(student int) bool) Holdout {
	kept := make([]bool, len(h.Log.Students))
	for s := range kept {
		kept[s] = keep(s)
	}
	return h.Select(func(s, _ int) bool { return kept[s] })
}
