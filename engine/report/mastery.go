package report

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/engine/tutor"
	"github.com/knowtrace/knowtrace/internal/chart"
)

// A heat map of mastery shows no more answers and skills than can be read.
const heatAnswers, heatSkills = 80, 20

// opening is the start of one history, as far as a heat map can show it.
type opening struct {
	tally
	skills []int32 // in order of first appearance
}

func (r *runReport) openingOf(student int) (o opening) {
	first, end := r.log.History(student)
	for a := first; a < min(end, first+heatAnswers); a++ {
		for _, skill := range r.log.SkillsOf(a) {
			if slices.Contains(o.skills, skill) {
				continue
			}
			if len(o.skills) < heatSkills {
				o.skills = append(o.skills, skill)
			} else if a > first {
				return o
			}
		}
		o.add(r.log.Correct[a], 0)
	}
	return o
}

// chooseStudents finds the named students. If none is named, it takes one with many
// answers, several skills and mixed results. How well the model fits plays no part.
func (r *runReport) chooseStudents(names []string) (chosen []int, err error) {
	for _, name := range names {
		student := slices.Index(r.log.Students, name)
		if student < 0 {
			return nil, fmt.Errorf("the answers of this report have no student %q: name that student's answers with --data", name)
		}
		chosen = append(chosen, student)
	}
	if len(chosen) > 0 {
		return chosen, nil
	}
	const considered, enoughSkills, mixed = 5000, 8, 0.65
	best := math.Inf(-1)
	for student := range min(len(r.log.Students), considered) {
		o := r.openingOf(student)
		if merit := float64(o.answers+6*min(len(o.skills), enoughSkills)-len(o.skills)) - 100*math.Abs(o.share()-mixed); merit > best {
			best, chosen = merit, []int{student}
		}
	}
	return chosen, nil
}

func (r *runReport) mastery(ctx context.Context, student int, picked bool) (*Section, error) {
	o := r.openingOf(student)
	if len(o.skills) == 0 {
		return nil, nil
	}
	first, end := r.log.History(student)
	heat := &chart.Heat{Label: "Mastery", First: 1, Rows: make([][]float64, len(o.skills))}
	chance, differs := &chart.Heat{First: 1, Rows: make([][]float64, len(o.skills))}, false
	shown := r.answers.Log.Select(func(_, a int) bool { return a >= first && a < first+o.answers })
	err := tutor.Trace{Model: r.model, EveryStep: true, Skills: o.skills}.Each(ctx, shown, func(reading tutor.Reading) error {
		row := slices.Index(o.skills, reading.Skill)
		heat.Rows[row] = append(heat.Rows[row], reading.Mastery)
		chance.Rows[row], differs = append(chance.Rows[row], reading.Chance), differs || math.Abs(reading.Chance-reading.Mastery) > 0.005
		return nil
	})
	if err != nil {
		return nil, err
	}
	names := make([]string, len(o.skills))
	for row, skill := range o.skills {
		names[row] = r.skillName(skill)
	}
	caption := "Mastery after each answer; a mark shows what was asked."
	panels := []chart.Panel{{X: chart.Axis{Label: "Answer", Whole: true}, Y: chart.Axis{Label: r.skillNoun(), Names: names}, Heat: heat, Series: r.answerMarks(first, o)}}
	if differs {
		panels = append(panels, panels[0])
		panels[0].Title, panels[1].Title, panels[1].Heat, heat.Label = "Mastery", "Chance", chance, "Mastery or chance"
		caption += " Chance is the model's own prediction for a question that names no item, as in the heat maps of the papers. It may move against an answer."
	}
	if o.answers < end-first {
		caption += fmt.Sprintf(" These are the first %d of %s answers.", o.answers, number(end-first))
	}
	if picked {
		caption += " The student was chosen for a long and mixed history, not for the model's fit. Choose others with --for."
	}
	return &Section{
		ID: "mastery", Title: "Mastery of student " + quoted(r.log.Students[student]), Reading: readMastery(heat.Rows, strings.ToLower(r.skillNoun()), names), Caption: caption,
		Figure: &chart.Figure{Height: 60 + float64(len(names))*min(22, 300/float64(len(names))), Columns: 1, Panels: panels},
	}, nil
}

func (r *runReport) answerMarks(first int, o opening) []chart.Series {
	right, wrong := chart.Series{Name: "Right answer", Mark: chart.Rings}, chart.Series{Name: "Wrong answer", Mark: chart.Crosses}
	for step := range o.answers {
		marks := &wrong
		if r.log.Correct[first+step] {
			marks = &right
		}
		for _, skill := range r.log.SkillsOf(first + step) {
			if row := slices.Index(o.skills, skill); row >= 0 {
				marks.X, marks.Y = append(marks.X, float64(step+1)), append(marks.Y, float64(row))
			}
		}
	}
	return []chart.Series{right, wrong}
}

func readMastery(rows [][]float64, noun string, names []string) string {
	steps, last := len(rows[0]), make([]float64, len(rows))
	for row, mastery := range rows {
		last[row] = mastery[steps-1]
	}
	low, high := slices.Min(last), slices.Max(last)
	if high-low < 0.005 {
		return fmt.Sprintf("After %s, mastery is %.2f in every %s shown.", count(steps, "answer"), high, noun)
	}
	return fmt.Sprintf("After %s, mastery is highest in %s %s (%.2f) and lowest in %s %s (%.2f).",
		count(steps, "answer"), noun, quoted(names[slices.Index(last, high)]), high, noun, quoted(names[slices.Index(last, low)]), low)
}
