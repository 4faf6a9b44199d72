package model

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/knowtrace/knowtrace/datasets"
)

// Vocabulary is the items and skills of the training data, numbered by first appearance.
//
// It lets every family count on both. If the data had no skills, each item is its
// own skill. If it had no items, each distinct set of skills is an item. An answer
// that names no skill takes the skills that its item first had in training.
type Vocabulary struct {
	Items, Skills       *datasets.IDs
	HasItems, HasSkills bool
	HasTimes            bool // training had clock times; false if the model's file does not say
	// Side is nil in a vocabulary that no model has yet. Then, too, translation drops all side columns.
	Side SideEncoder

	itemSets []int32 // by item, into sets
	sets     datasets.SkillSets
}

var errNoIDs = errors.New("the training data has no answer with an item or a skill")

// NewVocabulary collects the ids that occur in the answers of train.
func NewVocabulary(train *datasets.Log) (*Vocabulary, error) {
	v := &Vocabulary{Items: &datasets.IDs{}, Skills: &datasets.IDs{}}
	v.HasItems, v.HasSkills = columnsOf(train)
	if !v.HasItems && !v.HasSkills {
		return nil, errNoIDs
	}
	v.add(train)
	return v, nil
}

// VocabularyOf returns a vocabulary of only these items or skills, to be Extended by train.
func VocabularyOf(ids *datasets.IDs, scope Scope, train *datasets.Log) (*Vocabulary, error) {
	v := &Vocabulary{Items: &datasets.IDs{}, Skills: &datasets.IDs{}}
	switch v.HasItems, v.HasSkills = columnsOf(train); {
	case !v.HasItems && !v.HasSkills:
		return nil, errNoIDs
	case !v.HasSkills:
		v.Items, v.Skills = ids, ids
	case scope == PerSkill:
		v.Skills = ids
	default:
		v.Items = ids
	}
	v.itemSets = slices.Repeat([]int32{datasets.NoSkills}, v.Items.Len())
	if !v.HasSkills {
		for item := range v.itemSets {
			v.itemSets[item] = v.sets.Add([]int32{int32(item)})
		}
	}
	return v, nil
}

// Extended returns a vocabulary with the ids of v, under the same numbers, and then the new ones of train.
func (v *Vocabulary) Extended(train *datasets.Log) *Vocabulary {
	more := &Vocabulary{Items: &datasets.IDs{}, Skills: &datasets.IDs{}, HasItems: v.HasItems, HasSkills: v.HasSkills, HasTimes: v.HasTimes}
	for item, name := range v.Items.Names() {
		more.Items.Add(name)
		more.itemSets = append(more.itemSets, more.sets.Add(v.SkillsOf(int32(item))))
	}
	for _, name := range v.Skills.Names() {
		more.Skills.Add(name)
	}
	more.Items.AcceptSpellings()
	more.Skills.AcceptSpellings()
	more.add(train)
	return more
}

func columnsOf(log *datasets.Log) (hasItems, hasSkills bool) {
	return slices.ContainsFunc(log.Item, func(item int32) bool { return item != datasets.None }),
		slices.ContainsFunc(log.Set, func(set int32) bool { return set != datasets.NoSkills })
}

func (v *Vocabulary) add(log *datasets.Log) {
	setOf := memo(log.Sets.Len(), func(set int32) int32 {
		var skills []int32
		for _, skill := range log.Sets.Skills(set) {
			skills = append(skills, numberOf(v.Skills, log.Skills.Name(skill)))
		}
		slices.Sort(skills)
		return v.sets.Add(slices.Compact(skills))
	})
	itemOf := memo(log.Items.Len(), func(item int32) int32 { return numberOf(v.Items, log.Items.Name(item)) })
	standIn := memo(log.Sets.Len(), func(set int32) int32 { return v.Items.Add(v.Skills.Join(v.sets.Skills(setOf(set)))) })
	for a, item := range log.Item {
		set := datasets.NoSkills
		if v.HasSkills {
			set = setOf(log.Set[a])
		}
		switch {
		case v.HasItems && item != datasets.None:
			item = itemOf(item)
		case !v.HasItems && set != datasets.NoSkills:
			item = standIn(log.Set[a])
		default:
			continue
		}
		if int(item) == len(v.itemSets) {
			v.itemSets = append(v.itemSets, datasets.NoSkills)
		}
		if v.itemSets[item] == datasets.NoSkills {
			if !v.HasSkills {
				set = v.sets.Add([]int32{item})
			}
			v.itemSets[item] = set
		}
	}
	if !v.HasSkills {
		v.Skills = v.Items
	}
	v.HasTimes = v.HasTimes || log.Time != nil
	v.Items.AcceptSpellings()
	v.Skills.AcceptSpellings()
}

