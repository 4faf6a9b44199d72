package experiment

import (
	"fmt"
	"io"
	"strings"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/datasets/tabular"
)

const stoppingByOwnStudents = "Networks choose their epoch on a tenth of the training students, never on the test answers."

// describeSplit says how the first so many splits of a plan hold answers out.
func describeSplit(plan datasets.Plan, used int) string {
	folds := fmt.Sprintf("%d folds", plan.Folds)
	if used < plan.Splits() {
		folds = fmt.Sprintf("%d of %d folds", used, plan.Folds)
	}
	switch plan.Kind {
	case datasets.ByTime:
		return fmt.Sprintf("Split: by time. The last 1/%d of each history is held out, and predicted from all earlier answers.", plan.Folds)
	case datasets.HVBlock:
		return fmt.Sprintf("Split: hv-block, %s. A fold holds out one block of each history; it and %d answers on each side are not trained on.", folds, datasets.HVGap)
	case datasets.ByDate:
		var cuts []string
		for _, cut := range plan.Cuts[:used] {
			cuts = append(cuts, datasets.FormatTime(cut))
		}
		scored := "the later ones"
		if len(plan.Cuts) > 1 {
			scored = "those from there to the next cut, or after the last to the end"
		}
		return fmt.Sprintf("Split: by date, at %s. A model is trained on the answers before its cut and scored on %s; students keep their earlier history. "+
			"Answers without a time are neither trained on nor scored.", strings.Join(cuts, ", "), scored)
	case datasets.ByItem:
		return fmt.Sprintf("Split: by item, %s, seed %d. No answer to a scored item is trained on; the students' other answers are.", folds, plan.Seed)
	case datasets.ByColumn:
		return fmt.Sprintf("Split: by student, into the %s of the column %q. No scored student is trained on.", folds, plan.Given.Column)
	default:
		return fmt.Sprintf("Split: by student, %s, seed %d. No scored student is trained on.", folds, plan.Seed)
	}
}

// writeFolds writes a row for each stretch of a history that one fold holds out. Steps count from 1.
func (d *Data) writeFolds(w io.Writer) error {
	log, folds := d.heldOut()
	if d.sharesTest() {
		log, folds = d.train, d.inputs.Split.Assign(d.train)
	}
	table := tabular.NewCSV(w, tabular.Column{Name: "student"}, tabular.Column{Name: "fold"},
		tabular.Column{Name: "first_step", Type: tabular.Int}, tabular.Column{Name: "last_step", Type: tabular.Int})
	for s, student := range log.Students {
		first, end := log.History(s)
		for from, to := first, first; from < end; from = to {
			for to < end && folds[to] == folds[from] {
				to++
			}
			if folds[from] == datasets.Never {
				continue
			}
			table.Text(student)
			table.Copy(d.foldName(int(folds[from])))
			table.Int(from - first + 1)
			table.Int(to - first)
			if err := table.EndRow(); err != nil {
				return err
			}
		}
	}
	return table.Close()
}

// describe says what is held out.
func (d *Data) describe() []string {
	lines := []string{"Split: the test answers were given."}
	if d.sharesTest() {
		lines[0] = fmt.Sprintf("Split: the test answers were given, and the column %q gives %d folds of the training students. "+
			"As in pyKT, each fold validates a fit on the others, and every fit is scored on the test answers.", d.inputs.Split.Given.Column, d.splits())
	} else if d.test == nil {
		lines[0] = describeSplit(*d.inputs.Split, d.splits())
	}
	return append(lines, d.describeForecast()...)
}

func (d *Data) describeForecast() []string {
	if d.inputs.Forecast == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Forecast: only the last %.4g%% of each student's held-out answers are scored, and none of their outcomes is shown to a model.", 100*d.inputs.Forecast)}
}

// describeStopping says how networks stop.
func (d *Data) describeStopping() string {
	switch {
	case d.sharesTest():
		return "Networks choose their epoch on the validating fold."
	case d.valid != nil:
		return "Networks choose their epoch on the given validation answers."
	}
	return stoppingByOwnStudents
}
