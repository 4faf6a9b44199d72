package tutor

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Trace reads the mastery of the students of a log. By default it reads each
// student once, after the last answer, in the skills that the student has met.
// A student without answers gets the prior of every skill.
type Trace struct {
	Model     *engine.Model
	EveryStep bool // read after every answer, in the skills of that answer
	AllSkills bool // read every skill that the model knows
	// Skills, if set, are the only ones read, whether the student has met them or not. They are in the model's Vocabulary.
	Skills []int32
	// At, if set, is the time of the readings: later answers are not seen, and mastery has faded since the earlier ones.
	// With EveryStep it only ends the histories, as each reading is of its own answer's time.
	At time.Time
	// Scored, if set, marks the answers of the log that EveryStep reads after. The others are only context.
	Scored  []bool
	Compute model.Compute
	// Progress, if set, hears what share of the students is done.
	Progress func(share float64)
}

// Reading is one student's standing in one skill.
type Reading struct {
	Student int   // index into the log's students
	Step    int   // answers that the student has given
	Skill   int32 // in the model's Vocabulary
	Answers int   // of those, the answers in this skill
	Mastery float64
	// Before is the mastery just before the answer of this step, at the same time. Only EveryStep fills it.
	Before float64
	// What the model would say of a question on the skill at that time: its Chance, and the rest as far as its Traits go.
	Chance              float64
	Ability, Difficulty float32
	Group               int
}

// Each calls visit for every reading, in order of student, step and skill.
func (t Trace) Each(ctx context.Context, log *datasets.Log, visit func(Reading) error) error {
	translated, _, err := t.Model.Vocabulary().Translate(log.Until(datasets.Seconds(t.At)))
	if err != nil {
		return err
	}
	questions := t.Model.Vocabulary().SkillQuestions()
	all := make([]int32, len(questions))
	for skill := range all {
		all[skill] = int32(skill)
	}
	fixed := slices.Compact(slices.Sorted(slices.Values(t.Skills)))
	if t.AllSkills && fixed == nil {
		fixed = all
	}
	return eachStudent(ctx, t.Model, len(log.Students), t.Compute, t.Progress, func() follower[Reading] {
		r := &reader{
			Trace: t, log: translated, bySkill: questions, all: all, fixed: fixed, answers: make([]int, len(questions)),
			before: make([]float64, len(questions)), mastery: make([]float64, len(questions)), predictions: make([]model.Prediction, len(questions)),
		}
		return r.follow
	}, func(r Reading) error {
		if t.EveryStep && t.Scored != nil && !t.Scored[log.Starts[r.Student]+r.Step-1] {
			return nil
		}
		return visit(r)
	})
}

// reader follows one student after another.
type reader struct {
	Trace
	log     *datasets.Log
	bySkill []model.Question
	all     []int32
	fixed   []int32 // the skills to read; nil for those that the student meets

	met     []int32 // the skills of this student
	answers []int   // by skill

	before, mastery []float64
	questions       []model.Question
	predictions     []model.Prediction
}