// numberOf adds an id, unless the vocabulary that is being extended has it in some spelling.
func numberOf(ids *datasets.IDs, name string) int32 {
	if id := ids.Find(name); id != datasets.None {
		return id
	}
	return ids.Add(name)
}

// memo calls f once for each id below n.
func memo[T any](n int, f func(int32) T) func(int32) T {
	values, known := make([]T, n), make([]bool, n)
	return func(id int32) T {
		if !known[id] {
			values[id], known[id] = f(id), true
		}
		return values[id]
	}
}

// Shape returns the number of items, skills and side values.
func (v *Vocabulary) Shape() Shape {
	shape := Shape{Items: v.Items.Len(), Skills: v.Skills.Len(), skillQuestions: sync.OnceValue(v.SkillQuestions)}
	if v.Side != nil {
		shape.Side = v.Side.Shape()
	}
	return shape
}

// SkillsOf returns the skills that an item first had in training.
func (v *Vocabulary) SkillsOf(item int32) []int32 {
	if item == datasets.None {
		return nil
	}
	return v.sets.Skills(v.itemSets[item])
}

// ItemQuestions returns for each item the question that names it alone.
func (v *Vocabulary) ItemQuestions() []Question {
	questions, hasFacts := make([]Question, v.Items.Len()), v.Shape().Side.Facts > 0
	for item := range int32(len(questions)) {
		questions[item] = Question{Item: item, Skills: v.SkillsOf(item), Time: math.NaN()}
		if hasFacts {
			questions[item].Before, _ = v.Side.Before(v.Items.Name(item), nil)
		}
	}
	return questions
}

// SkillQuestions returns for each skill the question that names it alone.
func (v *Vocabulary) SkillQuestions() []Question {
	if !v.HasSkills {
		return v.ItemQuestions()
	}
	questions := make([]Question, v.Skills.Len())
	for skill, name := range v.Skills.Names() {
		questions[skill], _ = v.Question("", []string{name})
	}
	return questions
}

// Question translates text ids, and reports whether training never saw one of them.
// An unseen item counts as no item, and an unseen skill is left out.
func (v *Vocabulary) Question(item string, skills []string) (q Question, unseen bool) {
	fromSkills := v.findSkills(skills)
	id, unseen := v.matchItem(item, v.Items.Find(item)).with(fromSkills.match)
	if !fromSkills.named {
		fromSkills.skills = v.SkillsOf(id)
	}
	return Question{Item: id, Skills: fromSkills.skills, Time: math.NaN()}, unseen
}

// match is what one side of a question, its item or its skills, says of the item.
type match struct {
	item   int32
	unseen bool
}

func (m match) with(other match) (item int32, unseen bool) {
	return max(m.item, other.item), m.unseen || other.unseen
}

// found is the skills of a question.
type found struct {
	match
	skills []int32
	named  bool
}

// matchItem takes a name and its number among the Items.
func (v *Vocabulary) matchItem(name string, item int32) match {
	if !v.HasItems || name == "" {
		return match{item: datasets.None}
	}
	return match{item, item == datasets.None}
}

// findItems returns the match of each item that the log's answers name, after that of datasets.None.
func (v *Vocabulary) findItems(log *datasets.Log) []match {
	matches, used := make([]match, log.Items.Len()+1), make([]bool, log.Items.Len()+1)
	for _, item := range log.Item {
		used[item+1] = true
	}
	names := make([]string, 0, min(len(used), log.Len()))
	for after, isUsed := range used {
		if isUsed {
			names = append(names, log.Items.Name(int32(after-1)))
		}
	}
	ids := make([]int32, len(names))
	v.Items.FindEach(names, ids)
	for after, isUsed := range used {
		if isUsed {
			matches[after], names, ids = v.matchItem(names[0], ids[0]), names[1:], ids[1:]
		}
	}
	return matches
}

