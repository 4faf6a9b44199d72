package neural

import (
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
)

func TestStatisticsAreRefusedOnlyIfClearlyWorse(t *testing.T) {
	for _, c := range []struct {
		child   float64
		answers int
		want    bool
	}{{0.55, 100, false}, {0.55, 10_000, true}, {0.9, 100, true}, {0.5, 10_000, false}} {
		var tosses comparison
		for a := range c.answers {
			tosses.parent, tosses.child, tosses.correct = append(tosses.parent, 0.5), append(tosses.child, c.child), append(tosses.correct, a%2 == 0)
		}
		if tosses.isClearlyWorse() != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestAnUpdateKeepsAnEpochThatLosesNoMoreThanChanceExplains(t *testing.T) {
	for _, c := range []struct {
		rise     metrics.Score // of the validation loss
		answers  int
		ownValid bool
		kept     bool
	}{
		{0.003, 1500, true, true}, {0.005, 1500, true, false}, {0.003, 100_000, true, false},
		{0.003, 1500, false, false}, {-0.003, 1500, false, true}, {-0.003, 100, true, false},
	} {
		valid := datasets.Holdout{Log: &datasets.Log{Correct: make([]bool, c.answers)}}
		update := trainer{data: data{valid: valid, ownValid: c.ownValid, start: model.Epoch{ValidLoss: 0.5}}, position: position{Update: true}}
		if update.judge(&review{epoch: model.Epoch{Epoch: 1, ValidLoss: 0.5 + c.rise}}); (update.BestEpoch == 1) != c.kept {
			t.Errorf("%+v", c)
		}
	}
}
