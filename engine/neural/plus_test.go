package neural_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/neural"
)

// pairs has items of one skill and of equal difficulty. After an even item the outcome is mostly repeated, and after an odd one
// mostly reversed, which only an embedding of the earlier item can tell.
func pairs(seed uint64, students int) *datasets.Log {
	random := rand.New(rand.NewPCG(seed, 0))
	var b datasets.Builder
	for s := range students {
		correct := random.IntN(2) == 0
		for range 20 {
			item := random.IntN(150)
			b.Add(datasets.Answer{Student: fmt.Sprint(seed, " ", s), Item: fmt.Sprint("q", item), Skills: []string{"k"}, Correct: correct})
			correct = correct == (item%2 == 0) != (random.IntN(10) == 0)
		}
	}
	return b.Log()
}

func plusSettings(t *testing.T) model.Settings {
	s, err := engine.Defaults("lcirt-plus")
	if err != nil {
		t.Fatal(err)
	}
	s.Network.Epochs = 4
	return s
}

func fitAndScore(t *testing.T, settings model.Settings, options engine.Options) (*engine.Model, metrics.Score) {
	t.Helper()
	test := pairs(2, 100)
	options.SkipMastery = true
	m, _, err := engine.Fit(t.Context(), pairs(1, 1000), settings, options)
	if err != nil {
		t.Fatal(err)
	}
	p, err := m.Predict(t.Context(), test, model.Compute{})
	if err != nil {
		t.Fatal(err)
	}
	return m, metrics.AUC(p.Probability, test.Correct)
}

func TestFrequentItemsLearnWhatTheirStatisticsCannotTell(t *testing.T) {
	settings := plusSettings(t)
	m, with := fitAndScore(t, settings, engine.Options{})
	if n := m.Settings().Network; n.Hidden != 32 || n.KeyDim != 32 {
		t.Errorf("the model holds the sizes %d and %d", n.Hidden, n.KeyDim)
	}
	if err := neural.ItemEmbeddings.Put(settings.Network, 0); err != nil {
		t.Fatal(err)
	}
	if _, without := fitAndScore(t, settings, engine.Options{}); with < 0.85 || without > with-0.03 {
		t.Errorf("the AUC is %v with embeddings and %v without", with, without)
	}
}

type lastCheckpoint struct{ state *model.Tensors }

func (c *lastCheckpoint) Last() *model.Tensors { return c.state }

func (c *lastCheckpoint) Save(state *model.Tensors) error {
	c.state = state
	return nil
}

func TestFeaturesInPartsLearnAsWellAndResumeExactly(t *testing.T) {
	neural.LimitFeatures(t, 2<<20)
	settings := plusSettings(t)
	whole, auc := fitAndScore(t, settings, engine.Options{Compute: model.Compute{Threads: 1}})
	if auc < 0.85 {
		t.Errorf("the AUC is %v", auc)
	}

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	saved := &lastCheckpoint{}
	_, _, err := engine.Fit(ctx, pairs(1, 1000), settings, engine.Options{Checkpoints: saved, SkipMastery: true, Progress: func(p model.Progress) {
		if p.Round == 2 && p.Share > 0.45 {
			interrupt()
		}
	}})
	if !errors.Is(err, context.Canceled) || saved.state == nil {
		t.Fatalf("the fit was not interrupted: %v", err)
	}
	if resumed, _ := fitAndScore(t, settings, engine.Options{Checkpoints: saved, Compute: model.Compute{Threads: 3}}); resumed.Checksum() != whole.Checksum() {
		t.Error("the resumed fit ends in another model")
	}
}
