package tensorboard

import (
	"bytes"
	"encoding/hex"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/run"
)

// The expected bytes are those that TensorBoard's own writer makes of this event, less its wall time.
func TestBytesAreTensorBoards(t *testing.T) {
	const wallTime = 9
	event := scalarEvent(3, []scalar{{"auc/valid", 0.75}, {"undefined", metrics.Score(math.NaN())}})[wallTime:]
	if got, want := hex.EncodeToString(frame(event)), "16000000000000004f61be2810032a120a100a096175632f76616c6964150000403f8037c91f"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// epochsIn counts the epochs in each event file of dir.
func epochsIn(t *testing.T, dir string) (counts []int) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, "*tfevents*"))
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		counts = append(counts, bytes.Count(content, []byte("loss/train")))
	}
	return counts
}

func TestFolderHoldsOnlyTheFinishedRun(t *testing.T) {
	dir, epochs := t.TempDir(), []model.Epoch{{Epoch: 1}, {Epoch: 2}, {Epoch: 3}}
	expect := func(when string, want ...int) {
		t.Helper()
		if got := epochsIn(t, dir); !slices.Equal(got, want) {
			t.Errorf("%s, the files hold %v epochs, want %v", when, got, want)
		}
	}
	watch := func(epochs []model.Epoch) *Events {
		events := New(dir)
		for _, epoch := range epochs {
			events.Watch(func(model.Progress) {})(model.Progress{Epoch: &epoch})
		}
		return events
	}
	finish := func(events *Events, epochs []model.Epoch) {
		defer events.Discard()
		if err := events.Finish(&run.Record{Report: model.Report{Epochs: epochs}}); err != nil {
			t.Fatal(err)
		}
	}

	events := watch(epochs[:2])
	expect("while training", 2)
	events.Discard()
	expect("after a failure")
	finish(watch(epochs[:1]), epochs[:1])
	expect("after a run", 1)
	watch(epochs).Discard()
	expect("after a failure to overwrite it", 1)
	finish(watch(epochs[2:]), epochs)
	expect("after a resumed run in its place", 3)
}
