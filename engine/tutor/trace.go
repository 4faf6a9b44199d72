package tutor

import (
	"context"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Trace reads the mastery of the students of a log. By default it reads each
// student once, after the last answer, in the skills that the student has met.
type Trace struct {
	Model     *engine.Model
	EveryStep bool // read after every answer, in the skills of that answer
	AllSkills bool // read every skill that the model knows
	// Skills, if set, are the only ones read, whether the student has met them or not. They are in the model's Vocabulary.
	Skills  []int32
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
	// What the model would say of a question on the skill, as far as its Traits go.
	Ability, Difficulty float32
	Group               int
}

// Each calls visit for every reading, in order of student, step and skill.
func (t Trace) Each(ctx context.Context, log *datasets.Log, visit func(Reading) error) error {
	translated, _, err := t.Model.Vocabulary().Translate(log)
	if err != nil {
		return err
	}
	questions := t.Model.Vocabulary().SkillQuestions()
	fixed := slices.Sorted(slices.Values(t.Skills))
	if fixed = slices.Compact(fixed); t.AllSkills && fixed == nil {
		for skill := range int32(len(questions)) {
			fixed = append(fixed, skill)
		}
	}
	return eachStudent(ctx, t.Model, len(log.Students), t.Compute, t.Progress, func() follower[Reading] {
		r := &reader{
			Trace: t, log: translated, bySkill: questions, fixed: fixed, answers: make([]int, len(questions)),
			mastery: make([]float64, len(questions)), predictions: make([]model.Prediction, len(questions)),
		}
		return r.follow
	}, visit)
}

// reader follows one student after another.
type reader struct {
	Trace
	log     *datasets.Log
	bySkill []model.Question
	fixed   []int32 // the skills to read; nil for those that the student meets

	met     []int32 // the skills of this student
	answers []int   // by skill

	mastery     []float64
	questions   []model.Question
	predictions []model.Prediction
}

func (r *reader) follow(student int, tracer model.Student, emit func(Reading) error) error {
	for _, skill := range r.met {
		r.answers[skill] = 0
	}
	r.met = r.met[:0]
	first, end := r.log.History(student)
	if !r.EveryStep {
		model.Replay(tracer, r.log, first, end)
		for a := first; a < end; a++ {
			r.count(r.log.SkillsOf(a))
		}
		slices.Sort(r.met)
		return r.read(tracer, Reading{Student: student, Step: end - first}, r.met, emit)
	}
	for a := first; a < end; a++ {
		q := model.QuestionAt(r.log, a)
		tracer.Observe(q, model.OutcomeAt(r.log, a))
		r.count(q.Skills)
		if err := r.read(tracer, Reading{Student: student, Step: a - first + 1}, q.Skills, emit); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) count(skills []int32) {
	for _, skill := range skills {
		if r.answers[skill]++; r.answers[skill] == 1 {
			r.met = append(r.met, skill)
		}
	}
}

func (r *reader) read(tracer model.Tracer, reading Reading, skills []int32, emit func(Reading) error) error {
	if r.fixed != nil {
		skills = r.fixed
	}
	_, asks := r.Model.Fitted().(model.Probed) // then one prediction says everything
	if !asks {
		tracer.Mastery(skills, r.mastery[:len(skills)])
	}
	if asks || r.Model.Fitted().Traits() != (model.Traits{}) {
		r.questions = r.questions[:0]
		for _, skill := range skills {
			r.questions = append(r.questions, r.bySkill[skill])
		}
		tracer.Predict(r.questions, r.predictions[:len(skills)])
	}
	for i, skill := range skills {
		p := r.predictions[i]
		if asks {
			r.mastery[i] = p.Probability
		}
		reading.Skill, reading.Answers, reading.Mastery = skill, r.answers[skill], r.mastery[i]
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
	if columns = append(columns, engine.TraitColumns(t.Model.Fitted().Traits())...); t.EveryStep {
		return log.AppendKept(columns)
	}
	return columns
}

// Write puts a row for each reading into a table of Columns, and closes it.
func (t Trace) Write(ctx context.Context, log *datasets.Log, table tabular.Writer) error {
	skills, traits := t.Model.Vocabulary().Skills, t.Model.Fitted().Traits()
	err := t.Each(ctx, log, func(r Reading) error {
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
		if t.EveryStep {
			log.WriteKept(table, log.Starts[r.Student]+r.Step-1)
		}
		return table.EndRow()
	})
	if err != nil {
		return err
	}
	return table.Close()
}
