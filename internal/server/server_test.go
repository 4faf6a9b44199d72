package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

func TestRefusalsNameThePlaceAndTheCause(t *testing.T) {
	s := newServer(small(t, "bkt"), func(c *Config) { c.Limits.Answers, c.Limits.Students, c.Limits.BodyBytes = 2, 2, 2000 })
	own := call(t, s, "{}").State
	const answer = `{"correct": 1}`
	for _, c := range []struct {
		request any
		want    cause
		detail  string
	}{
		{``, badJSON, "not valid JSON"},
		{`{"mastery": true} x`, badJSON, "at byte 18"},
		{`{"ask": [{"before": {"x": NaN}}]}`, badJSON, "not valid JSON"},
		{`[]`, invalid, "the request must be an object"},
		{`{"ask": [{}, {"skill": "a"}]}`, invalid, `ask[1].skill is an unknown field (did you mean "skills"?)`},
		{`{"ask": [{"correct": true}]}`, invalid, "ask[0].correct is an unknown field"},
		{`{"answers": [{"item": "a"}]}`, invalid, "answers[0].correct is needed"},
		{`{"answers": [{"correct": null}]}`, invalid, "answers[0].correct is needed"},
		{`{"answers": [{"correct": 0.5}]}`, invalid, "answers[0].correct must be true, false, 1 or 0"},
		{`{"ask": [{"item": true}]}`, invalid, "ask[0].item must be a string or a number"},
		{`{"ask": [{"time": "01/02/2027"}]}`, invalid, "ask[0].time must be a clock time"},
		{`{"at": 45000}`, invalid, "at must be a clock time"},
		{`{"ask": [{"time": "now", "untimed": true}]}`, invalid, "ask[0] has both"},
		{`{"recommend": -1}`, invalid, "must not be negative"},
		{`{"rules": {}}`, invalid, "rules needs recommend"},
		{`{"recommend": 1, "rules": {"policy": "information"}}`, invalid, "needs a model with an ability"},
		{`{"recommend": 1, "rules": {"candidates": []}}`, invalid, "rules.candidates is empty"},
		{`{"recommend": 1, "rules": {"skills": []}}`, invalid, "rules.skills is empty"},
		{`{"recommend": 1, "rules": {"skills": "nothing"}}`, invalid, `knows no skill "nothing"`},
		{`{"state": "?"}`, badState, "not base64"},
		{object{"state": own[:len(own)-1]}, badState, "truncated or damaged"},
		{object{"state": call(t, newServer(small(t, "pfa")), "{}").State}, otherModel, "whole history"},
		{`{"answers": [` + answer + `,` + answer + `,` + answer + `]}`, tooLarge, "at most 2 answers"},
		{`{"ask": [null, null, null]}`, tooLarge, "at most 2 questions"},
		{`{"recommend": 1001}`, tooLarge, "at most 1000 items"},
		{strings.Repeat(" ", 2000) + "{}", tooLarge, "at most 2000 bytes"},
	} {
		w := postTo(t, s, StudentPath, c.request)
		if got := read[Problem](t, w); w.Code != c.want.status || got.Code != c.want.code || !strings.Contains(got.Detail, c.detail) {
			t.Errorf("%.80v: got %d %+v, want %v with %q", c.request, w.Code, got, c.want, c.detail)
		}
	}
	unknownLength := newRequest(http.MethodPost, StudentPath, iotest.OneByteReader(strings.NewReader(strings.Repeat(" ", 2001))))
	if w := respond(s, unknownLength); w.Code != tooLarge.status {
		t.Errorf("a body of unknown length: %d", w.Code)
	}
	for _, batch := range []string{`{"students": [{}, {}, {}]}`, `{"students": [{"ask": [{}, {}]}, {"ask": [{}]}]}`} {
		if w := postTo(t, s, BatchPath, batch); w.Code != tooLarge.status {
			t.Errorf("%s: %d", batch, w.Code)
		}
	}
}

