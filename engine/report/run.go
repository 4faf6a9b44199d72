package report

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/run"
)

// runReport draws one fitted model.
type runReport struct {
	model   *engine.Model
	record  *run.Record // may be nil
	compute model.Compute
	at      time.Time // of the class; zero for each student's last answer

	answers     datasets.Holdout
	role        run.Role      // "" for answers that the user gave
	log         *datasets.Log // answers.Log in the model's ids; nil if there are no answers
	predictions engine.Predictions
}

func (r *runReport) findAnswers(ctx context.Context, given datasets.Holdout) (err error) {
	switch {
	case given.Log != nil:
		r.answers = given
	case r.record == nil:
		err = errors.New("a model file does not say where its data is")
	default:
		r.answers, r.role, err = r.record.Data.Reread(ctx)
	}
	return err
}

func (r *runReport) scored(answer int) bool {
	return r.answers.Scored == nil || r.answers.Scored[answer]
}

// skillNoun names what mastery is of.
func (r *runReport) skillNoun() string {
	if r.model.Vocabulary().HasSkills {
		return "Skill"
	}
	return "Item"
}

// skillName returns a skill's name, with its id if another has the same. Without a name it returns the id.
func (r *runReport) skillName(skill int32) string {
	id, names := r.model.Vocabulary().Skills.Name(skill), r.model.SkillNames()
	switch {
	case names == nil || names[skill] == "":
		return id
	case slices.Contains(names[:skill], names[skill]) || slices.Contains(names[skill+1:], names[skill]):
		return names[skill] + " (" + id + ")"
	}
	return names[skill]
}

// skillTitle is skillName for a place where a bare id would not explain itself.
func (r *runReport) skillTitle(skill int32) string {
	if name := r.skillName(skill); name != r.model.Vocabulary().Skills.Name(skill) {
		return name
	}
	return r.skillNoun() + " " + r.skillName(skill)
}

func (r *runReport) page(ctx context.Context, students []string) (page *Page, err error) {
	if r.predictions, err = r.model.Predict(ctx, r.answers.Log, r.compute); err != nil {
		return nil, err
	}
	if r.log, _, err = r.model.Vocabulary().Translate(r.answers.Log); err != nil {
		return nil, err
	}
	if !r.at.IsZero() && r.log.Time == nil {
		return nil, &model.SettingError{Name: "at", Problem: "needs clock times, and the answers of this report have none"}
	}
	chosen, err := r.chooseStudents(students)
	if err != nil {
		return nil, err
	}
	evaluation := r.model.Score(r.predictions, r.answers)
	page = r.startPage()
	showScores(page, evaluation)
	r.describeAnswers(page, evaluation)
	if evaluation.Repeats != nil && evaluation.Repeats.LeftOut {
		r.answers.Scored = r.answers.Repeats().Others
	}

	page.add(r.training())
	page.addPair(r.roc(evaluation.AUC), r.calibration(evaluation.CalibrationError))
	class, err := r.readClass(ctx)
	if err != nil {
		return nil, err
	}
	page.add(r.classGrid(class), r.help(class), r.fading(class))
	for n, student := range chosen {
		section, err := r.mastery(ctx, student, len(students) == 0)
		if err != nil {
			return nil, err
		}
		if section != nil && n > 0 {
			section.ID += "-" + strconv.Itoa(n+1)
		}
		page.add(section)
	}
	page.addPair(r.ability(chosen), r.difficulty())
	page.add(r.groups(), r.itemCurves(), r.skillCurves())
	return page, nil
}

func (r *runReport) pageWithoutAnswers(cause error) *Page {
	page := r.startPage()
	if r.record != nil && r.record.Test != nil {
		page.Summary += " The scores are those of its test answers."
		showScores(page, *r.record.Test)
	}
	missing := []string{"ROC", "calibration", "the class", "mastery", "difficulty"}
	if r.model.Fitted().Traits().Group {
		missing = append(missing, "groups")
	}
	if r.model.Fitted().Traits().Ability {
		missing = append(missing, "ability")
	}
	page.Notes = append(page.Notes, fmt.Sprintf("The charts of %s and observed practice are missing, as they need answers: %v. Name the answers with --data.", strings.Join(missing, ", "), cause))
	page.add(r.training(), r.itemCurves(), r.skillCurves())
	return page
}

