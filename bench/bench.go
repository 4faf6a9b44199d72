// Package bench times the networks through the calls that users make: on the CPU, on
// a card, and beside a tuned PyTorch baseline on the same answers and settings.
package bench

import (
	"context"
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph/device/cuda"
	"github.com/knowtrace/knowtrace/internal/hardware"
)

// Plan says what to time.
type Plan struct {
	Cases   []Case
	Train   *datasets.Log
	Valid   *datasets.Log // without one, a tenth of the students are set aside
	Repeats int           // timed passes, after one to warm up
	Threads int           // 0 for all cores
	Card    cuda.Card     // nil for the CPU alone

	// Students bounds the training students, to save time; 0 keeps all.
	Students int
	// AUC is the validation AUC to time the way to; 0 takes the highest that every runner of a case reaches.
	AUC float64
	// Ops adds the time of each kind of op.
	Ops bool
	// Python is an interpreter with PyTorch; without one the baseline is left out.
	Python string
	// PythonOnCard leaves out the baseline's run on the CPU, which takes by far the longest.
	PythonOnCard bool
	// OnCard leaves out our own run on the CPU.
	OnCard bool
	// Progress, if set, hears of each measurement as it starts.
	Progress func(share float64, doing string)
}

// Run times every case, one measurement after another.
func Run(ctx context.Context, plan Plan) (*Report, error) {
	if err := plan.chooseData(); err != nil {
		return nil, err
	}
	report := &Report{
		Version: engine.Version(), Precision: "float32, without TF32", Repeats: plan.Repeats, Answers: plan.Train.Len(),
		Processor: processorName(), CPU: hardware.Name(plan.onCPU()),
	}
	if plan.Card != nil {
		if report.Card = new(plan.Card.Info()); report.Card.TF32 {
			report.Precision = "float32, with TF32 on the card"
		}
	}
	for i, c := range plan.Cases {
		c.Settings = c.Settings.Clone()
		c.Settings.Network.Epochs, c.Settings.Network.Patience = 1+plan.Repeats, 0
		t := &trial{Plan: plan, Case: c, report: report}
		result, err := t.run(ctx, func(share float64, runner Runner) {
			if plan.Progress != nil {
				plan.Progress((float64(i)+share)/float64(len(plan.Cases)), fmt.Sprintf("%s: %s", c.Name, runner))
			}
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		report.Cases = append(report.Cases, result)
	}
	return report, nil
}

func (p *Plan) chooseData() error {
	if students := len(p.Train.Students); p.Students > 0 && p.Students < students {
		p.Train = p.Train.Select(func(s, _ int) bool { return s*p.Students%students < p.Students }) // evenly spaced
	}
	if p.Valid != nil {
		return nil
	}
	split, err := datasets.Plan{Kind: datasets.ByStudent, Folds: 10, Seed: model.DefaultSeed}.Split(p.Train, 0)
	if err != nil {
		return fmt.Errorf("setting students aside for validation: %w", err)
	}
	p.Train, p.Valid = split.Train, split.Test.Log
	return nil
}

func (p *Plan) onCPU() model.Compute  { return model.Compute{Threads: p.Threads} }
func (p *Plan) onCard() model.Compute { return model.Compute{Threads: p.Threads, Card: p.Card} }

// trial is the measurements of one case.
type trial struct {
	Plan
	Case
	report *Report
	model  *engine.Model // the last one trained
}

func (t *trial) runners() (runners []Runner) {
	if !t.OnCard {
		runners = append(runners, CPU)
	}
	if t.Card != nil {
		runners = append(runners, CUDA, CUDATogether)
	}
	if t.Python != "" && slices.Contains(baselineModels, t.Settings.Model) {
		if !t.PythonOnCard {
			runners = append(runners, TorchCPU)
		}
		if t.Card != nil {
			runners = append(runners, TorchEager, TorchGraphs)
		}
	}
	return runners
}

func (t *trial) run(ctx context.Context, starting func(share float64, runner Runner)) (result Result, err error) {
	result = Result{Case: t.Name, Settings: t.Settings}
	runners := t.runners()
	for i, runner := range runners {
		starting(float64(i)/float64(len(runners)), runner)
		var timing Timing
		switch runner {
		case CPU:
			timing, err = t.timeOn(ctx, t.onCPU())
		case CUDA:
			timing, err = t.timeOn(ctx, t.onCard())
		case CUDATogether:
			timing, err = t.timeTogether(ctx)
		default:
			timing, err = t.timeBaseline(ctx, runner)
		}
		if err != nil {
			return result, fmt.Errorf("%s: %w", runner, err)
		}
		timing.Runner = runner
		result.Timings = append(result.Timings, timing)
	}
	result.compare(t.AUC)
	if t.Card != nil {
		result.LargestDifference, err = t.largestDifference(ctx)
	}
	return result, err
}
