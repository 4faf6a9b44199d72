package neural

import "github.com/knowtrace/knowtrace/engine/model"

// finishedAfter reports whether training ends after that many epochs, unless one that is still in review is the best.
func (t *trainer) finishedAfter(epochs int) bool {
	s := t.settings
	return epochs >= s.Epochs || s.Patience > 0 && epochs-t.BestEpoch >= s.Patience
}

// improves compares by validation AUC, or by loss if all outcomes are alike. Without validation the later epoch wins.
func improves(epoch, best model.Epoch) bool {
	if epoch.ValidAUC.Defined() {
		return epoch.ValidAUC > best.ValidAUC
	}
	return !(epoch.ValidLoss >= best.ValidLoss)
}
