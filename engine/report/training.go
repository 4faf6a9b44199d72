package report

import (
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/chart"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

var epochAxis = chart.Axis{Label: "Epoch", Whole: true}

// epochCurve draws one value of each epoch, or of evenly spaced ones after a very long run.
func epochCurve(name string, epochs []model.Epoch, value func(model.Epoch) metrics.Score) chart.Series {
	const mostPoints, mostDots = 400, 30
	curve := chart.Series{Name: name}
	if len(epochs) <= mostDots {
		curve.Mark = chart.LinePoints
	}
	for _, e := range spread(epochs, mostPoints) {
		curve.X, curve.Y = append(curve.X, float64(e.Epoch)), append(curve.Y, float64(value(e)))
	}
	return curve
}

func validAUC(e model.Epoch) metrics.Score { return e.ValidAUC }

func (r *runReport) training() *Section {
	if r.record == nil || len(r.record.Epochs) == 0 {
		return nil
	}
	epochs := r.record.Epochs
	kept := epochs[len(epochs)-1]
	if best := r.record.BestEpoch; best >= 1 && best <= len(epochs) {
		kept = epochs[best-1]
	}
	panel := func(label string, train, valid func(model.Epoch) metrics.Score) chart.Panel {
		return chart.Panel{X: epochAxis, Y: chart.Axis{Label: label}, Series: []chart.Series{
			epochCurve("Training", epochs, train), epochCurve("Validation", epochs, valid),
			{Name: "Epoch kept", Mark: chart.Rings, X: []float64{float64(kept.Epoch)}, Y: []float64{float64(valid(kept))}},
		}}
	}
	reading := fmt.Sprintf("Epoch %d of %d was kept, with an AUC of %s on the training answers", kept.Epoch, len(epochs), score(kept.TrainAUC))
	if valid := r.record.Valid; valid != nil && valid.Repeats != nil {
		reading = fmt.Sprintf("Epoch %d of %d was kept, with an AUC of %s on the validation answers without repeats. The curves include the repeats, which inflate them",
			kept.Epoch, len(epochs), score(valid.Repeats.Without.AUC))
	} else if kept.ValidAUC.Defined() {
		reading += fmt.Sprintf(" and %s on the validation answers", score(kept.ValidAUC))
	}
	return &Section{
		ID: "training", Title: "Learning curves", Reading: reading + ".",
		Figure: &chart.Figure{Height: 200, Panels: []chart.Panel{
			panel("Log loss", func(e model.Epoch) metrics.Score { return e.TrainLoss }, func(e model.Epoch) metrics.Score { return e.ValidLoss }),
			panel("AUC", func(e model.Epoch) metrics.Score { return e.TrainAUC }, validAUC),
		}},
		Caption: "Training figures are of the predictions made during the epoch. Where training improves and validation does not, the network is memorising.",
	}
}

// spread returns at most n values, evenly spaced from the first to the last.
func spread[T any](values []T, n int) []T {
	if len(values) <= n {
		return values
	}
	picked := make([]T, n)
	for i := range picked {
		picked[i] = values[i*(len(values)-1)/(n-1)]
	}
	return picked
}

// namedFits is one model's folds and seeds.
type namedFits struct {
	name string
	fits []experiment.Outcome
}

// trainingOfMany draws a panel under each title, with the first fit of every network in it.
func trainingOfMany(titles []string, models [][]namedFits) *Section {
	figure := &chart.Figure{Height: 210}
	var kept []int
	for i, title := range titles {
		panel := chart.Panel{Title: title, X: epochAxis, Y: chart.Axis{Label: "Validation AUC"}}
		for _, m := range models[i] {
			if len(m.fits) > 0 && len(m.fits[0].Epochs) > 0 {
				panel.Series = append(panel.Series, epochCurve(m.name, m.fits[0].Epochs, validAUC))
				kept = append(kept, m.fits[0].BestEpoch)
			}
		}
		if panel.Series != nil {
			figure.Panels = append(figure.Panels, panel)
		}
	}
	if kept == nil {
		return nil
	}
	figure.Columns = min(len(figure.Panels), 2)
	reading := fmt.Sprintf("Validation is best after %s.", count(kept[0], "epoch"))
	if slices.Min(kept) < slices.Max(kept) {
		reading = fmt.Sprintf("The networks validate best after %d to %d epochs.", slices.Min(kept), slices.Max(kept))
	}
	return &Section{
		ID: "training", Title: "Learning curves", Reading: reading, Figure: figure,
		Caption: "The first fold of each network. The epoch that validates best is the one that is tested.",
	}
}
