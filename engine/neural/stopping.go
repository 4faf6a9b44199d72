package neural

import (
	"cmp"

	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
)

// finishedAfter reports whether training ends after that many epochs, unless one that is still in review improves.
func (t *trainer) finishedAfter(epochs int) bool {
	s, waited := t.settings, epochs-t.lastGain()
	if t.Update && s.Patience == t.defaultPatience && newShare(t.job) < 0.5 {
		return epochs >= s.Epochs || waited >= 2 // from trained weights there is no plateau to cross
	}
	return epochs >= s.Epochs || s.Patience > 0 && waited >= s.Patience && waited*t.schedule.steps >= t.patienceInSteps()
}

// patienceInSteps lengthens the default patience on small data, where a few epochs are too few steps to cross
// a plateau. The fewer the answers, the sooner a network has them by heart, and the less there is to wait for.
func (t *trainer) patienceInSteps() int {
	const most, answersPerStep = 30, 100
	if !t.small || t.settings.Patience != t.defaultPatience {
		return 0
	}
	return min(most, t.schedule.answers/answersPerStep)
}

// lastGain returns the last epoch that restarted the patience, or 0.
func (t *trainer) lastGain() (last int) {
	least := metrics.Score(t.settings.LeastGain)
	if least == 0 || len(t.Epochs) == 0 || !t.byAUC(t.Epochs[0]) {
		return t.leader()
	}
	for _, e := range t.Epochs {
		if last == 0 || e.ValidAUC >= t.epoch(last).ValidAUC+least {
			last = e.Epoch
		}
	}
	return last
}

func (t *trainer) byAUC(epoch model.Epoch) bool {
	return epoch.ValidAUC.Defined() && !t.small && !t.Update
}

// leader returns the epoch with the best validation score so far, or 0.
func (t *trainer) leader() int { return cmp.Or(t.Unproven, t.BestEpoch) }

// epoch returns the scores of an epoch. Only an update has an epoch 0.
func (t *trainer) epoch(number int) model.Epoch {
	if number == 0 {
		return t.start
	}
	return t.Epochs[number-1]
}

// rival returns the scores that a later epoch must beat. Epoch 0 of an update gives it some leeway.
func (t *trainer) rival(number int) model.Epoch {
	epoch := t.epoch(number)
	if number == 0 {
		epoch.ValidLoss += t.leeway()
	}
	return epoch
}

// judge keeps the weights of an epoch if they are the best so far.
func (t *trainer) judge(r *review) {
	switch {
	case t.Update && t.valid.Log == nil:
		return
	case t.BestEpoch == 0 && !t.Update:
	case !t.improves(r.epoch, t.rival(t.leader())):
		return
	case t.mayBeLuck(r.epoch):
		t.Unproven = r.epoch.Epoch
		return
	}
	t.best, t.BestEpoch, t.Factor, t.Unproven = r.weights, r.epoch.Epoch, r.factor, 0
}

// improves compares by validation AUC, or by loss in an update, if the data is small or if all outcomes are alike. Without validation the later epoch wins.
func (t *trainer) improves(epoch, best model.Epoch) bool {
	if t.byAUC(epoch) {
		return epoch.ValidAUC > best.ValidAUC
	}
	return !(epoch.ValidLoss >= best.ValidLoss)
}

// mayBeLuck reports whether an epoch gains too little on the first to give that up. From a regression or a parent
// the first is already good, and on a few answers a network that memorises often looks better by chance.
func (t *trainer) mayBeLuck(epoch model.Epoch) bool {
	if t.regression == nil && !t.Update || t.valid.Log == nil {
		return false
	}
	// In nats, summed over the validation answers. A few students may all lean one way, so few answers must show more.
	answers := float64(t.valid.CountScored())
	first, needed := 1, 4+1000/answers
	if t.Update { // whose low rate leaves less room for luck
		first, needed = 0, 200/answers
	}
	return float64(t.rival(first).ValidLoss-epoch.ValidLoss)*answers < needed
}
