//go:build gpu

package cuda_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nlpodyssey/safetensors"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph/device/cuda"
)

// answers has histories of 1 to longest answers, with none to two skills each and one skill far more often than the others.
func answers(students, longest int, seed uint64) *datasets.Log {
	random := rand.New(rand.NewPCG(seed, 0))
	var b datasets.Builder
	for s := range students {
		for t := range 1 + (longest-1)*s/(students-1) {
			item := random.IntN(1 + random.IntN(40))
			skills := []string{fmt.Sprint(item / 5), fmt.Sprint(8 + item%3)}[:(item+1)%3]
			b.Add(datasets.Answer{
				Student: fmt.Sprint(seed, s), Item: fmt.Sprint(item), Skills: skills,
				Correct: random.IntN(60) > item, Time: time.Unix(int64(600*t*t), 0),
			})
		}
	}
	return b.Log()
}

// trained is a network after ten steps: two epochs of five batches.
type trained struct {
	file   []byte
	losses []float64
}

func train(t *testing.T, settings model.Settings, longest int, on model.Compute) trained {
	t.Helper()
	n := settings.Network
	n.Epochs, n.Patience, n.Batch, n.Window, n.Dropout = 2, 0, 4, longest, 0.2
	m, report, err := engine.Fit(t.Context(), answers(20, longest, 1), settings, engine.Options{Valid: answers(4, longest, 2), Compute: on})
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if err := m.Encode(&file); err != nil {
		t.Fatal(err)
	}
	result := trained{file: file.Bytes()}
	for _, epoch := range report.Epochs {
		result.losses = append(result.losses, float64(epoch.TrainLoss), float64(epoch.ValidLoss))
	}
	return result
}

// predict loads the model from its file. The longest history takes two pieces.
func (r trained) predict(t *testing.T, on model.Compute) []float64 {
	t.Helper()
	m, err := engine.Decode(r.file)
	if err != nil {
		t.Fatal(err)
	}
	predictions, err := m.Predict(t.Context(), answers(3, 140, 3), on)
	if err != nil {
		t.Fatal(err)
	}
	return predictions.Probability
}

func (r trained) weights(t *testing.T) map[string][]float64 {
	t.Helper()
	file, err := safetensors.Deserialize(r.file)
	if err != nil {
		t.Fatal(err)
	}
	weights := map[string][]float64{}
	for _, tensor := range file.Tensors() {
		for data := tensor.TensorView.Data(); strings.HasPrefix(tensor.Name, "weights.") && len(data) > 0; data = data[4:] {
			weights[tensor.Name] = append(weights[tensor.Name], float64(math.Float32frombits(binary.LittleEndian.Uint32(data))))
		}
	}
	if len(weights) == 0 {
		t.Fatal("the model file has no weights")
	}
	return weights
}

const tolerance = 1e-4

func expectEach(t *testing.T, name string, got, want []float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance*math.Abs(want[i])) {
			t.Fatalf("%s %d is %v, and %v on the CPU", name, i, got[i], want[i])
		}
	}
}

// relativeError measures the error by its norm, since a single value may be nearly 0.
func relativeError(got, want []float64) float64 {
	var distance, norm float64
	for i := range want {
		distance, norm = math.Hypot(distance, got[i]-want[i]), math.Hypot(norm, want[i])
	}
	return distance / max(norm, math.SmallestNonzeroFloat64)
}

// expectAsOnCPU trains on both devices, and runs each one's model on the other.
func expectAsOnCPU(t *testing.T, card cuda.Card, settings model.Settings, longest int) trained {
	t.Helper()
	onCPU, onCard := model.Compute{}, model.Compute{Card: card}
	want, got := train(t, settings, longest, onCPU), train(t, settings, longest, onCard)
	expectEach(t, "loss", got.losses, want.losses)
	gotWeights := got.weights(t)
	for name, weights := range want.weights(t) {
		if off := relativeError(gotWeights[name], weights); !(off <= tolerance) {
			t.Errorf("%s is off by %.2g of its norm", name, off)
		}
	}
	probabilities := want.predict(t, onCPU)
	expectEach(t, "the CPU's probability from the card's model", got.predict(t, onCPU), probabilities)
	expectEach(t, "the card's probability from the CPU's model", want.predict(t, onCard), probabilities)
	return got
}

func expectSameOnPlainPaths(t *testing.T, card cuda.Card, settings model.Settings, longest int, first trained) {
	t.Helper()
	t.Setenv(cuda.PlainVariable, strings.Join([]string{cuda.PlainLaunches, cuda.PlainCopies, cuda.PlainLSTM}, ","))
	if again := train(t, settings, longest, model.Compute{Card: card}); !bytes.Equal(again.file, first.file) || !slices.Equal(again.losses, first.losses) {
		t.Error("the same seed gave another model on the plain paths")
	}
}

func defaults(t *testing.T, name string) model.Settings {
	t.Helper()
	settings, err := engine.Defaults(name)
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

func TestTenStepsOfEachNetwork(t *testing.T) {
	cards := workingCards(t)
	for i, kind := range engine.Kinds() {
		if settings, card := defaults(t, kind.Name), cards[i%len(cards)]; settings.Network != nil {
			t.Run(kind.Name, func(t *testing.T) {
				longest := 60
				if n := settings.Network; n.Heads > 0 { // attention is slow on the stand-in, and its kernels have their own suite
					n.Hidden, n.Heads, longest = 12, 2, 20
				}
				first := expectAsOnCPU(t, card, settings, longest)
				expectSameOnPlainPaths(t, card, settings, longest, first)
			})
		}
	}
}

// These sizes reach each variant of the recurrent kernels, and each place that their weights can lie in.
func TestOtherSizesWithSGD(t *testing.T) {
	onEachKind(t, func(t *testing.T, card cuda.Card) {
		for _, size := range []struct {
			model                string
			slots, value, hidden int
		}{
			{"dkt", 0, 0, 61}, {"dkt", 0, 0, 99}, {"dkt", 0, 0, 127}, {"dkt", 0, 0, 181}, {"dkt", 0, 0, 259},
			{"dkt-lcirt", 3, 5, 50}, {"dkt-lcirt", 7, 33, 100}, {"dkt-lc", 2, 3, 130}, {"dkt-lc", 33, 70, 515}, {"dkvmn", 100, 9, 1},
		} {
			t.Run(fmt.Sprint(size), func(t *testing.T) {
				settings := defaults(t, size.model)
				n := settings.Network
				n.Slots, n.ValueDim, n.Hidden = size.slots, size.value, size.hidden
				n.Optimizer, n.Rate, n.Clip = model.SGD, 0.5, 0.1 // so that it moves, and clips
				expectSameOnPlainPaths(t, card, settings, 5, expectAsOnCPU(t, card, settings, 5))
			})
		}
	})
}
