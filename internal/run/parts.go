package run

import (
	"context"
	"errors"

	"github.com/knowtrace/knowtrace/datasets"
)

// Parts is the answers of one fit, by what is done with them.
type Parts struct {
	Train, Valid *datasets.Log    // Valid may be nil
	Test         datasets.Holdout // it may have no Log
}

// FoldIndex returns the split that a run fits, counted from 0.
func (in Inputs) FoldIndex() int { return max(in.Fold-1, 0) }

// Cut applies the split and the forecast to the logs that the inputs describe. Folds count from 0.
// Beside test answers a fold validates, which is pyKT's protocol.
func (in Inputs) Cut(train, valid, test *datasets.Log, fold int) (Parts, error) {
	parts := Parts{train, valid, datasets.Holdout{Log: test}}
	if in.Split != nil {
		split, err := in.Split.Split(train, fold)
		if err != nil {
			return Parts{}, err
		}
		if parts.Train = split.Train; test != nil {
			parts.Valid = split.Test.Log
		} else if parts.Test, parts.Valid = split.Test, in.Split.Withhold(train, valid, fold); valid != nil && parts.Valid.Len() == 0 {
			return Parts{}, errNoValidation
		}
	}
	if parts.Test.Log != nil {
		parts.Test = parts.Test.Forecast(in.Forecast)
	}
	parts.Test.AsIs = in.KeptAsIs()
	return parts, nil
}

var errNoValidation = errors.New("no validation answer is left: a fit may not see those that are undated, lie after the cut or have a held-out item")

// RereadTraining reads again what a run was fitted on.
func (in Inputs) RereadTraining(ctx context.Context) (*datasets.Log, error) {
	whole, err := in.find(ctx, &in.Train)
	if err != nil {
		return nil, err
	}
	parts, err := in.Cut(whole, nil, nil, in.FoldIndex())
	return parts.Train, err
}
