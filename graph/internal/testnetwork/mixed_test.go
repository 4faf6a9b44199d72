package testnetwork_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/enginetest"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/neural"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/internal/testnetwork"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// byItem is a logit for each item. If it leaks, it adds one for the answer's own outcome.
type byItem struct {
	graph.Layers
	item, outcome *ops.Parameter
}

var leaks bool

func (n *byItem) Forward(in *graph.Inputs) graph.Outputs {
	outcome := in.Use(n.outcome).At(in.Outcomes())
	if !leaks {
		outcome = ops.Shift(outcome, in.Windows).Scale(0)
	}
	return graph.Outputs{Logit: ops.Add(ops.Lookup(n.item, in.Items().Bags).At(in.Items().Row), outcome)}
}

var register = sync.OnceValue(func() error {
	defaults := model.Network{Hidden: 8, Optimizer: model.Adam, Rate: 0.02, Momentum: 0.9, Clip: 5, Average: 2, Epochs: 6, Batch: 8, Window: 200}
	return errors.Join(
		engine.Register(neural.Kind("mixed", "a test", func(s graph.Sizes, _ model.Network) graph.Network { return testnetwork.NewMixed(s) }, defaults)),
		engine.Register(neural.Kind("by-item", "a test", func(s graph.Sizes, _ model.Network) graph.Network {
			n := &byItem{Layers: graph.NewLayers(s)}
			n.item, n.outcome = n.ItemTable("item", 1), n.New("outcome", 2, 1, 1)
			return n
		}, defaults)))
})

func defaults(t *testing.T, name string) model.Settings {
	err := register()
	settings, unknown := engine.Defaults(name)
	if err = errors.Join(err, unknown); err != nil {
		t.Fatal(err)
	}
	return settings
}

func TestANetworkThatReadsEveryInputConforms(t *testing.T) {
	enginetest.Conform(t, defaults(t, "mixed"))
}

func TestBundlesLongerThanAPieceAgreeWithTheTracer(t *testing.T) {
	// Each student's bundles, by their lengths: long ones first, in the middle, side by side and last.
	var test []datasets.Answer
	for s, lengths := range [][]int{{300, 2, 1}, {3, 127, 128, 129, 5}, {100, 257, 130}, {129}, {2}, {1, 1, 200, 1}} {
		rest := enginetest.Classroom(uint64(10+s), 1, 500)
		for b, length := range lengths {
			for _, a := range rest[:length] {
				a.Bundle = fmt.Sprint(b)
				test = append(test, a)
			}
			rest = rest[length:]
		}
	}
	for _, name := range []string{"dkt", "dkt-lcirt", "lcirt-plus", "mixed"} {
		settings := defaults(t, name)
		settings.Network.Epochs, settings.Network.Window, settings.Network.Batch = 2, 50, 4
		m := enginetest.Fit(t, settings, test, 1)
		var tracer *engine.Tracer
		for i, bulk := range enginetest.Predict(t, m, test).Probability {
			if i == 0 || test[i].Student != test[i-1].Student {
				tracer = m.NewTracer()
			}
			q := enginetest.Question(test[i])
			if live := tracer.Predict(q).Probability; !(math.Abs(live-bulk) < 1e-5) {
				t.Fatalf("%s: answer %d has %v in bulk and %v live", name, i, bulk, live)
			}
			tracer.Observe(q, test[i].Correct)
		}
	}
}

// onItems has 40 students who answer each item 5 times, so many of them right.
func onItems(right map[string]int, items ...string) (answers []datasets.Answer) {
	for n := range 200 {
		for _, item := range items {
			answers = append(answers, datasets.Answer{Student: fmt.Sprint(n / 5), Item: item, Skills: []string{"s"}, Correct: n%5 < right[item]})
		}
	}
	return answers
}

func TestAnUnseenItemIsAnAverageOneUntilItIsTrained(t *testing.T) {
	right, settings := map[string]int{"easy": 4, "middling": 3, "hard": 1}, defaults(t, "by-item")
	settings.Network.Epochs, settings.Network.Rate = 30, 0.05
	logit := func(m *engine.Model, item string) float64 {
		p := m.NewTracer().Predict(engine.Question{Item: item, Skills: []string{"s"}}).Probability
		return math.Log(p / (1 - p))
	}
	old := enginetest.Fit(t, settings, onItems(right, "easy", "middling"), 1)
	easy, middling, unseen := logit(old, "easy"), logit(old, "middling"), logit(old, "hard")
	if !(easy > middling+0.5 && math.Abs(unseen-(easy+middling)/2) < 1e-5) {
		t.Errorf("the logits are %v and %v, and %v for an unseen item", easy, middling, unseen)
	}
	for rate, want := range map[float64]float64{1e-9: unseen, 0.05: math.Log(1.0 / 4)} {
		settings.Network.Rate = rate
		m, _, err := engine.Fit(t.Context(), enginetest.Log(onItems(right, "hard")), settings, engine.Options{Init: old})
		if err != nil {
			t.Fatal(err)
		}
		if got := logit(m, "hard"); !(math.Abs(got-want) < 0.1 && math.Abs(logit(m, "easy")-easy) < 1e-5) {
			t.Errorf("at the rate %v the new item has %v, want %v; the easy one went from %v to %v", rate, got, want, easy, logit(m, "easy"))
		}
	}
}

func TestAStoredNetworkThatLeaksIsRefused(t *testing.T) {
	file := enginetest.Encode(t, enginetest.Fit(t, defaults(t, "by-item"), onItems(map[string]int{"a": 2}, "a"), 1))
	leaks = true
	defer func() { leaks = false }()
	if _, err := engine.Decode(file); !errors.Is(err, ops.ErrLeak) || strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}
