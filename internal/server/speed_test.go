package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/enginetest"
)

// BenchmarkCall is the call of bench --serve without the network, for a profile.
func BenchmarkCall(b *testing.B) {
	answers := enginetest.Classroom(1, 20, 202)
	for i := range answers {
		answers[i].Item, answers[i].Skills = fmt.Sprint("item ", i%1000), []string{fmt.Sprint("skill ", i/3%100)}
	}
	settings := must(engine.Defaults("lcirt-plus"))(b)
	settings.Network.Epochs = 1
	s := newServer(enginetest.Fit(b, settings, answers, 1))
	state := call(b, s, object{"answers": answersOf(answers[:200]...)}).State
	body := must(json.Marshal(object{"state": state, "answers": answersOf(answers[200]), "ask": []object{questionOf(answers[201])}}))(b)
	reader, reply := bytes.NewReader(nil), &bytes.Buffer{}
	request := newRequest(http.MethodPost, StudentPath, reader)
	b.ReportAllocs()
	for b.Loop() {
		reader.Reset(body)
		reply.Reset()
		w := httptest.ResponseRecorder{Body: reply}
		if s.ServeHTTP(&w, request); w.Code != http.StatusOK {
			b.Fatal(reply)
		}
	}
	b.ReportMetric(float64(len(state)), "state-bytes")
}
