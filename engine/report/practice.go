package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/chart"
)

const practiceSteps, practiceSkills = 20, 6

// practice tallies the first, second and later answers of students in one skill, with their probabilities.
type practice struct {
	skill   int32
	answers int
	steps   [practiceSteps]tally
}

// mostPractised returns the skills with the most answers.
func (r *runReport) mostPractised() []practice {
	skills := make([]practice, r.model.Vocabulary().Skills.Len())
	for skill := range skills {
		skills[skill].skill = int32(skill)
	}
	if r.log != nil {
		r.tallyPractice(skills)
	}
	slices.SortStableFunc(skills, func(a, b practice) int { return b.answers - a.answers })
	return skills[:min(len(skills), practiceSkills)]
}

func (r *runReport) tallyPractice(skills []practice) {
	met := make([]struct{ student, answers int }, len(skills))
	for s := range r.log.Students {
		first, end := r.log.History(s)
		for a := first; a < end; a++ {
			for _, skill := range r.log.SkillsOf(a) {
				m := &met[skill]
				if m.student != s {
					m.student, m.answers = s, 0
				}
				if m.answers < practiceSteps && r.scored(a) {
					skills[skill].answers++
					skills[skill].steps[m.answers].add(r.log.Correct[a], r.predictions.Probability[a])
				}
				m.answers++
			}
		}
	}
}

// series returns the observed and predicted shares of right answers, at the steps that enough students reached.
func (p practice) series() (observed, predicted chart.Series) {
	const enough = 10
	observed, predicted = chart.Series{Name: "Observed share right", Mark: chart.Points}, chart.Series{Name: "Predicted for the same answers"}
	for step, t := range p.steps {
		if t.answers >= enough {
			t.plot(&observed, float64(step+1))
			predicted.X, predicted.Y = append(predicted.X, float64(step+1)), append(predicted.Y, t.mean())
		}
	}
	return observed, predicted
}

func chainSeries(chain model.SkillChain) []chart.Series {
	steps := chart.Steps(1, practiceSteps)
	mastery := chart.Series{Name: "Mastery, if all went on", Mark: chart.Dashed, X: steps}
	right := chart.Series{Name: "Share right, if all went on", Mark: chart.Dashed, X: steps}
	for step := range practiceSteps {
		m, r := chain.After(step)
		mastery.Y, right.Y = append(mastery.Y, m), append(right.Y, r)
	}
	return []chart.Series{mastery, right}
}

func (r *runReport) skillCurves() *Section {
	_, chains := r.curves()
	figure := &chart.Figure{Height: 160}
	var gaps, answers float64
	for _, p := range r.mostPractised() {
		panel := chart.Panel{Title: r.skillTitle(p.skill), X: chart.Axis{Label: "Answer in the skill", Whole: true}, Y: chart.Axis{Max: 1.02}}
		if observed, predicted := p.series(); len(observed.X) > 1 {
			panel.Series = []chart.Series{observed, predicted}
			for i, x := range observed.X {
				n := float64(p.steps[int(x)-1].answers)
				gaps, answers = gaps+n*math.Abs(observed.Y[i]-predicted.Y[i]), answers+n
			}
		}
		if chains != nil {
			panel.Series = append(panel.Series, chainSeries(chains[p.skill])...)
		}
		if panel.Series != nil {
			figure.Panels = append(figure.Panels, panel)
		}
	}
	if figure.Panels == nil {
		return nil
	}
	section := &Section{ID: "skills", Title: "Learning curves by skill", Figure: figure, Caption: "The first skills of the model."}
	if answers > 0 {
		section.Reading = fmt.Sprintf("As students practise, the predicted share of right answers stays within %s of the observed one on average.", points(gaps/answers))
		section.Caption = "The most answered skills. Students who master a skill often stop, which flattens the observed curve. " + whiskersCaption
	}
	if chains != nil {
		section.Reading = readChains(chains)
		section.Caption += " Dashed curves follow from the skill's parameters alone."
	}
	return section
}

func readChains(chains []model.SkillChain) string {
	const later = 10
	var before, after []float64
	for _, chain := range chains {
		mastery, _ := chain.After(later)
		before, after = append(before, chain.Prior), append(after, mastery)
	}
	slices.Sort(before)
	slices.Sort(after)
	return fmt.Sprintf("In the median skill, %s of students start with mastery, and %s have it after %d answers.", percent(quantile(before, 0.5)), percent(quantile(after, 0.5)), later)
}
