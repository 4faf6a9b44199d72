package tutor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// pool is the items that the rules allow. An item's number is that of the vocabulary, and new items follow those.
type pool struct {
	vocabulary *model.Vocabulary
	newItems   datasets.IDs
	all        []model.Question // by item

	questions []model.Question // by candidate
	items     []int32          // by candidate
	alike     [][]int          // the candidates of each set of skills
}

func newPool(v *model.Vocabulary, rules Rules) (*pool, error) {
	p := &pool{vocabulary: v, all: v.ItemQuestions()}
	describe := func(q engine.Question) {
		if p.find(q.Item) == datasets.None {
			question, _ := v.Question(q.Item, q.Skills)
			question.Before, _ = v.Side.Before(q.Item, q.Before)
			p.all = append(p.all, question)
			p.newItems.Add(q.Item)
		}
	}
	for _, q := range rules.NewItems {
		describe(q)
	}
	for _, name := range rules.Items {
		describe(engine.Question{Item: name})
	}
	allowed := slices.Repeat([]bool{len(rules.Items) == 0}, len(p.all))
	for _, name := range rules.Items {
		allowed[p.find(name)] = true
	}
	skills := make([]bool, v.Skills.Len())
	for _, name := range rules.Skills {
		skill := v.Skills.Find(name)
		if skill == datasets.None {
			return nil, fmt.Errorf("the model knows no skill %q", name)
		}
		skills[skill] = true
	}
	var sets datasets.SkillSets
	for item, q := range p.all {
		if allowed[item] && (len(rules.Skills) == 0 || slices.ContainsFunc(q.Skills, func(skill int32) bool { return skills[skill] })) {
			set := int(sets.Add(q.Skills))
			for len(p.alike) <= set {
				p.alike = append(p.alike, nil)
			}
			p.alike[set] = append(p.alike[set], len(p.items))
			p.questions, p.items = append(p.questions, q), append(p.items, int32(item))
		}
	}
	p.alike = slices.DeleteFunc(p.alike, func(candidates []int) bool { return candidates == nil })
	switch {
	case p.items == nil:
		return nil, errors.New("none of the allowed items has an allowed skill")
	case !slices.ContainsFunc(p.questions, isDescribed):
		return nil, fmt.Errorf("the model knows no item %q, nor any other candidate, nor a skill of one", p.name(p.items[0]))
	}
	return p, nil
}

// isDescribed reports whether the model knows a question's item or one of its skills.
func isDescribed(q model.Question) bool { return q.Item != datasets.None || len(q.Skills) > 0 }

func (p *pool) skillsOf(item int32) []int32 {
	if item == datasets.None {
		return nil
	}
	return p.all[item].Skills
}

func (p *pool) isNew(item int32) bool { return int(item) >= p.vocabulary.Items.Len() }

func (p *pool) find(name string) int32 {
	if item := p.newItems.Find(name); item != datasets.None {
		return int32(p.vocabulary.Items.Len()) + item
	}
	return p.vocabulary.Items.Find(name)
}

func (p *pool) name(item int32) string {
	if p.isNew(item) {
		return p.newItems.Name(item - int32(p.vocabulary.Items.Len()))
	}
	return p.vocabulary.Items.Name(item)
}