func TestEachSpellingOfACallGetsTheSameReply(t *testing.T) {
	s := newServer(small(t, "lcirt-plus"))
	state := base64.StdEncoding.EncodeToString(call(t, s, object{"answers": answersOf(classroom(7, 1, 9)...)}).State)
	const form = `{"state": "%s", "answers": [{"item": "item 1", %s}], "ask": [{"item": "item 7"}], "mastery": true, "recommend": 2}`
	want := postTo(t, s, StudentPath, fmt.Sprintf(form, state, `"skills": ["skill 1"], "correct": true, "time": "2027-01-15T08:00:00Z", "bundle": "7"`))
	escaped := strings.NewReplacer("/", `\/`, "+", `\u002B`, "S1RT", `S1RT\n`).Replace(state)
	for _, fields := range []string{
		`"skills": "skill 1", "correct": 1, "time": 1800000000, "bundle": 7`,
		`"correct": 1.0, "time": 1800000000000, "bundle": 7, "before": null`,
		`"skills": [], "correct": true, "time": "2027-01-15T09:00:00+01:00", "bundle": 7`,
		`"skills": [null, ""], "correct": true, "time": "2027-01-15 08:00:00", "bundle": 7`,
		`"skills": null, "correct": true, "time": 1.8e9, "bundle": 7`,
	} {
		if got := postTo(t, s, StudentPath, fmt.Sprintf(form, escaped, fields)); want.Code != http.StatusOK || got.Body.String() != want.Body.String() {
			t.Errorf("%s: got %.200s", fields, got.Body)
		}
	}
}

func TestTimesThatAreMissingOrLate(t *testing.T) {
	m := small(t, "das3h")
	s, noon := newServer(m), time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC)
	first := call(t, s, object{"answers": []object{{"item": "item 1", "correct": true, "time": noon}}}).State
	then := func(answer object) (Reply, time.Time) {
		answer["item"], answer["correct"] = "item 2", false
		reply, tracer := call(t, s, object{"state": first, "answers": []object{answer}}), m.NewTracer()
		if err := tracer.UnmarshalBinary(reply.State); err != nil {
			t.Fatal(err)
		}
		return reply, tracer.LastTime()
	}
	start := time.Now().Truncate(time.Second)
	if _, last := then(object{}); last.Before(start) {
		t.Errorf("an answer without a time was given at %v", last)
	}
	if _, last := then(object{"untimed": true}); !last.Equal(noon) {
		t.Errorf("an untimed answer moved the clock to %v", last)
	}
	onTime, _ := then(object{"time": noon})
	if late, _ := then(object{"time": noon.Add(-time.Hour)}); !bytes.Equal(late.State, onTime.State) || !strings.Contains(late.Notes[0], "earlier than the state's last") {
		t.Errorf("a late answer: notes %q", late.Notes)
	}
}

func TestABatchAnswersOrRefusesEachStudent(t *testing.T) {
	s, request := newServer(small(t, "2pl")), object{"student": 7, "answers": answersOf(classroom(7, 1, 5)...), "ask": []object{{"item": "item 3"}}}
	foreign := call(t, newServer(small(t, "pfa")), "{}").State
	w := postTo(t, s, BatchPath, object{"students": []object{{"student": "ann", "state": foreign}, request, {"state": "?"}}})
	got := read[struct{ Students []json.RawMessage }](t, w).Students
	if alone := postTo(t, s, StudentPath, request).Body.String(); len(got) != 3 || string(got[1])+"\n" != alone || !strings.HasPrefix(alone, `{"student":7,`) ||
		!strings.HasPrefix(string(got[0]), `{"student":"ann","error":{"status":409`) || !strings.HasPrefix(string(got[2]), `{"error":{"status":422`) {
		t.Errorf("got %s", w.Body)
	}
	s = newServer(small(t, "2pl"), func(c *Config) { c.Limits.ReplyBytes = 2000 })
	if w := postTo(t, s, BatchPath, `{"students": [{}, {}, {}]}`); w.Code != tooLarge.status {
		t.Errorf("a reply past its limit: %d", w.Code)
	}
}

