package bench

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/metrics"
)

func TestParseCase(t *testing.T) {
	for name, want := range map[string][4]int{"dkt:200": {0, 0, 0, 200}, "dkt-lcirt:7x50x33x9": {7, 50, 33, 9}} {
		c, err := ParseCase(name)
		if err != nil {
			t.Fatal(err)
		}
		if n := c.Settings.Network; [4]int{n.Slots, n.KeyDim, n.ValueDim, n.Hidden} != want {
			t.Errorf("%s gives %+v", name, n)
		}
	}
	for _, name := range DefaultCases {
		if _, err := ParseCase(name); err != nil {
			t.Error(err)
		}
	}
	for _, name := range []string{"", "bkt", "dkt:", "dkt:0", "dkt:1x2", "dkvmn:20", "dkvmn:1x1x-1x1", "dkt:99999"} {
		if _, err := ParseCase(name); err == nil {
			t.Errorf("%q is accepted", name)
		}
	}
}

func TestRatesRatiosAndTimeToAUC(t *testing.T) {
	timing := func(runner Runner, slowness float64, aucs ...metrics.Score) Timing {
		var epochs []Epoch
		for i, seconds := range []float64{9, 4, 1, 2} {
			epochs = append(epochs, Epoch{slowness * seconds, aucs[i]})
		}
		timing := newTiming(100, epochs, []float64{9, 1, 3}, 20*slowness*slowness, 0)
		timing.Runner = runner
		return timing
	}
	r := Result{Timings: []Timing{timing(CPU, 1, .6, .8, .7, .7), {Runner: TorchEager, Problem: "failed"}, timing(TorchCPU, 5, .5, .6, .75, .7)}}
	r.compare(0)
	ours, theirs := r.Timings[0], r.Timings[2]
	if ours.Train != (Rate{50, 25, 100}) || ours.Predict.Median != 50 || ours.Fit != 20 {
		t.Errorf("the rates are %v, %v and %v", ours.Train, ours.Predict, ours.Fit)
	}
	if r.TargetAUC != .75 || ours.SecondsToAUC != 13 || theirs.SecondsToAUC != 70 {
		t.Errorf("%v takes %v and %v seconds", r.TargetAUC, ours.SecondsToAUC, theirs.SecondsToAUC)
	}
	if !slices.Equal(r.Ratios, []Ratio{{CPU, TorchCPU, 5, 1, 25}}) {
		t.Errorf("the ratios are %v", r.Ratios)
	}
	if r.compare(.78); r.Timings[0].SecondsToAUC != 13 || r.Timings[2].SecondsToAUC != 0 {
		t.Errorf("a target that one side misses gives %+v", r.Timings)
	}
}

func smallPlan(t *testing.T) Plan {
	t.Helper()
	c, err := ParseCase("dkt-lcirt:3x4x5x6")
	if err != nil {
		t.Fatal(err)
	}
	log, _ := datasets.Synthetic{Students: 100, Items: 25}.Simulate()
	return Plan{Cases: []Case{c}, Train: log, Students: 40, Repeats: 1}
}

func TestOpsAreCountedPerTrainingStep(t *testing.T) {
	plan := smallPlan(t)
	plan.Ops = true
	report, err := Run(t.Context(), plan)
	if err != nil {
		t.Fatal(err)
	}
	calls := map[string]float64{}
	for _, op := range report.Cases[0].Timings[0].Ops {
		calls[op.Op] = op.Calls
	}
	for _, op := range []string{"Scan", "Scan gradient", "Recurrent", "Recurrent gradient", "Update"} {
		if calls[op] != 1 {
			t.Errorf("%s has %v calls a step", op, calls[op])
		}
	}
}

// fakePython is a program that runs a line of shell.
func fakePython(t *testing.T, line string) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	path := filepath.Join(t.TempDir(), "python")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+line), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheBaselineGetsTheSameAnswers(t *testing.T) {
	plan := smallPlan(t)
	plan.Python = fakePython(t, `cat >"$0.job"; echo '{"epochs": [{"seconds": 9}, {"seconds": 2}], "predictions": [9, 4], "fit_seconds": 12}'`)
	report, err := Run(t.Context(), plan)
	if err != nil {
		t.Fatal(err)
	}
	const answers = 36 * 25
	if got := report.Cases[0].Timings[1]; got.Train.Median != answers/2 || got.Predict.Median != answers/4 || got.Fit != answers/6 {
		t.Errorf("got %+v", got)
	}
	text, err := os.ReadFile(plan.Python + ".job")
	if err != nil {
		t.Fatal(err)
	}
	var job baselineJob
	if err := json.Unmarshal(text, &job); err != nil {
		t.Fatal(err)
	}
	if len(job.Train.Level) != answers || job.Settings.Network.Hidden != 6 || !slices.Equal(job.Valid.Question[:25], job.Train.Question[:25]) {
		t.Errorf("the job is %+v", job)
	}
}

func TestAFailingBaselineLosesNoOtherTiming(t *testing.T) {
	plan := smallPlan(t)
	plan.Python = fakePython(t, `printf 'Traceback\nNo module named torch\n' >&2; exit 1`)
	report, err := Run(t.Context(), plan)
	if err != nil {
		t.Fatal(err)
	}
	if err := report.BaselineFailure(); err == nil || !strings.HasSuffix(err.Error(), ": No module named torch") {
		t.Errorf("got %v", err)
	}
	if rate := report.Cases[0].Timings[0].Train.Median; rate == 0 || math.IsNaN(rate) {
		t.Errorf("our own rate is %v", rate)
	}
}

// Otherwise each case's peak would hold the buffers of all cases before it.
func TestFinishedCasesHoldNoMemory(t *testing.T) {
	plan := smallPlan(t)
	plan.Cases[0].Settings.Network.ValueDim = 400
	var held [2]runtime.MemStats
	for i := range held {
		if _, err := Run(t.Context(), plan); err != nil {
			t.Fatal(err)
		}
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&held[i])
	}
	if grown := int64(held[1].HeapAlloc - held[0].HeapAlloc); grown > 2<<20 {
		t.Errorf("a second run left %d MB more", grown>>20)
	}
}
