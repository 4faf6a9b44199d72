package neural

import (
	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Validation returns the answers that a fit scores its epochs on and does not train on. It has no Log if there are none.
// On small data without repeats, a last fit may take in those that the fit set aside itself.
func Validation(train, valid *datasets.Log, settings model.Settings) datasets.Holdout {
	return splitForValidation(model.Job{Settings: settings, Train: train, Valid: valid}).valid
}
