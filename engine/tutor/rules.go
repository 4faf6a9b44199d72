package tutor

import (
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Policy says which item is the best to ask next.
type Policy string

const (
	// Tutor prefers weak or fading skills that the student has met, and those that students usually meet next. It takes
	// items whose difficulty is known and whose chance is near Rules.Target, and spreads them over skills.
	Tutor Policy = "tutor"
	// Target prefers the item whose chance of a right answer is nearest to Rules.Target.
	Target Policy = "target"
	// Gain prefers the item after which mastery, summed over the item's skills, is
	// expected to have risen most. Of thousands of items, it tries only the most promising.
	Gain Policy = "gain"
	// Information prefers the item whose answer has the most Fisher information
	// about the student's ability, as an adaptive test does.
	Information Policy = "information"
)

// Rules is how an Adviser chooses. Start from DefaultRules.
type Rules struct {
	Policy Policy
	Target float64 // the chance of a right answer to aim for; it also settles ties
	Count  int     // items for each student
	// Items and Skills, unless empty, restrict the candidates to these items, and to items with one of these skills.
	Items, Skills []string
	// NewItems describes items that training never saw, by their skills and facts. They are candidates like the others.
	NewItems []engine.Question
	// Repeats lets items that the student has answered compete with the others.
	// Without it they only fill places that would stay empty.
	Repeats bool
}

// DefaultRules asks for five items as a tutor would choose them, near a chance of 70%.
func DefaultRules() Rules { return Rules{Policy: Tutor, Target: 0.7, Count: 5} }

// Check returns a *model.SettingError if the policy, the target or the count makes no sense for the model.
func (r Rules) Check(m *engine.Model) error {
	refuse := func(name, format string, args ...any) error {
		return &model.SettingError{Name: name, Problem: fmt.Sprintf(format, args...)}
	}
	switch {
	case !slices.Contains([]Policy{Tutor, Target, Gain, Information}, r.Policy):
		return refuse("policy", "is %q: it must be %s, %s, %s or %s", r.Policy, Tutor, Target, Gain, Information)
	case r.Policy == Information && !m.Fitted().Traits().Ability:
		return refuse("policy", "%s needs a model with an ability, such as 2pl or dkt-lcirt, and %s has none", Information, m.Settings().Model)
	case !(r.Target > 0 && r.Target < 1):
		return refuse("target", "is %v: it must lie between 0 and 1", r.Target)
	case r.Count < 1:
		return refuse("count", "is %d: it must be at least 1", r.Count)
	}
	return nil
}
