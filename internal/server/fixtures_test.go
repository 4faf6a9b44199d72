package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/enginetest"
)

// object is JSON as a caller writes it, apart from the server's own types.
type object = map[string]any

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// classroom gives simulated answers bundles of three, and side columns.
func classroom(seed uint64, students, longest int) []datasets.Answer {
	answers, random := enginetest.Classroom(seed, students, longest), rand.New(rand.NewPCG(seed, 1))
	for i := range answers {
		a := &answers[i]
		if i/3%2 == 0 {
			a.Bundle = fmt.Sprint("quiz ", i/3)
		}
		a.Before = []datasets.Value{datasets.Category("mode", []string{"quiz", "homework", ""}[random.IntN(3)])}
		a.After = []datasets.Value{datasets.Number("seconds", float64(1+random.IntN(90)))}
	}
	return answers
}

var fitted = map[string]*engine.Model{}

// small fits a model of a kind once.
func small(t testing.TB, kind string) *engine.Model {
	if fitted[kind] == nil {
		settings := must(engine.Defaults(kind))(t)
		if n := settings.Network; n != nil {
			n.Slots, n.KeyDim, n.ValueDim, n.Hidden, n.Heads = min(n.Slots, 2), min(n.KeyDim, 3), min(n.ValueDim, 3), 4, min(n.Heads, 2)
			n.Epochs, n.Batch, n.Window, n.Rate = 2, 8, 8, 0.02
		}
		m, _, err := engine.Fit(t.Context(), engine.Usable(settings, enginetest.Log(classroom(1, 40, 40))), settings, engine.Options{})
		fitted[kind] = must(m, err)(t)
	}
	return fitted[kind]
}

func newServer(m *engine.Model, change ...func(*Config)) *Server {
	config := Config{Limits: DefaultLimits(), Log: slog.New(slog.DiscardHandler)}
	for _, f := range change {
		f(&config)
	}
	return New(m, config)
}

func questionOf(a datasets.Answer) object {
	return object{"item": a.Item, "skills": a.Skills, "time": a.Time, "bundle": a.Bundle, "before": columnsOf(a.Before)}
}

func answersOf(answers ...datasets.Answer) (list []object) {
	for _, a := range answers {
		answer := questionOf(a)
		answer["correct"], answer["after"] = a.Correct, columnsOf(a.After)
		list = append(list, answer)
	}
	return list
}

func columnsOf(values []datasets.Value) object {
	columns := object{}
	for _, v := range values {
		switch {
		case v.Text == "":
			columns[v.Column] = nil
		case v.IsCategory:
			columns[v.Column] = v.Text
		default:
			columns[v.Column] = json.Number(v.Text)
		}
	}
	return columns
}

func newRequest(method, path string, body io.Reader) *http.Request {
	r := httptest.NewRequest(method, "http://127.0.0.1:8080"+path, body)
	r.Header.Set("Content-Type", "application/json")
	return r
}

func respond(s *Server, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w
}

// postTo sends a string as it is, and anything else as JSON.
func postTo(t testing.TB, s *Server, path string, request any) *httptest.ResponseRecorder {
	t.Helper()
	text, isText := request.(string)
	if !isText {
		text = string(must(json.Marshal(request))(t))
	}
	return respond(s, newRequest(http.MethodPost, path, bytes.NewReader([]byte(text))))
}

func read[T any](t testing.TB, w *httptest.ResponseRecorder) (value T) {
	t.Helper()
	if err := json.Unmarshal(w.Body.Bytes(), &value); err != nil {
		t.Fatalf("%v in %s", err, w.Body)
	}
	return value
}

func call(t testing.TB, s *Server, request any) Reply {
	t.Helper()
	w := postTo(t, s, StudentPath, request)
	if w.Code != http.StatusOK {
		t.Fatalf("status %d: %s", w.Code, w.Body)
	}
	return read[Reply](t, w)
}
