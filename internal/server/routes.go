package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
)

// The paths of the server.
const (
	StudentPath = "/v1/student"
	BatchPath   = "/v1/students"
	modelPath   = "/v1/model"
	healthPath  = "/healthz"
	metricsPath = "/metrics"
	openAPIPath = "/openapi.json"
)

// handler either writes a reply or returns a refusal.
type handler func(http.ResponseWriter, *http.Request) *Problem

type route struct {
	method string
	handle handler
}

func (s *Server) newRoutes() map[string]*route {
	return map[string]*route{
		StudentPath: {http.MethodPost, post(s, (*service).one)},
		BatchPath:   {http.MethodPost, post(s, (*service).many)},
		modelPath:   {http.MethodGet, get(s.describeModel)},
		healthPath:  {http.MethodGet, get(func() *Health { return &Health{"ok", s.service.Load().id} })},
		metricsPath: {http.MethodGet, s.metrics.serve},
		openAPIPath: {http.MethodGet, s.serveOpenAPI()},
	}
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start, path, status := time.Now(), r.URL.Path, http.StatusOK
	if s.routes[path] == nil {
		path = "other" // a path may hold anything, a student's name too
	}
	problem := s.dispatch(w, r, path)
	if problem != nil {
		status = problem.Status
		refuse(w, problem)
	}
	took := time.Since(start)
	s.metrics.countCall(path, status, took)
	if problem != nil {
		s.Log.Warn("refused", "path", path, "status", status, "code", problem.Code, "seconds", took.Seconds())
	} else if s.LogCalls {
		s.Log.Info("answered", "path", path, "status", status, "seconds", took.Seconds())
	}
}

func (s *Server) dispatch(w http.ResponseWriter, r *http.Request, path string) (problem *Problem) {
	defer func() {
		if fault := recover(); fault != nil { // only its type is logged, since its text may quote the request
			s.Log.Error("panic", "path", path, "type", fmt.Sprintf("%T", fault), slog.String("stack", string(debug.Stack())))
			problem = internal.because("a fault in knowtrace: its log has the place")
		}
	}()
	if problem := s.gate.admit(r, path != healthPath); problem != nil {
		return problem
	}
	switch route := s.routes[path]; {
	case route == nil:
		return noRoute.because("there is no such path: the call is POST %s, and %s lists the others", StudentPath, openAPIPath)
	case r.Method == route.method || r.Method == http.MethodHead && route.method == http.MethodGet:
		return route.handle(w, r)
	default:
		w.Header().Set("Allow", route.method)
		return badMethod.because("%s takes only %s", path, route.method)
	}
}

func refuse(w http.ResponseWriter, problem *Problem) {
	switch problem.Code {
	case noToken.code:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case busy.code:
		w.Header().Set("Retry-After", "1")
	}
	if problem.Status == tooLarge.status || problem.Status == slowBody.status {
		w.Header().Set("Connection", "close") // so that the reply does not wait for the rest of the body
	}
	send(w, problem.Status, problemType, encode(&codec{}, problem))
}

const problemType = "application/problem+json"

func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header()["Content-Type"], w.Header()["Content-Length"] = []string{contentType}, []string{strconv.Itoa(len(body))}
	w.WriteHeader(status)
	_, _ = w.Write(body) // a caller who has left needs no reply
}

func get[T any](result func() *T) handler {
	return func(w http.ResponseWriter, _ *http.Request) *Problem {
		send(w, http.StatusOK, jsonType, encode(&codec{}, result()))
		return nil
	}
}

// post puts the limits around the work of a call.
func post[In, Out any](s *Server, work func(*service, context.Context, *In, *tally) (*Out, *Problem)) handler {
	return func(w http.ResponseWriter, r *http.Request) *Problem {
		if !sendsJSON(r) {
			return notJSON.because("send the header Content-Type: %s", jsonType)
		}
		defer s.calls.Add(-1)
		if s.calls.Add(1) > int64(s.Limits.Calls) {
			return busy.because("%d calls are in progress: try again shortly", s.Limits.Calls)
		}
		c := s.codecs.Get().(*codec)
		defer s.recycle(c)
		if problem := s.readBody(c, w, r); problem != nil {
			return problem
		}
		reply, problem := s.inTurn(r.Context(), func(ctx context.Context, current *service) ([]byte, *Problem) {
			var in In
			var done tally
			if problem := decode(c, c.in.Bytes(), &in); problem != nil {
				return nil, problem
			}
			out, problem := work(current, ctx, &in, &done)
			if problem != nil {
				return nil, problem
			}
			s.metrics.countWork(done)
			return encode(c, out), nil
		})
		if problem == nil {
			send(w, http.StatusOK, jsonType, reply)
		}
		return problem
	}
}

func (s *Server) readBody(c *codec, w http.ResponseWriter, r *http.Request) *Problem {
	var err error = &http.MaxBytesError{}
	if c.in.Reset(); r.ContentLength <= s.Limits.BodyBytes {
		_, err = c.in.ReadFrom(http.MaxBytesReader(w, r.Body, s.Limits.BodyBytes))
	}
	switch _, isLarge := errors.AsType[*http.MaxBytesError](err); {
	case isLarge:
		return tooLarge.because("the body may have at most %d bytes: split the call into several", s.Limits.BodyBytes)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return slowBody.because("the body did not arrive within %v", s.Limits.Time)
	case err != nil:
		return badJSON.because("the body could not be read: %v", err)
	}
	return nil
}

// inTurn waits for a worker. The work holds one model throughout, whatever is reloaded meanwhile.
func (s *Server) inTurn(ctx context.Context, work func(context.Context, *service) ([]byte, *Problem)) ([]byte, *Problem) {
	ctx, cancel := context.WithTimeout(ctx, s.Limits.Time)
	defer cancel()
	select {
	case s.workers <- struct{}{}:
		defer func() { <-s.workers }()
		return work(ctx, s.service.Load())
	case <-ctx.Done():
		return nil, s.service.Load().late(ctx)
	}
}

// recycle keeps a codec for a later call, unless one large call has grown it.
func (s *Server) recycle(c *codec) {
	const mostBytes = 4 << 20
	if c.in.Cap()+c.out.Cap() <= mostBytes {
		s.codecs.Put(c)
	}
}

// Health says that the server takes calls.
type Health struct {
	Status string `json:"status"`
	Model  string `json:"model"`
}

// Description says what the model reads, and what the server allows.
type Description struct {
	Model       string   `json:"model" doc:"Its checksum."`
	Kind        string   `json:"kind"`
	Version     string   `json:"version" doc:"Of knowtrace."`
	HasItems    bool     `json:"has_items"`
	HasSkills   bool     `json:"has_skills"`
	HasTimes    bool     `json:"has_times"`
	KnownBefore []string `json:"known_before"`
	KnownAfter  []string `json:"known_after"`
	Limits      Limits   `json:"limits"`
	Seconds     float64  `json:"seconds" doc:"The limit on the time of a call."`
}

func (s *Server) describeModel() *Description {
	current := s.service.Load()
	m, v := current.model, current.model.Vocabulary()
	return &Description{
		Model: current.id, Kind: m.Settings().Model, Version: engine.Version(), HasItems: v.HasItems, HasSkills: v.HasSkills, HasTimes: v.HasTimes,
		KnownBefore: m.SideColumns(datasets.Before), KnownAfter: m.SideColumns(datasets.After), Limits: s.Limits, Seconds: s.Limits.Time.Seconds(),
	}
}