func TestWhoMayCall(t *testing.T) {
	open, guarded := newServer(small(t, "bkt")), newServer(small(t, "bkt"), func(c *Config) { c.Token = "secret" })
	for _, c := range []struct {
		server  *Server
		path    string
		headers []string
		want    int
	}{
		{open, StudentPath, nil, 200},
		{open, StudentPath, []string{"Host: localhost", "Content-Type: Application/JSON; charset=utf-8"}, 200},
		{open, StudentPath, []string{"Host: [::1]:80", "Sec-Fetch-Mode: cors"}, 200}, // as Node sends
		{open, metricsPath, []string{"Sec-Fetch-Site: none"}, 200},                   // typed into a browser
		{open, StudentPath, []string{"Host: rebound.example:8080"}, 403},
		{open, metricsPath, []string{"Host: 127.0.0.1.example"}, 403},
		{open, StudentPath, []string{"Origin: http://localhost:3000"}, 403},
		{open, StudentPath, []string{"Origin: null", "Content-Type: text/plain"}, 403},
		{open, healthPath, []string{"Sec-Fetch-Site: cross-site"}, 403},
		{open, StudentPath, []string{"Content-Type: text/plain; x=application/json"}, 415},
		{open, StudentPath, []string{"Content-Type: "}, 415},
		{open, "/v1/student/ann", nil, 404},
		{guarded, StudentPath, nil, 401},
		{guarded, metricsPath, nil, 401},
		{guarded, StudentPath, []string{"Authorization: Bearer secre"}, 401},
		{guarded, StudentPath, []string{"Authorization: Basic secret"}, 401},
		{guarded, StudentPath, []string{"Authorization: bearer secret", "Host: tracer.example"}, 200},
		{guarded, StudentPath, []string{"Authorization: Bearer secret", "Origin: https://app.example"}, 403},
		{guarded, healthPath, []string{"Host: tracer.example"}, 200},
	} {
		r := newRequest(http.MethodGet, c.path, strings.NewReader("{}"))
		if c.path == StudentPath {
			r.Method = http.MethodPost
		}
		for _, header := range c.headers {
			if name, value, _ := strings.Cut(header, ": "); name == "Host" {
				r.Host = value
			} else {
				r.Header.Set(name, value)
			}
		}
		if w := respond(c.server, r); w.Code != c.want || w.Header().Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%s %q: got %d, want %d", c.path, c.headers, w.Code, c.want)
		}
	}
}

func TestLogsAndMetricsHoldNoStudentsData(t *testing.T) {
	var log bytes.Buffer
	s := newServer(small(t, "bkt"), func(c *Config) { c.Log, c.LogCalls = slog.New(slog.NewJSONHandler(&log, nil)), true })
	call(t, s, `{"student": "private", "answers": [{"item": "private", "correct": true}], "ask": [{"item": "item 1"}, {"item": "item 2"}]}`)
	postTo(t, s, StudentPath+"?private", `{"private": 1}`)
	postTo(t, s, "/private", `{}`)
	metrics := respond(s, newRequest(http.MethodGet, metricsPath, nil)).Body.String()
	if strings.Contains(log.String()+metrics, "private") || strings.Count(log.String(), "\n") != 4 {
		t.Errorf("log:\n%s\nmetrics:\n%s", &log, metrics)
	}
	for _, want := range []string{`calls_total{path="/v1/student",status="422"} 1`, `calls_total{path="other",status="404"} 1`, "answers_total 1", "questions_total 2", "unseen_total 1", "calls_in_progress 0"} {
		if !strings.Contains(metrics, "\nknowtrace_"+want+"\n") {
			t.Errorf("the metrics lack %s", want)
		}
	}
}

func TestCallsAndRepliesFitTheOpenAPIDocument(t *testing.T) {
	s, api := newServer(small(t, "lcirt-plus")), openAPI(false)
	fits := func(content map[string]*huma.MediaType, text []byte) bool {
		var value any
		var result huma.ValidateResult
		for _, media := range content {
			if json.Unmarshal(text, &value) == nil {
				huma.Validate(api.Components.Schemas, media.Schema, huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, value, &result)
			}
		}
		return value != nil && len(result.Errors) == 0
	}
	full := object{
		"student": 7, "state": nil, "answers": answersOf(classroom(7, 1, 9)...), "ask": []object{{"item": 3, "skills": "skill 1"}}, "mastery": true, "recommend": 2,
		"rules": object{"policy": "target", "candidates": []any{"item 1", object{"item": 5, "skills": []int{1}}}}, "at": 1.8e9,
	}
	for _, c := range []struct {
		path    string
		request object
	}{
		{StudentPath, full}, {BatchPath, object{"students": []object{full, {"state": "AAAA"}}}}, {StudentPath, object{}},
		{StudentPath, object{"answers": []object{{"item": "a"}}}}, {StudentPath, object{"asks": 1}}, {StudentPath, object{"recommend": -1}},
	} {
		op, w := api.Paths[c.path].Post, postTo(t, s, c.path, c.request)
		if fits(op.RequestBody.Content, must(json.Marshal(c.request))(t)) != (w.Code == http.StatusOK) || !fits(op.Responses[fmt.Sprint(w.Code)].Content, w.Body.Bytes()) {
			t.Errorf("%v: the document disagrees with %d %.300s", c.request, w.Code, w.Body)
		}
	}
	served := read[struct{ Paths map[string]any }](t, respond(s, newRequest(http.MethodGet, openAPIPath, nil)))
	if len(served.Paths) != len(s.routes)-1 || !fits(api.Paths[modelPath].Get.Responses["200"].Content, respond(s, newRequest(http.MethodGet, modelPath, nil)).Body.Bytes()) {
		t.Errorf("paths: %v", served.Paths)
	}
}

