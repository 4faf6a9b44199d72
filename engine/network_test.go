package engine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/enginetest"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/neural"
)

func TestTheBestEpochIsKeptAndPatienceEndsTheFit(t *testing.T) {
	settings, valid := quickSettings(t, "dkt"), logOf(classroom(2, 40, 60))
	settings.Network.Epochs, settings.Network.Patience, settings.Network.Rate = 200, 4, 0.05
	m, report, err := engine.Fit(t.Context(), logOf(classroom(1, 30, 60)), settings, engine.Options{Valid: valid})
	if err != nil {
		t.Fatal(err)
	}
	best := report.Epochs[report.BestEpoch-1].ValidAUC
	if len(report.Epochs) != report.BestEpoch+4 || slices.ContainsFunc(report.Epochs, func(e model.Epoch) bool { return e.ValidAUC > best }) {
		t.Errorf("kept epoch %d of %+v", report.BestEpoch, report.Epochs)
	}
	if got := must(m.Evaluate(t.Context(), datasets.Holdout{Log: valid}, model.Compute{}))(t).AUC; !(math.Abs(float64(got-best)) < 1e-4) {
		t.Errorf("the model scores %v, but its best epoch scored %v", got, best)
	}
}

func TestValidationLabelsChangeNothingThatIsFitted(t *testing.T) {
	train, valid := logOf(classroom(1, 40, 60)), logOf(classroom(2, 20, 60))
	for _, name := range []string{"dkt-lcirt", "lcirt-plus"} {
		settings := quickSettings(t, name)
		settings.Network.Epochs = 1 // so there is no epoch to choose
		var files [2][]byte
		for i, labels := range [][]bool{valid.Correct, make([]bool, valid.Len())} {
			m, _, err := engine.Fit(t.Context(), train, settings, engine.Options{Valid: valid.WithCorrect(labels)})
			files[i] = encode(t, must(m, err)(t))
		}
		if !bytes.Equal(files[0], files[1]) {
			t.Errorf("%s depends on the validation labels", name)
		}
	}
}

func TestSGDLearnsAndAHugeRateIsAnError(t *testing.T) {
	settings, train := quickSettings(t, "dkvmn"), classroom(1, 150, 70)
	settings.Network.Optimizer, settings.Network.Rate = model.SGD, 0.05
	enginetest.Learns(t, fit(t, settings, train, 1), classroom(3, 60, 70))

	settings.Network.Rate, settings.Network.Clip, settings.Network.WeightDecay = 1e30, 0, 1
	if _, _, err := engine.Fit(t.Context(), logOf(train), settings, engine.Options{}); !errors.Is(err, neural.ErrDiverged) {
		t.Errorf("got %v", err)
	}
}

func TestAnEnsembleConforms(t *testing.T) {
	settings := quickSettings(t, "lcirt-plus")
	settings.Network.Ensemble = 3
	enginetest.ConformBriefly(t, settings)
}

func TestTheIRTHeadSplitsEveryPrediction(t *testing.T) {
	for name, slope := range map[string]float64{"dkt-irt": 3, "dkt-lcirt": 3, "lcirt-plus": 1} {
		answers := classroom(1, 40, 60)
		p := predict(t, fit(t, quickSettings(t, name), answers, 1), answers)
		for a, probability := range p.Probability {
			if want := model.Logistic(slope*float64(p.Ability[a]) - float64(p.Difficulty[a])); !(math.Abs(probability-want) < 1e-6) {
				t.Fatalf("%s: answer %d has probability %v, but its ability and difficulty give %v", name, a, probability, want)
			}
		}
	}
}

func TestAnUnseenSkillIsPredictedLikeAnAverageOne(t *testing.T) {
	var answers []datasets.Answer
	for n := range 3000 {
		answers = append(answers, datasets.Answer{Student: fmt.Sprint(n / 30), Skills: []string{fmt.Sprint(n % 7)}, Correct: n%11 != 0})
	}
	for _, name := range []string{"dkt", "dkvmn", "dkt-lcirt", "lcirt-plus", "sakt", "simplekt", "akt"} {
		tracer := fit(t, quickSettings(t, name), answers, 1).NewTracer()
		low, high := 1.0, 0.0
		for skill := range 7 {
			p := tracer.Predict(engine.Question{Skills: []string{fmt.Sprint(skill)}}).Probability
			low, high = min(low, p), max(high, p)
		}
		if got := tracer.Predict(engine.Question{Skills: []string{"novel"}}); !got.Unseen || !(got.Probability > low-0.03 && got.Probability < high+0.03) {
			t.Errorf("%s says %+v, and from %v to %v for known skills", name, got, low, high)
		}
	}
}

