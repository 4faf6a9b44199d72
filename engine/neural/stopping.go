package neural

import (
	"cmp"

	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
)

// finishedAfter reports whether training ends after that many epochs, unless one that is still in review improves.
func (t *trainer) finishedAfter(epochs int) bool {
	s, waited := t.settings, epochs-t.leader()
	return epochs >= s.Epochs || s.Patience > 0 && waited >= s.Patience && waited*t.schedule.steps() >= t.patienceInSteps()
}

// patienceInSteps lengthens the default patience on small data, where a few epochs are too few steps to cross
// a plateau. The fewer the answers, the sooner a network has them by heart, and the less there is to wait for.
func (t *trainer) patienceInSteps() int {
	const most, answersPerStep = 30, 100
	if !t.small || t.settings.Patience != t.defaultPatience {
		return 0
	}
	return min(most, t.train.Len()/answersPerStep)
}

// leader returns the epoch with the best validation score so far, or 0.
func (t *trainer) leader() int { return cmp.Or(t.Unproven, t.BestEpoch) }

// judge keeps the weights of an epoch if they are the best so far.
func (t *trainer) judge(r *review) {
	switch {
	case t.BestEpoch == 0:
	case !t.improves(r.epoch, t.Epochs[t.leader()-1]):
		return
	case t.mayBeLuck(r.epoch):
		t.Unproven = r.epoch.Epoch
		return
	}
	t.best, t.BestEpoch, t.Unproven = r.weights, r.epoch.Epoch, 0
}

// improves compares by validation AUC, or by loss if the data is small or all outcomes are alike. Without validation the later epoch wins.
func (t *trainer) improves(epoch, best model.Epoch) bool {
	if epoch.ValidAUC.Defined() && !t.small {
		return epoch.ValidAUC > best.ValidAUC
	}
	return !(epoch.ValidLoss >= best.ValidLoss)
}

// mayBeLuck reports whether an epoch gains too little on the first to give that up. From a regression
// the first is already good, and on a few answers a network that memorises often looks better by chance.
func (t *trainer) mayBeLuck(epoch model.Epoch) bool {
	if t.regression == nil || t.valid.Log == nil {
		return false
	}
	// In nats, summed over the validation answers. A few students may all lean one way, so few answers must show more.
	answers := float64(len(metrics.Keep(t.valid.Log.Correct, t.valid.Scored)))
	needed := 4 + 1000/answers
	return float64(t.Epochs[0].ValidLoss-epoch.ValidLoss)*answers < needed
}
