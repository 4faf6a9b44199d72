package bench

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/hardware"
)

// SweepModels holds one model of each family, and the default one.
var SweepModels = []string{"dkt-lcirt", "lcirt-plus", "bkt", "2pl", "best-lr"}

// Sweep times every stage of some models on simulated logs, each at two sizes, to find what grows faster than its input.
type Sweep struct {
	Models  []model.Settings
	Shapes  []Shape
	Scale   float64 // of the large logs; the small ones are a tenth of that
	Compute model.Compute
	// Progress, if set, hears of each stage as it starts.
	Progress func(share float64, doing string)
}

// SweepReport is all that a sweep measured, and on what.
type SweepReport struct {
	Version   string        `json:"version"`
	Processor string        `json:"processor"`
	Device    string        `json:"device"`
	Shapes    []ShapeResult `json:"shapes"`
}

// ShapeResult is the stages on the two logs of one shape.
type ShapeResult struct {
	Shape  string        `json:"shape"`
	Small  Size          `json:"small"`
	Large  Size          `json:"large"`
	Stages []StageResult `json:"stages"`
}

// StageResult compares one stage on the two logs.
type StageResult struct {
	Model        string  `json:"model,omitempty"` // none for what all models share
	Stage        string  `json:"stage"`
	Small        Cost    `json:"small"`
	Large        Cost    `json:"large"`
	TimeGrowth   float64 `json:"time_growth"`
	MemoryGrowth float64 `json:"memory_growth"`
	Steep        bool    `json:"steep"` // either grew by more than SteepGrowth
}

// Cost is what one stage took.
type Cost struct {
	Seconds    float64 `json:"seconds"`
	CPUSeconds float64 `json:"cpu_seconds,omitempty"` // of all threads, where the system tells
	PeakBytes  int64   `json:"peak_bytes"`            // of the whole process, so with the log and the model
}

// SteepGrowth is well above the tenfold of the input. Leaving the processor's caches alone can cost up to that.
const SteepGrowth = 20

func compareCosts(modelName, stage string, small, large Cost) StageResult {
	const shortest = 0.005 // seconds; the growth of less is noise
	r := StageResult{Model: modelName, Stage: stage, Small: small, Large: large}
	r.TimeGrowth, r.MemoryGrowth = large.Seconds/max(small.Seconds, 1e-9), float64(large.PeakBytes)/float64(small.PeakBytes)
	r.Steep = large.Seconds > SteepGrowth*max(small.Seconds, shortest) || r.MemoryGrowth > SteepGrowth
	return r
}

// Run times one stage after another. Its files lie in a temporary folder.
func (s Sweep) Run(ctx context.Context) (*SweepReport, error) {
	report := &SweepReport{Version: engine.Version(), Processor: processorName(), Device: hardware.Name(s.Compute)}
	for i, shape := range s.Shapes {
		result := ShapeResult{Shape: shape.Name, Small: shape.at(s.Scale / 10), Large: shape.at(s.Scale)}
		var costs [2][]Cost
		for j, size := range []Size{result.Small, result.Large} {
			var err error
			costs[j], err = s.timeStages(ctx, size, func(share float64, doing string) {
				if s.Progress != nil {
					s.Progress((float64(i)+share*float64(j))/float64(len(s.Shapes)), shape.Name+": "+doing)
				}
			})
			if err != nil {
				return nil, fmt.Errorf("%s: %w", shape.Name, err)
			}
		}
		for j, stage := range s.stages() {
			result.Stages = append(result.Stages, compareCosts(stage.settings.Model, stage.name, costs[0][j], costs[1][j]))
		}
		report.Shapes = append(report.Shapes, result)
	}
	return report, nil
}

func (s Sweep) timeStages(ctx context.Context, size Size, starting func(share float64, doing string)) (costs []Cost, err error) {
	w := &workbench{log: size.simulate()}
	if w.dir, err = os.MkdirTemp("", "knowtrace-sweep-"); err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(w.dir) }() // a leftover does no harm
	stages := s.stages()
	for i, stage := range stages {
		starting(float64(i)/float64(len(stages)), stage.String())
		w.settings, w.on = stage.settings, s.Compute.For(stage.settings)
		cost := costOf(func() { err = stage.run(w, ctx) })
		if err != nil {
			return nil, fmt.Errorf("%s: %w", stage, err)
		}
		costs = append(costs, cost)
	}
	return costs, nil
}

func costOf(work func()) (cost Cost) {
	peak := watchProcessMemory(func() {
		start, before := time.Now(), processorTime()
		work()
		cost.Seconds, cost.CPUSeconds = time.Since(start).Seconds(), (processorTime() - before).Seconds()
	})
	cost.PeakBytes = peak
	return cost
}
