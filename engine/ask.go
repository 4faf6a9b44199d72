package engine

import (
	"cmp"
	"context"
	"io"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// Forecast has an entry for each question that was asked.
type Forecast struct {
	Predictions
	Answers []int32 // of the student, that the prediction rests on
}

// askBatch is how many questions are predicted at a time.
const askBatch = 1024

// Ask predicts questions that are yet to be answered; the outcomes in their log are ignored. Each is predicted from its
// student's answers in history up to its own time, whatever else is asked. One without a time is asked at the student's last
// answer, and a student without answers gets the prior. It runs on the CPU.
func (m *Model) Ask(ctx context.Context, history, questions *datasets.Log, on model.Compute) (Forecast, error) {
	a := asking{model: m.fitted}
	var err error
	if a.history, _, err = m.vocabulary.Translate(history); err != nil {
		return Forecast{}, err
	}
	if a.questions, a.Unseen, err = m.vocabulary.Translate(questions); err != nil {
		return Forecast{}, err
	}
	a.Predictions.Predictions, a.Answers = model.NewPredictions(questions.Len(), m.fitted.Traits()), make([]int32, questions.Len())
	a.plan(on.Workers())
	err = parallel.NewPool[asker](on.Workers()).Each(ctx, parallel.Cut(a.starts, askBatch), func(task int, w *asker) { a.run(ctx, task, w) })
	return a.Forecast, cmp.Or(err, ctx.Err())
}

// QuestionNotes tells of the columns known before and the item facts that the model reads and some questions lack, a sentence each.
func (m *Model) QuestionNotes(questions *datasets.Log) []string {
	return m.side.NotesOn(questions, datasets.Before)
}

// asking is one call of Ask. A task is some questions that share a history.
type asking struct {
	Forecast
	model              model.Model
	history, questions *datasets.Log
	order              []int32 // the questions, each student's by time
	starts             []int   // by task, into order
	students           []int32 // by task, into history; None for the prior
}

// asker is what a worker keeps from task to task.
type asker struct {
	tracer      model.Tracer
	questions   [askBatch]model.Question
	predictions [askBatch]model.Prediction
}

// deadline is the latest time of an answer that a question sees.
func (a *asking) deadline(question int32) float64 {
	if a.questions.Time == nil || math.IsNaN(a.questions.Time[question]) {
		return math.Inf(1)
	}
	return a.questions.Time[question]
}

// plan shares a student with many questions among the workers, and lets students without answers share a task.
func (a *asking) plan(workers int) {
	a.order = make([]int32, a.questions.Len())
	for q := range a.order {
		a.order[q] = int32(q)
	}
	for s, student := range a.questions.StudentsIn(a.history) {
		first, end := a.questions.History(s)
		if student != datasets.None {
			slices.SortFunc(a.order[first:end], func(x, y int32) int { return cmp.Or(cmp.Compare(a.deadline(x), a.deadline(y)), int(x-y)) })
		} else if last := len(a.starts) - 1; last >= 0 && a.students[last] == datasets.None && end-a.starts[last] <= askBatch {
			continue
		}
		for share := max(askBatch, (end-first)/workers+1); first < end; first += share {
			a.starts, a.students = append(a.starts, first), append(a.students, student)
		}
	}
	a.starts = append(a.starts, len(a.order))
}

func (a *asking) run(ctx context.Context, task int, w *asker) {
	if resetter, can := w.tracer.(model.Resetter); can {
		resetter.Reset()
	} else {
		w.tracer = a.model.NewTracer()
	}
	var first, end int
	if student := a.students[task]; student != datasets.None {
		first, end = a.history.History(int(student))
	}
	times, seen, last := a.history.Time, first, math.NaN()
	sees := func(answer int, question int32) bool {
		return answer < end && (times == nil || !(times[answer] > a.deadline(question)))
	}
	for left := a.order[a.starts[task]:a.starts[task+1]]; len(left) > 0 && ctx.Err() == nil; {
		from := seen
		for ; sees(seen, left[0]); seen++ {
			if times != nil && (times[seen] > last || math.IsNaN(last)) {
				last = times[seen]
			}
		}
		if seen > from {
			model.Replay(w.tracer, a.history, from, seen)
		}
		n := 0
		for ; n < min(len(left), askBatch) && !sees(seen, left[n]); n++ {
			if w.questions[n] = model.QuestionAt(a.questions, int(left[n])); math.IsNaN(w.questions[n].Time) {
				w.questions[n].Time = last
			}
		}
		w.tracer.Predict(w.questions[:n], w.predictions[:n])
		for i, question := range left[:n] {
			a.Set(int(question), w.predictions[i])
			a.Answers[question] = int32(seen - first)
		}
		left = left[n:]
	}
}

// Write writes a row for each row of the questions that were asked, in their order: Parquet if fileName ends so, else CSV.
func (f Forecast) Write(fileName string, w io.Writer, asked datasets.Questions) error {
	columns := []tabular.Column{{Name: "student"}, {Name: "item"}, {Name: "skill"}}
	if asked.Time != nil {
		columns = append(columns, tabular.Column{Name: "time", Type: tabular.Time})
	}
	columns = slices.Concat(columns, []tabular.Column{{Name: "answers", Type: tabular.Int}}, f.columns())
	table := tabular.NewFor(fileName, w, asked.AppendKept(columns)...)
	for _, row := range asked.Rows {
		q := int(row.Question)
		table.Text(asked.Students[row.Student])
		table.Text(asked.Items.Name(asked.Item[q]))
		table.Text(asked.Skills.Join(asked.SkillsOf(q)))
		if asked.Time != nil {
			table.Time(asked.Time[q])
		}
		table.Int(int(f.Answers[q]))
		f.writeCells(table, q)
		asked.WriteKept(table, q)
		if err := table.EndRow(); err != nil {
			return err
		}
	}
	return table.Close()
}