func (r *runReport) startPage() *Page {
	settings, v := r.model.Settings(), r.model.Vocabulary()
	var knows []string
	if v.HasItems {
		knows = append(knows, count(v.Items.Len(), "item"))
	}
	if v.HasSkills {
		knows = append(knows, count(v.Skills.Len(), "skill"))
	}
	text, _ := json.MarshalIndent(settings, "", " ") // validated settings hold no NaN
	page := &Page{
		Title: "What " + settings.Model + " has learned", Summary: "The model knows " + strings.Join(knows, " and ") + ".",
		Details: []Fact{{"Settings", string(text)}},
	}
	if record := r.record; record != nil {
		for _, note := range record.Notes {
			page.Details = append(page.Details, Fact{"Note", note})
		}
		page.Details = append(page.Details, Fact{"Command", "knowtrace " + strings.Join(record.Command, " ")},
			Fact{"Training", fmt.Sprintf("%.1f s on %s", record.Seconds, record.Device)})
		page.Details = append(append(page.Details, dataFacts(record.Data)...), Fact{"Version", record.Version})
	}
	return page
}

func (r *runReport) describeAnswers(page *Page, e engine.Evaluation) {
	which := map[run.Role]string{"": "given", run.Tested: "held-out test", run.Validated: "validation", run.Trained: "training"}[r.role]
	page.Summary += fmt.Sprintf(" The scores and charts come from %s of %s.", count(e.Answers, which+" answer"), count(len(r.log.Students), "student"))
	note := func(format string, args ...any) { page.Notes = append(page.Notes, fmt.Sprintf(format, args...)) }
	switch {
	case r.role == run.Trained:
		note("The run held no answers out, so these scores are likely higher than new students would give. Train with --test or --split, or name other answers with --data.")
	case e.TrainedStudents > 0 && r.answers.Scored == nil:
		note("The model was trained on %s of these students, so the scores may be too high.", number(e.TrainedStudents))
	case r.role == run.Validated && len(r.record.Epochs) > 0:
		note("These answers also chose the epoch to keep, so the scores are slightly too high.")
	}
	if e.Unseen > 0 {
		note("Answers that name an item or skill that training never saw are predicted as if they had not named it: %s of %s.", number(e.Unseen), number(e.Answers))
	}
}

// showScores heads the page with the scores that evaluate gives first, and notes the other way to treat repeats.
func showScores(page *Page, e engine.Evaluation) {
	page.Headline = headline(e.Summary)
	if e.Repeats == nil {
		return
	}
	format := "%s Without them, the AUC is %s; with them, as on this page, it is %s."
	if e.Repeats.LeftOut {
		format = "%s Without them, as on this page, the AUC is %s; with them it is %s."
	}
	page.Notes = append(page.Notes, fmt.Sprintf(format, e.Repeats.Sentence(), score(e.Repeats.Without.AUC), score(e.Repeats.With.AUC)))
}

func headline(s metrics.Summary) []Fact {
	return []Fact{
		{"AUC", score(s.AUC)}, {"Accuracy", score(s.Accuracy)}, {"Log loss", score(s.LogLoss)},
		{"RMSE", score(s.RMSE)}, {"Calibration error", score(s.CalibrationError)},
	}
}

func dataFacts(data run.Inputs) []Fact {
	facts := []Fact{inputFact("Data", data.Train)}
	if data.Valid != nil {
		facts = append(facts, inputFact("Validation data", *data.Valid))
	}
	if data.Test != nil {
		facts = append(facts, inputFact("Test data", *data.Test))
	}
	if plan := data.Split; plan != nil {
		facts = append(facts, Fact{"Split", describePlan(*plan, data.Fold)})
	}
	if data.Forecast > 0 {
		facts = append(facts, Fact{"Forecast", fmt.Sprintf("the last %.4g%% of each held-out history, without its outcomes", 100*data.Forecast)})
	}
	return facts
}

func inputFact(name string, input run.Input) Fact {
	return Fact{name, fmt.Sprintf("%s of %s in %s; SHA-256 %.16s…", count(input.Answers, "answer"), count(input.Students, "student"), strings.Join(input.Files, ", "), input.SHA256)}
}
