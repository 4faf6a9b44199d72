package tutor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Adviser chooses the next items for students. It is safe for concurrent use.
type Adviser struct {
	// Progress, if set, hears what share of a log's students is done.
	Progress func(share float64)

	model      *engine.Model
	rules      Rules
	candidates []model.Question
	rankers    sync.Pool
}

// Recommendation is an item to ask, and why.
type Recommendation struct {
	Student     string   `json:"student"`
	Rank        int      `json:"rank"` // from 1
	Item        string   `json:"item"`
	Skills      []string `json:"skills"`
	Probability float64  `json:"probability"` // of a right answer
	Score       float64  `json:"score"`       // by the policy: the distance from the target, the gain, or the information
	Reason      string   `json:"reason"`
}

// NewAdviser returns a *model.SettingError if the rules make no sense for the model.
func NewAdviser(m *engine.Model, rules Rules) (*Adviser, error) {
	if err := rules.check(m); err != nil {
		return nil, err
	}
	candidates, err := rules.candidates(m.Vocabulary())
	if err != nil {
		return nil, err
	}
	rules.Count = min(rules.Count, len(candidates))
	// Without items, a candidate is a skill, and practising a skill again is no repeat.
	rules.Repeats = rules.Repeats || !m.Vocabulary().HasItems
	a := &Adviser{model: m, rules: rules, candidates: candidates}
	a.rankers.New = func() any { return newRanker(a) }
	return a, nil
}

// Next recommends items to a student whom a tracer of the adviser's model follows,
// and who has answered the given items. It leaves the tracer as it was.
func (a *Adviser) Next(student *engine.Tracer, answered []string) ([]Recommendation, error) {
	if student.Model() != a.model {
		return nil, errors.New("the tracer belongs to another model than the adviser")
	}
	items := make([]int32, len(answered))
	for i, name := range answered {
		items[i] = a.model.Vocabulary().Items.Find(name)
	}
	return a.next(student.Fitted(), items)
}

func (a *Adviser) next(tracer model.Tracer, answered []int32) ([]Recommendation, error) {
	r := a.rankers.Get().(*ranker)
	defer a.rankers.Put(r)
	best, err := r.rank(tracer, answered)
	if err != nil {
		return nil, err
	}
	v, recommendations := a.model.Vocabulary(), make([]Recommendation, len(best))
	for i, c := range best {
		q, p := a.candidates[c.index], r.predictions[c.index]
		next := Recommendation{Rank: i + 1, Item: v.Items.Name(q.Item), Skills: []string{}, Probability: p.Probability, Score: c.score}
		if a.rules.Policy == Target {
			next.Score = c.offTarget
		}
		for _, skill := range q.Skills {
			next.Skills = append(next.Skills, v.Skills.Name(skill))
		}
		next.Reason = a.reason(c, p)
		recommendations[i] = next
	}
	return recommendations, nil
}

func (a *Adviser) reason(c choice, p model.Prediction) string {
	var parts []string
	switch skills := len(a.candidates[c.index].Skills); {
	case a.rules.Policy == Information:
		parts = append(parts, fmt.Sprintf("information %.3f about an ability of %.2f", c.score, p.Ability))
	case a.rules.Policy == Gain && c.score == 0:
		parts = append(parts, "the model expects no gain in mastery")
	case a.rules.Policy == Gain && skills > 1:
		parts = append(parts, fmt.Sprintf("mastery is expected to change by %+.3g in all, over %d skills", c.score, skills))
	case a.rules.Policy == Gain:
		parts = append(parts, fmt.Sprintf("mastery is expected to change by %+.3g", c.score))
	}
	chance := fmt.Sprintf("%.0f%% chance of a right answer", 100*p.Probability)
	if c.score == 0 { // so the target decided
		chance += fmt.Sprintf(", for a target of %.4g%%", 100*a.rules.Target)
	}
	if parts = append(parts, chance); c.repeat {
		parts = append(parts, "a repeat, as no new item is left")
	}
	return strings.Join(parts, "; ")
}

// Each calls visit for the recommendations to every student of a log, in order.
func (a *Adviser) Each(ctx context.Context, log *datasets.Log, on model.Compute, visit func(Recommendation) error) error {
	log, _, err := a.model.Vocabulary().Translate(log)
	if err != nil {
		return err
	}
	follow := func(student int, tracer model.Student, emit func(Recommendation) error) error {
		first, end := log.History(student)
		model.Replay(tracer, log, first, end)
		recommendations, err := a.next(tracer, log.Item[first:end])
		for i := 0; i < len(recommendations) && err == nil; i++ {
			recommendations[i].Student = log.Students[student]
			err = emit(recommendations[i])
		}
		return err
	}
	return eachStudent(ctx, a.model, len(log.Students), on, a.Progress, func() follower[Recommendation] { return follow }, visit)
}
