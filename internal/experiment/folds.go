package experiment

import (
	"fmt"
	"io"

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
	default:
		return fmt.Sprintf("Split: by student, %s, seed %d. No scored student is trained on.", folds, plan.Seed)
	}
}

// writeFolds writes a row for each stretch of a history that one fold holds out. Steps and folds count from 1.
func (d *Data) writeFolds(w io.Writer) error {
	log, folds := d.heldOut()
	table := tabular.NewCSV(w, tabular.Column{Name: "student"}, tabular.Column{Name: "fold", Type: tabular.Int},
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
			table.Int(int(folds[from]) + 1)
			table.Int(from - first + 1)
			table.Int(to - first)
			if err := table.EndRow(); err != nil {
				return err
			}
		}
	}
	return table.Close()
}

// describe says what is held out, and how networks stop.
func (d *Data) describe() []string {
	split, stopping := "Split: the test answers were given.", stoppingByOwnStudents
	if d.test == nil {
		split = describeSplit(*d.inputs.Split, d.splits())
	}
	if d.valid != nil {
		stopping = "Networks choose their epoch on the given validation answers."
	}
	return []string{split, stopping}
}
