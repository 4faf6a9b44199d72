package engine_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/modelfile"
)

var addMissing = flag.Bool("add-missing", false, "store a model of each kind that testdata/format1 lacks")

// The files in storedDir were written by the first release of format 1. They must never change.
const storedDir = "testdata/format1"

// storedResults is what a stored model gave when it was saved.
type storedResults struct {
	Probabilities []float64
	State         []byte // after half of those answers
}

var storedAnswers = classroom(9, 1, 24)

func storeModel(t *testing.T, name, path string) {
	settings := quickSettings(t, name)
	if n := settings.Network; n != nil {
		n.Slots, n.KeyDim, n.ValueDim, n.Hidden = min(n.Slots, 2), min(n.KeyDim, 3), min(n.ValueDim, 3), 4
		if n.Heads > 0 {
			n.Window = 8 // so that the stored state has wrapped around
		}
	}
	m := fit(t, settings, classroom(1, 40, 40), 1)
	tracer := m.NewTracer()
	for _, a := range storedAnswers[:len(storedAnswers)/2] {
		tracer.Observe(questionOf(a), a.Correct)
	}
	results := storedResults{predict(t, m, storedAnswers).Probability, must(tracer.MarshalBinary())(t)}
	if err := errors.Join(m.Save(path+".safetensors"), os.WriteFile(path+".json", must(json.Marshal(results))(t), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func TestStoredModelsAndStatesStillPredictTheSame(t *testing.T) {
	for _, kind := range engine.Kinds() {
		t.Run(kind.Name, func(t *testing.T) {
			path := filepath.Join(storedDir, kind.Name)
			if _, err := os.Stat(path + ".json"); errors.Is(err, fs.ErrNotExist) && *addMissing {
				storeModel(t, kind.Name, path)
			}
			var want storedResults
			m := must(engine.Load(path + ".safetensors"))(t)
			tracer, half := m.NewTracer(), len(storedAnswers)/2
			if err := json.Unmarshal(must(os.ReadFile(path+".json"))(t), &want); err != nil {
				t.Fatal(err)
			}
			if err := tracer.UnmarshalBinary(want.State); err != nil {
				t.Fatal(err)
			}
			got := predict(t, m, storedAnswers).Probability
			got = append(got, tracer.Predict(questionOf(storedAnswers[half])).Probability)
			if !slices.EqualFunc(got, append(want.Probabilities, want.Probabilities[half]), func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }) {
				t.Errorf("got %v, want %v", got, want.Probabilities)
			}
		})
	}
}

func TestADamagedFileIsRefusedWithItsCause(t *testing.T) {
	good := must(os.ReadFile(filepath.Join(storedDir, "dkt-lcirt.safetensors")))(t)
	flipped := slices.Clone(good)
	flipped[len(flipped)-500] ^= 1
	replaced := func(old, with string) []byte { return bytes.Replace(good, []byte(old), []byte(with), 1) }
	for _, c := range []struct {
		want string
		data []byte
	}{
		{"not in the safetensors format", nil},
		{"not in the safetensors format", []byte("student,item,correct\n")},
		{"it ends within its header", good[:100]},
		{"truncated or damaged", good[:len(good)-1]},
		{"does not match its checksum", flipped},
		{"but not a knowtrace model", replaced("knowtrace model", "somebody's nets")},
		{"upgrade knowtrace", replaced(`"format_version":"1"`, `"format_version":"7"`)},
	} {
		path := filepath.Join(t.TempDir(), "m.safetensors")
		if err := os.WriteFile(path, c.data, 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := engine.Load(path); err == nil || !strings.Contains(err.Error(), c.want) || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("got %v, want the file's name and %q", err, c.want)
		}
	}
}

// loadHarmlessly checks that data either is refused or gives a usable model. It renews the
// checksum first, as a faulty writer would, so that damage reaches the families' own checks.
func loadHarmlessly(t *testing.T, data []byte) {
	if file, _ := modelfile.Decode(data, modelfile.ModelFormat); file != nil {
		var sealed bytes.Buffer
		if file.Encode(&sealed) != nil {
			return
		}
		data = sealed.Bytes()
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	m, err := engine.Decode(data)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > uint64(200*len(data)+4<<20) {
		t.Fatalf("a file of %d bytes made Decode allocate %d", len(data), used)
	}
	if err != nil {
		return
	}
	_, _ = m.Predict(t.Context(), logOf(storedAnswers), model.Compute{Threads: 1}) // an error is as good as a result
	tracer := m.NewTracer()
	for _, a := range storedAnswers[:3] {
		tracer.Predict(questionOf(a))
		tracer.Observe(questionOf(a), a.Correct)
	}
}

func storedFiles(t testing.TB) (files [][]byte) {
	for _, path := range must(filepath.Glob(filepath.Join(storedDir, "*.safetensors")))(t) {
		files = append(files, must(os.ReadFile(path))(t))
	}
	return files
}

func TestRandomDamageIsHarmless(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for _, file := range storedFiles(t) {
		for range 30 {
			damaged := slices.Clone(file)
			for range 1 + random.IntN(3) {
				damaged[random.IntN(len(damaged))] = "0179\x00\x7f\xff"[random.IntN(7)]
			}
			loadHarmlessly(t, damaged)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, file := range storedFiles(f) {
		f.Add(file)
	}
	f.Fuzz(loadHarmlessly)
}