func TestAReloadDropsNoCall(t *testing.T) {
	old, next := small(t, "bkt"), small(t, "pfa")
	s, path := newServer(old), filepath.Join(t.TempDir(), "model.safetensors")
	stop, cancel := context.WithCancel(t.Context())
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() {
			for stop.Err() == nil {
				if w := postTo(t, s, StudentPath, `{"ask": [{"item": "item 1"}], "recommend": 1}`); w.Code != http.StatusOK {
					t.Errorf("%d: %s", w.Code, w.Body)
				}
			}
		})
	}
	defer callers.Wait()
	defer cancel()
	for _, c := range []struct {
		write func() error
		want  string
	}{
		{func() error { return nil }, old.Checksum()},
		{func() error { return next.Save(path) }, next.Checksum()},
		{func() error { return os.Truncate(path, 100) }, next.Checksum()},
		{func() error { return old.Save(path) }, old.Checksum()},
	} {
		if err := c.write(); err != nil {
			t.Fatal(err)
		}
		if s.Reload(path); call(t, s, "{}").Model != c.want {
			t.Errorf("the model is not %s", c.want)
		}
	}
}

// listen serves on a free port of loopback, until stop is called.
func listen(t *testing.T, s *Server) (address string, stop func(), ended <-chan error) {
	listener, result := must(net.Listen("tcp", "127.0.0.1:0"))(t), make(chan error, 1)
	ctx, stop := context.WithCancel(t.Context())
	go func() { result <- s.Serve(ctx, listener) }()
	return listener.Addr().String(), stop, result
}

// begin sends all of a call but its body, {}, and returns the replies to come.
func begin(t *testing.T, address string) (body io.WriteCloser, status func() int) {
	connection := must(net.Dial("tcp", address))(t)
	t.Cleanup(func() { _ = connection.Close() })
	must(fmt.Fprintf(connection, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n", StudentPath))(t)
	replies := bufio.NewReader(connection)
	return connection, func() int { return must(http.ReadResponse(replies, nil))(t).StatusCode }
}

func TestACallInProgressHoldsItsPlaceAndIsDrained(t *testing.T) {
	address, stop, ended := listen(t, newServer(small(t, "bkt"), func(c *Config) { c.Limits.Calls, c.Limits.Time = 1, time.Minute }))
	body, status := begin(t, address)
	if got := status(); got != http.StatusContinue {
		t.Fatal(got)
	}
	second, refusal := begin(t, address)
	if refusal() != busy.status || second.Close() != nil {
		t.Error("a call past the limit was taken")
	}
	stop()
	for connection, err := net.Dial("tcp", address); err == nil; connection, err = net.Dial("tcp", address) {
		_ = connection.Close()
	}
	must(io.WriteString(body, "{}"))(t)
	if got, err := status(), <-ended; got != http.StatusOK || err != nil {
		t.Errorf("status %d, and the server ended with %v", got, err)
	}
}

func TestSlowCallsAreRefused(t *testing.T) {
	address, _, _ := listen(t, newServer(small(t, "bkt"), func(c *Config) { c.Limits.Time = 500 * time.Millisecond }))
	if _, status := begin(t, address); status() != http.StatusContinue || status() != slowBody.status {
		t.Error("a body that never came was not refused")
	}
	s := newServer(small(t, "bkt"), func(c *Config) { c.Limits.Time = -1 })
	for path, request := range map[string]string{StudentPath: `{"answers": [{"correct": 1}]}`, BatchPath: `{"students": [{}]}`} {
		if w := postTo(t, s, path, request); w.Code != timedOut.status {
			t.Errorf("%s: %d", path, w.Code)
		}
	}
}

func TestLinesGetTheRepliesOfHTTP(t *testing.T) {
	m := small(t, "bkt")
	s, one := newServer(m), `{"answers": [{"item": "item 1", "correct": 1, "time": 1800000000}], "mastery": true}`
	batch := `{"students": [` + one + `]}`
	var out bytes.Buffer
	if err := ServeLines(t.Context(), m, strings.NewReader("{\n\n"+one+"\r\n"+`{"students": [], "mastery": true}`+"\n"+batch), &out); err != nil {
		t.Fatal(err)
	}
	lines := strings.SplitAfter(out.String(), "\n")
	if len(lines) != 5 || !strings.HasPrefix(lines[0], `{"error":{"status":400`) || lines[1] != postTo(t, s, StudentPath, one).Body.String() ||
		!strings.HasPrefix(lines[2], `{"error":{"status":422`) || lines[3] != postTo(t, s, BatchPath, batch).Body.String() {
		t.Errorf("got %s", &out)
	}
}
