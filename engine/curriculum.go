package engine

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Curriculum is how the training students went through the items and skills, in the Vocabulary's numbers. It is only to be read.
type Curriculum struct {
	// Answers counts the training answers to each item. It is nil if the model's file does not say.
	Answers []int32
	// Estimated says that the file holds no curriculum. Answers is then what the family knows, and each
	// skill is taken to be followed by the one that the training data named next.
	Estimated bool

	successions []Succession // by From, the most frequent first
}

// Succession counts the students who first met a skill right after an answer in another, or at the start if From is datasets.None.
type Succession struct{ From, To, Students int32 }

// mostSuccessors is how many are kept for a skill, so that the size grows with the skills and not with their square.
const mostSuccessors = 8

// After returns the skills that students went on to from a skill, or started with, the most frequent first.
func (c *Curriculum) After(skill int32) []Succession {
	byFrom := func(s Succession, from int32) int { return cmp.Compare(s.From, from) }
	first, _ := slices.BinarySearchFunc(c.successions, skill, byFrom)
	end, _ := slices.BinarySearchFunc(c.successions, skill+1, byFrom)
	return c.successions[first:end]
}

// Curriculum returns the one that was stored with the model, or else an estimate.
func (m *Model) Curriculum() *Curriculum {
	if m.curriculum != nil {
		return m.curriculum
	}
	c := &Curriculum{Estimated: true}
	if counter, can := m.fitted.(model.AnswerCounter); can {
		c.Answers = counter.ItemAnswers()
	}
	for skill := int32(0); m.vocabulary.HasSkills && int(skill) < m.vocabulary.Skills.Len(); skill++ {
		c.successions = append(c.successions, Succession{skill - 1, skill, 1})
	}
	return c
}

// fitCurriculum adds the answers of a translated log to the curriculum of the parent, which may be nil.
func (m *Model) fitCurriculum(train *datasets.Log, parent *Model) *Curriculum {
	c, counts := &Curriculum{Answers: make([]int32, m.vocabulary.Items.Len())}, map[[2]int32]int32{}
	if parent != nil {
		old := parent.Curriculum()
		copy(c.Answers, old.Answers)
		for _, s := range old.successions {
			counts[[2]int32{s.From, s.To}] = s.Students
		}
	}
	for _, item := range train.Item {
		if item != datasets.None && c.Answers[item] < math.MaxInt32 {
			c.Answers[item]++
		}
	}
	metBy := make([]int, m.vocabulary.Skills.Len()) // the last student who met a skill, from 1
	for s := 0; s < len(train.Students) && m.vocabulary.HasSkills; s++ {
		before, firstNew := []int32{datasets.None}, int32(0)
		if parent != nil && parent.trainedOn(train.Students[s]) { // who may have met any of the parent's skills
			before, firstNew = nil, int32(parent.vocabulary.Skills.Len())
		}
		for a, end := train.History(s); a < end; a++ {
			skills := train.SkillsOf(a)
			for _, skill := range skills {
				if metBy[skill] != s+1 && skill >= firstNew {
					for _, from := range before {
						counts[[2]int32{from, skill}]++
					}
				}
				metBy[skill] = s + 1
			}
			if len(skills) > 0 {
				before = skills
			}
		}
	}
	c.successions = mostFrequent(counts)
	return c
}

func compareSuccessions(a, b Succession) int {
	return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(b.Students, a.Students), cmp.Compare(a.To, b.To))
}

func mostFrequent(counts map[[2]int32]int32) (kept []Succession) {
	all := make([]Succession, 0, len(counts))
	for pair, students := range counts {
		all = append(all, Succession{pair[0], pair[1], students})
	}
	slices.SortFunc(all, compareSuccessions)
	for i, s := range all {
		if i < mostSuccessors || all[i-mostSuccessors].From != s.From {
			kept = append(kept, s)
		}
	}
	return kept
}

const itemAnswersTensor, successionsTensor = "curriculum.item_answers", "curriculum.successions"

func (c *Curriculum) store(t *model.Tensors) {
	var rows []int32
	for _, s := range c.successions {
		rows = append(rows, s.From, s.To, s.Students)
	}
	model.Put(t, itemAnswersTensor, c.Answers)
	model.Put(t, successionsTensor, rows, len(c.successions), 3)
}

// loadCurriculum returns nil if the file has none.
func loadCurriculum(t *model.Tensors, shape model.Shape) (*Curriculum, error) {
	if _, stored := t.ByName[itemAnswersTensor]; !stored {
		return nil, nil
	}
	answers, err1 := model.Get[int32](t, itemAnswersTensor, shape.Items)
	rows, err2 := model.Get[int32](t, successionsTensor, model.AnyLength, 3)
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	c := &Curriculum{Answers: answers}
	for row := range slices.Chunk(rows, 3) {
		c.successions = append(c.successions, Succession{row[0], row[1], row[2]})
	}
	isStray := func(s Succession) bool { return s.To < 0 || int(s.To) >= shape.Skills || s.Students < 1 }
	if slices.Min(answers) < 0 || slices.ContainsFunc(c.successions, isStray) || !slices.IsSortedFunc(c.successions, compareSuccessions) {
		return nil, errors.New("the curriculum is out of range or out of order")
	}
	return c, nil
}