func (v *Vocabulary) findSkills(names []string) found {
	f := found{match: match{item: datasets.None}, named: v.HasSkills && len(names) > 0}
	if !f.named {
		return f
	}
	for _, name := range names {
		if skill := v.Skills.Find(name); skill == datasets.None {
			f.unseen = true
		} else {
			f.skills = append(f.skills, skill)
		}
	}
	slices.Sort(f.skills)
	f.skills = slices.Compact(f.skills)
	f.skills = f.skills[:min(len(f.skills), datasets.MaxSkillsPerAnswer)]
	if !v.HasItems && len(f.skills) > 0 {
		f.item = v.Items.Find(v.Skills.Join(f.skills))
	}
	return f
}

// Check reports a log that names nothing of the kind that the vocabulary holds, or that has text in a column of numbers.
func (v *Vocabulary) Check(log *datasets.Log) error {
	if hasItems, hasSkills := columnsOf(log); hasItems != hasSkills && hasItems != v.HasItems && hasSkills != v.HasSkills {
		column := map[bool]string{true: "items", false: "skills"}
		return fmt.Errorf("the model was trained on %s, but this data has only %s", column[v.HasItems], column[hasItems])
	}
	if v.Side != nil {
		return v.Side.Check(log)
	}
	return nil
}

// Notes tells the user of the side columns and item facts that the model reads and a log lacks, a sentence each.
func (v *Vocabulary) Notes(log *datasets.Log) []string {
	if v.Side == nil {
		return nil
	}
	return v.Side.Notes(log)
}

// Translate is Question for every answer of a log. It encodes side columns and item facts, and drops kept columns.
// The result shares with log every column that stays the same.
func (v *Vocabulary) Translate(log *datasets.Log) (translated *datasets.Log, unseen []bool, err error) {
	if err := v.Check(log); err != nil {
		return nil, nil, err
	}
	out := *log
	out.Items, out.Skills, out.Sets = v.Items, v.Skills, &datasets.SkillSets{}
	out.Side, out.ItemFacts, out.Kept, out.Origins = nil, nil, nil, nil
	if v.Side != nil {
		out.Side = v.Side.Encode(log)
	}
	itemColumn, setColumn, unseen := sharedColumn{values: log.Item}, sharedColumn{values: log.Set}, make([]bool, log.Len())

	type translation struct {
		found
		set  int32
		made bool // when the set is first met
	}
	items, sets := v.findItems(log), make([]translation, log.Sets.Len())
	usual := memo(v.Items.Len()+1, func(after int32) int32 { return out.Sets.Add(v.SkillsOf(after - 1)) })
	for a, set := range log.Set {
		skills := &sets[set]
		if !skills.made {
			var names []string
			for _, skill := range log.Sets.Skills(set) {
				names = append(names, log.Skills.Name(skill))
			}
			skills.found, skills.made = v.findSkills(names), true
			skills.set = out.Sets.Add(skills.skills)
		}
		item, isUnseen := items[log.Item[a]+1].with(skills.match)
		if itemColumn.set(a, item); skills.named {
			setColumn.set(a, skills.set)
		} else {
			setColumn.set(a, usual(item+1))
		}
		if isUnseen { // an untouched page takes no memory
			unseen[a] = true
		}
	}
	out.Item, out.Set = itemColumn.values, setColumn.values
	return &out, unseen, nil
}

// sharedColumn is copied when a value first changes. Training data that was read from files nearly always keeps its numbers.
type sharedColumn struct {
	values []int32
	own    bool
}

func (c *sharedColumn) set(answer int, value int32) {
	if c.values[answer] == value {
		return
	}
	if !c.own {
		c.values, c.own = slices.Clone(c.values), true
	}
	c.values[answer] = value
}
