package experiment

// Where folds hold out students, each pair of one student's answers lies within a fold, but only one in k of the other
// pairs does. The former are harder to rank, so an AUC within folds would be too low, the more so the smaller a group is.
// With A the AUC within folds, and O that of the students' own pairs, which are a share t of the pairs within folds and s of all,
//
//	A + (t-s)/(1-t) x (A-O)
//
// gives both kinds of pair the weight that they have among all.

// manyStudents in every group make that less than 0.001, which large data does not spend a pass on.
const manyStudents = 1000

func (s *scorer) weighsOwnPairs(l *layout) bool {
	for _, size := range l.sizes {
		if s.byStudent && l.strata > 1 && size.answers > 0 && (s.exact || size.students < manyStudents) {
			return true
		}
	}
	return false
}

// countOwnPairs takes the answers as rank does, and fills in each entry's own pairs and each group's factor.
func (m *measured) countOwnPairs(sorted []uint64, tied []bool) {
	wrongs := make([]float64, len(m.sums))
	for first := 0; first < len(sorted); {
		end := endOfTie(tied, first)
		for pass := range 3 { // a right answer wins half against the wrong ones before its tie, and half against those up to its end
			for _, answer := range sorted[first:end] {
				if entry := m.entry[answer>>1]; entry != noGroup && pass == 1 {
					wrongs[entry] += float64(1 - answer&1)
				} else if entry != noGroup && answer&1 == 1 {
					m.sums[entry][sumOwnWins] += wrongs[entry] / 2
				}
			}
		}
		first = end
	}
	m.ownFactors = make([]float64, len(m.sizes))
	for group, size := range m.sizes {
		var own, withinFolds float64
		for sample := group * m.strata; sample < (group+1)*m.strata; sample++ {
			withinFolds += float64(m.counts[sample][0]) * float64(m.counts[sample][1])
			for entry := m.starts[sample]; entry < m.starts[sample+1]; entry++ {
				sum := &m.sums[entry]
				sum[sumOwnPairs] = sum[sumWrong] * sum[sumRight]
				own += sum[sumOwnPairs]
			}
		}
		if t, s := own/withinFolds, own/(float64(size.right)*float64(size.answers-size.right)); t < 1 {
			m.ownFactors[group] = (t - s) / (1 - t)
		}
	}
}

// reweighed returns the AUC of a group in one draw.
func (m *measured) reweighed(group int, withinFolds float64, drawn *sums) float64 {
	if m.ownFactors == nil || drawn[sumOwnPairs] == 0 {
		return withinFolds
	}
	return min(max(withinFolds+m.ownFactors[group]*(withinFolds-drawn[sumOwnWins]/drawn[sumOwnPairs]), 0), 1)
}
