package tutor

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Adviser chooses the next items for students. It is safe for concurrent use.
type Adviser struct {
	// Progress, if set, hears what share of a log's students is done.
	Progress func(share float64)
	// At, if set, is the time of the advice for a log: later answers are not seen. Otherwise it is that of each student's last answer.
	At time.Time

	model   *engine.Model
	rules   Rules
	pool    *pool
	cells   [][]int // for Gain
	rankers sync.Pool
}

// Recommendation is an item to ask, and why.
type Recommendation struct {
	Student     string   `json:"student"`
	Rank        int      `json:"rank"` // from 1
	Item        string   `json:"item"`
	Skills      []string `json:"skills"`
	Probability float64  `json:"probability"` // of a right answer
	Score       float64  `json:"score"`       // by the policy: the priority, the distance from the target, the gain, or the information
	Reason      string   `json:"reason"`
}

// NewAdviser returns a *model.SettingError if the rules make no sense for the model.
func NewAdviser(m *engine.Model, rules Rules) (*Adviser, error) {
	if err := rules.Check(m); err != nil {
		return nil, err
	}
	candidates, err := newPool(m.Vocabulary(), rules)
	if err != nil {
		return nil, err
	}
	// Without items, a candidate is a skill, and practising a skill again is no repeat.
	rules.Repeats = rules.Repeats || !m.Vocabulary().HasItems
	a := &Adviser{model: m, rules: rules, pool: candidates}
	if rules.Policy == Gain {
		a.cells = cellsOf(candidates, m.NewStudent())
	}
	a.rankers.New = func() any { return newRanker(a) }
	return a, nil
}

// Next recommends items to ask now, to a student whom a tracer of the adviser's model follows, and who has answered
// the given items, in that order. They also say which skills the student has met. It leaves the tracer as it was.
func (a *Adviser) Next(student *engine.Tracer, answered []string) ([]Recommendation, error) {
	if !a.model.Vocabulary().HasTimes {
		return a.NextAt(student, answered, time.Time{})
	}
	return a.NextAt(student, answered, time.Now())
}

// NextAt is Next as of a given time. The zero time, or one before the student's last answer, stands for that answer's.
func (a *Adviser) NextAt(student *engine.Tracer, items []string, at time.Time) ([]Recommendation, error) {
	if student.Model() != a.model {
		return nil, errOtherModel
	}
	s := subject{tracer: student.Fitted(), items: make([]int32, len(items)), course: &course{}, at: asOf(student.Fitted(), at)}
	for i, name := range items {
		s.items[i] = a.pool.find(name)
		s.course.add(a.pool.skillsOf(s.items[i]))
	}
	s.course.read(s.tracer, s.course.skills.IDs()...) // the times of the answers are not known
	return a.next(s, a.rules.Count)
}

// Advise recommends so many items to a Student, whose state says what has been answered. The time is that of NextAt.
func (a *Adviser) Advise(student *Student, count int, at time.Time) ([]Recommendation, error) {
	if student.tracer.Model() != a.model {
		return nil, errOtherModel
	}
	s := subject{tracer: student.tracer.Fitted(), items: slices.Clip(student.items), course: student.course, at: asOf(student.tracer.Fitted(), at)}
	for _, name := range a.pool.newItems.Names() {
		if slices.Contains(student.newItems, hashOf(name)) {
			s.items = append(s.items, a.pool.find(name))
		}
	}
	return a.next(s, count)
}

var errOtherModel = errors.New("the tracer belongs to another model than the adviser")

const day = 24 * 60 * 60

// asOf returns a time in seconds, but none before the student's last answer.
func asOf(tracer model.Student, at time.Time) float64 {
	if seconds := datasets.Seconds(at); !at.IsZero() && !(seconds < tracer.LastTime()) {
		return seconds
	}
	return tracer.LastTime()
}

func (a *Adviser) next(s subject, count int) ([]Recommendation, error) {
	if count < 1 {
		return nil, nil
	}
	r := a.rankers.Get().(*ranker)
	defer a.rankers.Put(r)
	best, err := r.rank(s, min(count, len(a.pool.items)))
	if err != nil {
		return nil, err
	}
	recommendations := make([]Recommendation, len(best))
	for i, c := range best {
		next := Recommendation{
			Rank: i + 1, Item: a.pool.name(a.pool.items[c.index]), Skills: []string{},
			Probability: r.predictions[c.index].Probability, Score: c.score, Reason: r.reason(s, c),
		}
		if a.rules.Policy == Target {
			next.Score = c.offTarget
		}
		for _, skill := range r.asked[c.index].Skills {
			next.Skills = append(next.Skills, a.model.Vocabulary().Skills.Name(skill))
		}
		recommendations[i] = next
	}
	return recommendations, nil
}

// Each calls visit for the recommendations to every student of a log, in order.
func (a *Adviser) Each(ctx context.Context, log *datasets.Log, on model.Compute, visit func(Recommendation) error) error {
	log = log.Until(datasets.Seconds(a.At))
	translated, _, err := a.model.Vocabulary().Translate(log)
	if err != nil {
		return err
	}
	follow := func(student int, tracer model.Student, emit func(Recommendation) error) error {
		first, end := log.History(student)
		s := subject{tracer: tracer, items: slices.Clone(translated.Item[first:end]), course: replay(tracer, translated, first, end)}
		for i, item := range s.items {
			if item == datasets.None {
				s.items[i] = a.pool.find(log.Items.Name(log.Item[first+i]))
			}
		}
		s.at = asOf(tracer, a.At)
		recommendations, err := a.next(s, a.rules.Count)
		for i := 0; i < len(recommendations) && err == nil; i++ {
			recommendations[i].Student = log.Students[student]
			err = emit(recommendations[i])
		}
		return err
	}
	return eachStudent(ctx, a.model, len(log.Students), on, a.Progress, func() follower[Recommendation] { return follow }, visit)
}
