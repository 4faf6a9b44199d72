package server

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics has no label that a caller chooses.
type metrics struct {
	handler                    http.Handler
	calls, reloads             *prometheus.CounterVec
	seconds                    *prometheus.HistogramVec
	answers, questions, unseen prometheus.Counter
	model                      *prometheus.GaugeVec
}

func newMetrics(inProgress *atomic.Int64) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(prometheus.WrapRegistererWithPrefix("knowtrace_", registry))
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "calls_in_progress", Help: "Calls being read, worked on or answered."}, func() float64 { return float64(inProgress.Load()) })
	const fastest, factor, buckets = 100e-6, 2, 18
	m := &metrics{
		handler:   promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		calls:     add.NewCounterVec(prometheus.CounterOpts{Name: "calls_total", Help: "Calls, by path and status."}, []string{"path", "status"}),
		seconds:   add.NewHistogramVec(prometheus.HistogramOpts{Name: "call_seconds", Help: "Time of a call.", Buckets: prometheus.ExponentialBuckets(fastest, factor, buckets)}, []string{"path"}),
		answers:   add.NewCounter(prometheus.CounterOpts{Name: "answers_total", Help: "Answers observed."}),
		questions: add.NewCounter(prometheus.CounterOpts{Name: "questions_total", Help: "Questions predicted."}),
		unseen:    add.NewCounter(prometheus.CounterOpts{Name: "unseen_total", Help: "Answers and questions with an id that training never saw."}),
		reloads:   add.NewCounterVec(prometheus.CounterOpts{Name: "reloads_total", Help: "Reloads of the model, by result."}, []string{"result"}),
		model:     add.NewGaugeVec(prometheus.GaugeOpts{Name: "model_info", Help: "The model that is served."}, []string{"model", "kind"}),
	}
	m.reloads.WithLabelValues("failed") // from 0, so that an alert sees the first
	return m
}

func (m *metrics) serve(w http.ResponseWriter, r *http.Request) *Problem {
	m.handler.ServeHTTP(w, r)
	return nil
}

func (m *metrics) countCall(path string, status int, took time.Duration) {
	m.calls.WithLabelValues(path, strconv.Itoa(status)).Inc()
	m.seconds.WithLabelValues(path).Observe(took.Seconds())
}

func (m *metrics) countWork(done tally) {
	m.answers.Add(float64(done.answers))
	m.questions.Add(float64(done.questions))
	m.unseen.Add(float64(done.unseen))
}

func (m *metrics) countReload(err error) {
	result := "ok"
	if err != nil {
		result = "failed"
	}
	m.reloads.WithLabelValues(result).Inc()
}

func (m *metrics) setModel(s *service) {
	m.model.Reset()
	m.model.WithLabelValues(s.id, s.model.Settings().Model).Set(1)
}
