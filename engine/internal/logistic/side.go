package logistic

import (
	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
)

// sideLayout places the weights on side values, which follow all others:
//
//   - one for each number that is known before;
//   - one for each summary of each number that is known after;
//   - for each column that is known after, one for each term. It is added to the term's shared weight as far as the student's
//     earlier answers lack the column, since the counts must then say what the column would have.
type sideLayout struct {
	model.SideShape
	first  int
	values []int // the places in Outcome.After of all numbers but those that mark a column as given
	marks  []int // and of those
}

// summaryNames is what the features make of a student's earlier values of one number.
var summaryNames = [...]string{"total_recent", "total_mean", "skill_recent", "skill_mean", "skill_recent_by_outcome"}

// A student keeps these for each number that is known after, in all and for each skill.
const (
	recent       = iota // a running mean, in which each answer counts twice as much as the one before
	total               // the sum
	recentSigned        // of the value after a right answer, and of its negative after a wrong one
	runningWidth
)

func newSideLayout(shape model.SideShape, first int) sideLayout {
	l := sideLayout{SideShape: shape, first: first}
	for _, span := range shape.Columns {
		if span.First < shape.Before {
			continue
		}
		l.marks = append(l.marks, span.First-shape.Before)
		for i := span.First + 1; i < span.End; i++ {
			l.values = append(l.values, i-shape.Before)
		}
	}
	return l
}

// sideNames names the weights on side values, in order.
func (l *layout) sideNames() []string {
	names := append([]string(nil), l.side.Names[:l.side.Before]...)
	for _, i := range l.side.values {
		for _, summary := range summaryNames {
			names = append(names, l.side.Names[l.side.Before+i]+":"+summary)
		}
	}
	for _, i := range l.side.marks {
		for _, term := range l.terms {
			if term.weights&shared != 0 {
				names = append(names, "not "+l.side.Names[l.side.Before+i]+":"+term.name)
			}
		}
	}
	return names
}

// sideFeatures appends the features on side values. s.seen and s.sums must be those of the question.
func (s *student) sideFeatures(row []feature, q model.Question) []feature {
	weight := int32(s.side.first)
	add := func(value float64) {
		if value != 0 {
			row = append(row, feature{weight, float32(value)})
		}
		weight++
	}
	for _, x := range q.Before {
		add(float64(x))
	}
	overall := s.running.Find(s.totalRow())
	if overall == nil {
		return row
	}
	weight = int32(s.side.first + s.side.Before)

	// The skills' rows are averaged, with a mean in place of each total. One made-up answer of 0 shrinks a mean.
	s.ofSkills = append(s.ofSkills[:0], make([]float64, len(overall))...)
	for _, c := range s.seen[1 : 1+len(q.Skills)] {
		for i, x := range s.running.Find(c.id) {
			if i%runningWidth == total {
				x /= c.wrong + c.right + 1
			}
			s.ofSkills[i] += x / float64(len(q.Skills))
		}
	}
	answers := s.seen[0].wrong + s.seen[0].right
	for _, i := range s.side.values {
		all, skills := overall[i*runningWidth:], s.ofSkills[i*runningWidth:]
		for _, x := range [len(summaryNames)]float64{all[recent], all[total] / (answers + 1), skills[recent], skills[total], skills[recentSigned]} {
			add(x)
		}
	}
	for _, i := range s.side.marks {
		lacking := 1 - overall[i*runningWidth+total]/max(answers, 1)
		for _, sum := range s.sums {
			add(lacking * float64(sum))
		}
	}
	return row
}

func (s *student) observeSide(id int32, outcome model.Outcome) {
	row := findOrAdd(&s.running, id)
	for i := range s.side.After {
		x, r := 0.0, row[i*runningWidth:]
		if outcome.After != nil {
			x = float64(outcome.After[i])
		}
		r[recent], r[total], r[recentSigned] = (r[recent]+x)/2, r[total]+x, (r[recentSigned]+sign(outcome.Correct)*x)/2
	}
}

func findOrAdd(rows *online.Rows, id int32) []float64 {
	if row := rows.Find(id); row != nil {
		return row
	}
	return rows.Add(id)
}
