package experiment

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/internal/run"
)

// checkData takes the model's score on the held-out answers, to show what repeats do to it.
func (d *Data) checkData(score engine.Evaluation) (found []Check) {
	scored := cmp.Or(d.test, d.train)
	if repeats := (datasets.Holdout{Log: scored, AsIs: d.asIs()}).Repeats(); repeats.Rows > 0 {
		check := Check{dataCheck, Warn, repeats.Cause}
		if repeats.Mergeable+repeats.Copies > 0 {
			check.Status = Fail
		}
		if r := score.Repeats; r != nil {
			check.Detail += fmt.Sprintf(". The held-out AUC is %.4f without them, and %.4f with them", float64(r.Without.AUC), float64(r.With.AUC))
		}
		found = append(found, check)
	}
	if d.test != nil {
		if repeats := (datasets.Holdout{Log: d.train, AsIs: d.asIs()}).Repeats(); repeats.Rows > 0 {
			found = append(found, Check{dataCheck, Warn, "in the training data, " + repeats.Cause})
		}
	}
	if found = append(found, d.sharedStudents(math.MaxInt)...); found != nil {
		return found
	}
	found = []Check{{dataCheck, Pass, "no repeated rows, copies, twin skills, shared students or twins"}}
	if rows, agreeing := datasets.Retries(scored); rows > 0 {
		found = append(found, Check{"retries", Info, fmt.Sprintf(
			"%d rows have the item of the row before and no later time; %d also have its outcome, too few to show that they are copies", rows, agreeing)})
	}
	return found
}

const studentsCheck = "training students"

// checkSavedModel says whether the Model has met the held-out answers in training.
func (a Audit) checkSavedModel(ctx context.Context, test datasets.Holdout) []Check {
	own, plan := a.Data.isThatOf(a.Record), a.Data.inputs.Split
	if own && !plan.HoldsOutStudents() && a.Record.Init == "" {
		return []Check{{studentsCheck, Pass, fmt.Sprintf("the run held the same answers out, by the %s split", plan.Kind)}}
	}
	held := test.Log.Select(func(_, answer int) bool { return test.Scored == nil || test.Scored[answer] })
	trained, found, unread := a.Model.TrainedStudents(held), []Check(nil), "a model file does not say where its data is"
	if a.Record != nil {
		if train, err := a.Record.Data.RereadTraining(ctx); err != nil {
			unread = err.Error()
		} else if len(datasets.SharedStudents(train, held)) == trained { // else it went on from a model of other students
			found, trained, unread = overlap(studentsCheck, train, held, "the data that the model was trained on", math.MaxInt), 0, ""
		}
	}
	switch {
	case trained > 0:
		return []Check{{studentsCheck, Fail, fmt.Sprintf("the model was trained on %d of the %d held-out students", trained, len(held.Students))}}
	case found != nil:
		return found
	case unread != "":
		return []Check{{studentsCheck, Pass, "the model was trained on no held-out student's id"}, {"twins", Info, "not looked for in its training data: " + unread}}
	}
	return []Check{{studentsCheck, Pass, "the model was trained on no held-out student, and on no twin of one"}}
}

// isThatOf reports whether a run cut the same data in the same way. The record may be nil.
func (d *Data) isThatOf(record *run.Record) bool {
	return d.canBeCutLike(record) && reflect.DeepEqual(record.Data.Split, d.inputs.Split) && record.Data.FoldIndex() == d.inputs.FoldIndex()
}

func (d *Data) canBeCutLike(record *run.Record) bool {
	if record == nil || record.Data.Split == nil || d.test != nil || record.Data.Train.SHA256 != d.inputs.Train.SHA256 {
		return false
	}
	given := record.Data.Split.Given
	return given == nil || d.train.KeptText(given.Column) != nil
}

// CutLike takes over the split of a run, if that held some of the same data out. The record may be nil.
func (d *Data) CutLike(record *run.Record) {
	if d.canBeCutLike(record) {
		d.inputs.Split, d.inputs.Fold = record.Data.Split, record.Data.Fold
	}
}