func TestInitKeepsWhatWasLearnedAndAddsNewIDs(t *testing.T) {
	later := classroom(4, 60, 40)
	for a := range later {
		if a%3 == 0 {
			later[a].Item, later[a].Skills, later[a].Correct = "new item", []string{"new skill"}, a%30 == 0
		}
	}
	for _, name := range []string{"dkt", "dkt-lcirt", "lcirt-plus", "simplekt"} {
		old := fit(t, quickSettings(t, name), classroom(1, 150, 70), 1)
		continued := func(rate float64) *engine.Model {
			settings := old.Settings()
			settings.Network.Rate, settings.Network.Epochs = rate, 15
			m, _, err := engine.Fit(t.Context(), logOf(later), settings, engine.Options{Init: old})
			return must(engine.Decode(encode(t, must(m, err)(t))))(t)
		}
		enginetest.Learns(t, continued(1e-9), classroom(3, 60, 70))
		tracer := continued(0.02).NewTracer()
		tracer.Observe(questionOf(later[1]), later[1].Correct) // before any answer, dkt has only its biases
		if got := tracer.Predict(engine.Question{Item: "new item"}); got.Unseen || !(got.Probability < 0.35) {
			t.Errorf("%s says %+v of a new item that one in ten gets right", name, got)
		}

		wider := old.Settings()
		wider.Network.Hidden++
		if _, _, err := engine.Fit(t.Context(), logOf(later), wider, engine.Options{Init: old}); err == nil {
			t.Errorf("%s was continued at another size", name)
		}
	}
}

func TestALeakRaisesTheScoreAndCannotBeSaved(t *testing.T) {
	// Pure noise on 300 items: only the test answers themselves can tell anything about them.
	noise := func(seed uint64, students int) *datasets.Log {
		answers := classroom(seed, students, 70)
		for a := range answers {
			answers[a].Item, answers[a].Correct = fmt.Sprint(a%300), math.Sin(float64(a*a)+float64(seed)) > 0
		}
		return logOf(answers)
	}
	train, test := noise(1, 60), noise(2, 60)
	m, _, err := engine.Fit(t.Context(), train, quickSettings(t, "dkt-lc"), engine.Options{Leak: model.Leak{Difficulty: test}})
	if got := must(must(m, err)(t).Evaluate(t.Context(), datasets.Holdout{Log: test}, model.Compute{}))(t).AUC; !(got > 0.58) {
		t.Errorf("AUC is %v", got)
	}
	if m.Encode(io.Discard) == nil {
		t.Error("the model was saved")
	}
}

type keptInMemory struct{ state *model.Tensors }

func (k *keptInMemory) Last() *model.Tensors { return k.state }

func (k *keptInMemory) Save(state *model.Tensors) error {
	k.state = state
	return nil
}

func TestAFitBrokenEveryFewStepsEndsInTheSameModel(t *testing.T) {
	settings, answers := quickSettings(t, "dkt-lcirt"), classroom(1, 50, 70)
	checkpoints := &keptInMemory{}
	for breaks := 0; ; breaks++ {
		ctx, cancel := context.WithCancel(t.Context())
		left := 1 + breaks%5
		m, _, err := engine.Fit(ctx, logOf(answers), settings, engine.Options{Checkpoints: checkpoints, Progress: func(model.Progress) {
			if left--; left == 0 {
				cancel()
			}
		}})
		if cancel(); errors.Is(err, context.Canceled) && breaks < 1000 {
			continue
		}
		if !bytes.Equal(encode(t, must(m, err)(t)), encode(t, fit(t, settings, answers, 1))) || breaks < 10 {
			t.Errorf("after %d breaks the model differs", breaks)
		}
		return
	}
}
