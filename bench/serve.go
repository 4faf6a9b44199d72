package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/tutor"
	"github.com/knowtrace/knowtrace/internal/server"
)

// Serving times the serve command, in a process of its own, over loopback. Each call brings a
// state of 200 answers, observes one more and scores one question. The callers share the server's cores.
type Serving struct {
	Program  string // that has the serve command
	Settings model.Settings
	Calls    int     // at a steady rate; a tenth as many come first, as fast as they are answered
	Rate     float64 // calls a second
	Compute  model.Compute
	// Progress, if set, hears what share of the calls is done.
	Progress func(share float64, doing string)
}

// ServingReport is what was measured, and on what.
type ServingReport struct {
	Version    string `json:"version"`
	Processor  string `json:"processor"`
	Cores      int    `json:"cores"`
	Model      string `json:"model"`
	Log        Size   `json:"log"`
	StateBytes int    `json:"state_bytes"` // the mean, before base64
	Peak       Load   `json:"peak"`
	Steady     Load   `json:"steady"`
}

// servedLog repeats no item within a history and changes skill every four answers, which makes for large states.
var servedLog = Size{Students: 200, Answers: 200, Items: 2000, Skills: 100}

// Run fits a model for one epoch, which costs as much to serve as any other, and loads the server with calls.
func (s Serving) Run(ctx context.Context) (*ServingReport, error) {
	if s.Progress == nil {
		s.Progress = func(float64, string) {}
	}
	dir, err := os.MkdirTemp("", "knowtrace-bench-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // the report matters more
	report := &ServingReport{Version: engine.Version(), Processor: processorName(), Cores: runtime.GOMAXPROCS(0), Model: s.Settings.Model, Log: servedLog}
	s.Progress(0, "fitting")
	path := filepath.Join(dir, engine.ModelFile)
	bodies, err := s.prepare(ctx, path, report)
	if err != nil {
		return nil, err
	}
	child, err := startServer(ctx, s.Program, path)
	if err != nil {
		return nil, err
	}
	defer child.stop()
	callers := callers{server: child}
	for _, body := range bodies {
		head := fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n",
			server.StudentPath, child.address, child.token, len(body))
		callers.requests = append(callers.requests, append(head, body...))
	}
	if report.Peak, err = callers.load(ctx, max(1, s.Calls/10), 0, func(float64) { s.Progress(0, "peak load") }); err != nil {
		return nil, err
	}
	report.Steady, err = callers.load(ctx, s.Calls, s.Rate, func(share float64) { s.Progress(share, "steady load") })
	return report, err
}

// prepare saves a model, and returns a request for each student.
func (s Serving) prepare(ctx context.Context, path string, report *ServingReport) (bodies [][]byte, err error) {
	log, settings := servedLog.simulate(), s.Settings.Clone()
	if settings.Network != nil {
		settings.Network.Epochs = 1
	}
	m, _, err := engine.Fit(ctx, log, settings, engine.Options{Compute: s.Compute})
	if err != nil {
		return nil, err
	}
	err = tutor.States{Model: m, Compute: s.Compute}.Each(ctx, log, func(saved tutor.Saved) error {
		body, err := json.Marshal(nextCall(log, saved))
		bodies, report.StateBytes = append(bodies, body), report.StateBytes+len(saved.State)
		return err
	})
	if err != nil {
		return nil, err
	}
	report.StateBytes /= len(bodies)
	return bodies, m.Save(path)
}

type call struct {
	State   []byte     `json:"state"`
	Answers []question `json:"answers"`
	Ask     []question `json:"ask"`
}

type question struct {
	Item    string    `json:"item"`
	Skills  []string  `json:"skills"`
	Time    time.Time `json:"time"`
	Correct *bool     `json:"correct,omitempty"`
}

// nextCall goes on from a student's history with two of the next student's questions.
func nextCall(log *datasets.Log, saved tutor.Saved) call {
	_, end := log.History(saved.Student)
	next := func(step int) question {
		a := (end + step) % log.Len()
		q := question{Item: log.Items.Name(log.Item[a]), Time: time.Unix(int64(log.Time[end-1]), 0).Add(time.Duration(step+1) * time.Minute).UTC()}
		for _, skill := range log.SkillsOf(a) {
			q.Skills = append(q.Skills, log.Skills.Name(skill))
		}
		return q
	}
	answer := next(0)
	answer.Correct = &log.Correct[end%log.Len()]
	return call{saved.State, []question{answer}, []question{next(1)}}
}
