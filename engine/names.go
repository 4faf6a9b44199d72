package engine

import (
	"errors"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// SkillNames returns the name of each skill of the Vocabulary, "" for one without. It is nil if the training data named none.
func (m *Model) SkillNames() []string { return m.skillNames }

// nameSkills takes the names that a log gives, and for other skills those of the parent, which may be nil.
func (m *Model) nameSkills(log *datasets.Log, parent *Model) {
	if !m.vocabulary.HasSkills {
		return
	}
	names := make([]string, m.vocabulary.Skills.Len())
	if parent != nil {
		copy(names, parent.skillNames)
	}
	for _, id := range log.Skills.Names() {
		if skill, name := m.vocabulary.Skills.Find(id), log.SkillNames[id]; skill != datasets.None && name != "" {
			names[skill] = name
		}
	}
	if slices.Max(names) != "" {
		m.skillNames = names
	}
}

// A file holds the distinct names, and for each skill the number of its name.
const namesTensor, namedTensor = "skill_names", "skill_names.by_skill"

func (m *Model) storeSkillNames(t *model.Tensors) {
	if m.skillNames == nil {
		return
	}
	var distinct datasets.IDs
	numbers := make([]int32, len(m.skillNames))
	for skill, name := range m.skillNames {
		numbers[skill] = distinct.Add(name)
	}
	model.PutIDs(t, namesTensor, &distinct)
	model.Put(t, namedTensor, numbers)
}

func (m *Model) loadSkillNames(t *model.Tensors) error {
	if _, stored := t.ByName[namesTensor]; !stored {
		return nil
	}
	distinct, err1 := model.GetIDs(t, namesTensor)
	numbers, err2 := model.Get[int32](t, namedTensor, m.vocabulary.Skills.Len())
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	for _, number := range numbers {
		if number < 0 || int(number) >= distinct.Len() {
			return errors.New("the name of a skill is missing")
		}
		m.skillNames = append(m.skillNames, distinct.Name(number))
	}
	return nil
}
