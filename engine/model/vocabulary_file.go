package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
)

// timesTensor is there only if training had clock times.
const timesTensor = "vocabulary.has_times"

// Store adds the vocabulary to a model file.
func (v *Vocabulary) Store(t *Tensors) {
	Put(t, "vocabulary.has", []bool{v.HasItems, v.HasSkills})
	if v.HasTimes {
		Put(t, timesTensor, []bool{true})
	}
	PutIDs(t, "vocabulary.items", v.Items)
	if v.HasSkills {
		PutIDs(t, "vocabulary.skills", v.Skills)
	}
	var skills []int32
	ends := make([]int64, v.Items.Len())
	for item := range ends {
		skills = append(skills, v.SkillsOf(int32(item))...)
		ends[item] = int64(len(skills))
	}
	Put(t, "vocabulary.item_skills", skills)
	Put(t, "vocabulary.item_skills.ends", ends)
}

// PutIDs stores text ids.
func PutIDs(t *Tensors, name string, ids *datasets.IDs) {
	var text []byte
	ends := make([]int64, ids.Len())
	for id, idText := range ids.Names() {
		text = append(text, idText...)
		ends[id] = int64(len(text))
	}
	Put(t, name, text)
	Put(t, name+".ends", ends)
}

// LoadVocabulary is the inverse of Vocabulary.Store.
func LoadVocabulary(t *Tensors) (*Vocabulary, error) {
	has, err := Get[bool](t, "vocabulary.has", 2)
	if err != nil {
		return nil, err
	}
	v := &Vocabulary{HasItems: has[0], HasSkills: has[1]}
	_, v.HasTimes = t.ByName[timesTensor]
	if v.Items, err = GetIDs(t, "vocabulary.items"); err != nil {
		return nil, err
	}
	if v.Skills = v.Items; v.HasSkills {
		if v.Skills, err = GetIDs(t, "vocabulary.skills"); err != nil {
			return nil, err
		}
	}
	lists, err := loadLists[int32](t, "vocabulary.item_skills")
	if err != nil {
		return nil, err
	}
	if len(lists) != v.Items.Len() {
		return nil, errors.New("the vocabulary does not list skills for each of its items")
	}
	for item, skills := range lists {
		if len(skills) > 0 && (len(skills) > datasets.MaxSkillsPerAnswer || !slices.IsSorted(skills) ||
			skills[0] < 0 || int(skills[len(skills)-1]) >= v.Skills.Len()) {
			return nil, fmt.Errorf("the skills of item %d are not in the vocabulary", item)
		}
		v.itemSets = append(v.itemSets, v.sets.Add(skills))
	}
	return v, nil
}

// GetIDs is the inverse of PutIDs, for at least one id.
func GetIDs(t *Tensors, name string) (*datasets.IDs, error) {
	texts, err := loadLists[byte](t, name)
	if err != nil {
		return nil, err
	}
	ids := &datasets.IDs{}
	for _, text := range texts {
		ids.Add(string(text))
	}
	if len(texts) == 0 || ids.Len() != len(texts) {
		return nil, fmt.Errorf("tensor %q is empty or holds an id twice", name)
	}
	ids.AcceptSpellings()
	return ids, nil
}

// loadLists cuts the tensor name at the places in name.ends.
func loadLists[T Element](t *Tensors, name string) ([][]T, error) {
	values, err := Get[T](t, name, AnyLength)
	if err != nil {
		return nil, err
	}
	ends, err := Get[int64](t, name+".ends", AnyLength)
	if err != nil {
		return nil, err
	}
	lists, first := make([][]T, len(ends)), int64(0)
	for i, end := range ends {
		if end < first || end > int64(len(values)) {
			return nil, fmt.Errorf("tensor %q points outside %q", name+".ends", name)
		}
		lists[i], first = values[first:end], end
	}
	return lists, nil
}
