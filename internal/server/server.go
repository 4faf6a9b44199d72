package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/knowtrace/knowtrace/engine"
)

// Config is how a Server runs.
type Config struct {
	// Token is what callers must send as a bearer token. Without one, the server must listen on loopback.
	Token  string
	Limits Limits
	// Log never hears of a student, an item, an answer or a state.
	Log      *slog.Logger
	LogCalls bool // every call, and not only those that are refused
}

// Server is the HTTP face of a model.
type Server struct {
	Config
	gate    gate
	routes  map[string]*route
	metrics *metrics
	service atomic.Pointer[service]

	calls   atomic.Int64  // in progress
	workers chan struct{} // holds one for each call that is past reading its body
	codecs  sync.Pool
}

// New returns a server for a model.
func New(m *engine.Model, config Config) *Server {
	const workersPerCore = 4 // more than one, so that a few large calls do not hold up the small ones
	s := &Server{Config: config, gate: newGate(config.Token), workers: make(chan struct{}, workersPerCore*runtime.GOMAXPROCS(0))}
	s.codecs.New = func() any { return newCodec(config.Limits) }
	s.metrics = newMetrics(&s.calls)
	s.routes = s.newRoutes()
	s.use(m)
	return s
}

func (s *Server) use(m *engine.Model) {
	next := newService(m, s.Limits)
	s.service.Store(next)
	s.metrics.setModel(next)
}

// Reload changes to the model at a path. Calls in progress end with the old one, and after a failure it goes on serving.
func (s *Server) Reload(path string) {
	m, err := engine.Load(path)
	if s.metrics.countReload(err); err != nil {
		s.Log.Error("reload failed, and the old model goes on serving", "error", err.Error(), "model", s.service.Load().id)
		return
	}
	s.use(m)
	s.Log.Info("reloaded", "model", m.Checksum(), "kind", m.Settings().Model)
}

// Serve answers calls until ctx ends, and then waits for those in progress.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	const headerBytes, idleTime = 16 << 10, 2 * time.Minute
	// A call has Limits.Time each to arrive, to be worked on, and to be fetched.
	wholeCall := 3 * s.Limits.Time
	web := &http.Server{
		Handler: s, MaxHeaderBytes: headerBytes, ReadTimeout: s.Limits.Time, WriteTimeout: wholeCall, IdleTimeout: idleTime,
		ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelError),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	current := s.service.Load()
	s.Log.Info("listening", "url", "http://"+listener.Addr().String(), "model", current.id, "kind", current.model.Settings().Model, "token", s.Token != "")
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	s.Log.Info("draining", "calls", s.calls.Load())
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), wholeCall)
	defer cancel()
	if err := web.Shutdown(grace); err != nil {
		return errors.Join(errors.New("some calls were cut off"), web.Close())
	}
	s.Log.Info("stopped")
	return nil
}