func (r *reader) follow(student int, tracer model.Student, emit func(Reading) error) error {
	for _, skill := range r.met {
		r.answers[skill] = 0
	}
	r.met = r.met[:0]
	first, end := r.log.History(student)
	if !r.EveryStep {
		tracer.Replay(r.log, first, end)
		for a := first; a < end; a++ {
			r.count(r.log.SkillsOf(a))
		}
		slices.Sort(r.met)
		skills, at := r.met, datasets.Seconds(r.At)
		if first == end {
			skills = r.all
		}
		if math.IsNaN(at) {
			at = tracer.LastTime()
		}
		return r.read(tracer, Reading{Student: student, Step: end - first}, r.orFixed(skills), at, emit)
	}
	for a := first; a < end; a++ {
		q := model.QuestionAt(r.log, a)
		skills := r.orFixed(q.Skills)
		tracer.MasteryAt(skills, q.Time, r.before[:len(skills)])
		tracer.Observe(q, model.OutcomeAt(r.log, a))
		r.count(q.Skills)
		if err := r.read(tracer, Reading{Student: student, Step: a - first + 1}, skills, tracer.LastTime(), emit); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) orFixed(skills []int32) []int32 {
	if r.fixed != nil {
		return r.fixed
	}
	return skills
}

func (r *reader) count(skills []int32) {
	for _, skill := range skills {
		if r.answers[skill]++; r.answers[skill] == 1 {
			r.met = append(r.met, skill)
		}
	}
}

func (r *reader) read(tracer model.Student, reading Reading, skills []int32, at float64, emit func(Reading) error) error {
	tracer.MasteryAt(skills, at, r.mastery[:len(skills)])
	r.questions = r.questions[:0]
	for i, skill := range skills {
		r.questions = append(r.questions, r.bySkill[skill])
		r.questions[i].Time = at
	}
	tracer.Predict(r.questions, r.predictions[:len(skills)])
	for i, skill := range skills {
		p := r.predictions[i]
		reading.Skill, reading.Answers = skill, r.answers[skill]
		reading.Mastery, reading.Before, reading.Chance = r.mastery[i], r.before[i], p.Probability
		reading.Ability, reading.Difficulty, reading.Group = float32(p.Ability), float32(p.Difficulty), p.Group
		if err := emit(reading); err != nil {
			return err
		}
	}
	return nil
}

// Columns returns the columns that Write fills for a log.
func (t Trace) Columns(log *datasets.Log) []tabular.Column {
	columns := []tabular.Column{{Name: "student"}, {Name: "skill"}, {Name: "mastery", Type: tabular.Float}, {Name: "answers", Type: tabular.Int}}
	if t.EveryStep {
		columns = append(columns, tabular.Column{Name: "step", Type: tabular.Int}, tabular.Column{Name: "item"}, tabular.Column{Name: "correct", Type: tabular.Int})
	}
	columns = append(append(columns, engine.TraitColumns(t.Model.Fitted().Traits())...), tabular.Column{Name: "chance", Type: tabular.Float})
	if t.Model.SkillNames() != nil {
		columns = append(columns, tabular.Column{Name: "skill_name"})
	}
	if t.EveryStep {
		return log.AppendKept(append(columns, tabular.Column{Name: "mastery_before", Type: tabular.Float}))
	}
	return columns
}

// Write puts a row for each reading into a table of Columns, and closes it.
func (t Trace) Write(ctx context.Context, log *datasets.Log, table tabular.Writer) error {
	skills, names, traits := t.Model.Vocabulary().Skills, t.Model.SkillNames(), t.Model.Fitted().Traits()
	writeCells := func(r Reading) {
		table.Text(log.Students[r.Student])
		table.Text(skills.Name(r.Skill))
		table.Float(r.Mastery)
		table.Int(r.Answers)
		if t.EveryStep {
			answer, correct := log.Starts[r.Student]+r.Step-1, 0
			if log.Correct[answer] {
				correct = 1
			}
			table.Int(r.Step)
			table.Text(log.Items.Name(log.Item[answer]))
			table.Int(correct)
		}
		if traits.Ability {
			table.Float32(r.Ability)
		}
		if traits.Difficulty {
			table.Float32(r.Difficulty)
		}
		if traits.Group {
			table.Int(r.Group)
		}
		table.Float(r.Chance)
		if names != nil {
			table.Text(names[r.Skill])
		}
	}
	err := t.Each(ctx, log, func(r Reading) error {
		if !t.EveryStep {
			writeCells(r)
			return table.EndRow()
		}
		ownSkill := ""
		if !t.AllSkills && t.Skills == nil {
			ownSkill = skills.Name(r.Skill)
		}
		for row := range log.OutputRows(log.Starts[r.Student]+r.Step-1, ownSkill) {
			writeCells(r)
			table.Float(r.Before)
			row.WriteKept(table)
			if err := table.EndRow(); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return table.Close()
}
