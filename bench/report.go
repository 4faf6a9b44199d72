package bench

import (
	"fmt"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph/device/cuda"
)

// Runner is a program on a device.
type Runner string

// The runners.
const (
	CPU          Runner = "cpu"
	CUDA         Runner = "cuda"
	CUDATogether Runner = "cuda, 5 together"
	TorchCPU     Runner = "pytorch cpu"
	TorchEager   Runner = "pytorch cuda eager"
	TorchGraphs  Runner = "pytorch cuda graphs"
)

// comparisons lists the ratios that a result gives, where it has both sides.
var comparisons = [][2]Runner{{CUDA, CPU}, {CPU, TorchCPU}, {CUDA, TorchEager}, {CUDA, TorchGraphs}, {CUDATogether, TorchGraphs}}

// Report is all that one run measured, and on what.
type Report struct {
	Version   string     `json:"version"`
	Processor string     `json:"processor"`
	CPU       string     `json:"cpu"`
	Card      *cuda.Info `json:"card,omitempty"`
	Baseline  string     `json:"baseline,omitempty"`
	Precision string     `json:"precision"`
	Answers   int        `json:"answers"` // in one pass
	Repeats   int        `json:"repeats"`
	Cases     []Result   `json:"cases"`
}

// Result is the timings of one case.
type Result struct {
	Case      string         `json:"case"`
	Settings  model.Settings `json:"settings"`
	Timings   []Timing       `json:"timings"`
	Ratios    []Ratio        `json:"ratios,omitempty"`
	TargetAUC metrics.Score  `json:"target_auc"`
	// LargestDifference is that between the two devices' probabilities from one model.
	LargestDifference *float64 `json:"largest_difference,omitempty"`
}

// Timing is what one runner did. What it did not measure is zero.
type Timing struct {
	Runner  Runner `json:"runner"`
	Problem string `json:"problem,omitempty"` // why the baseline did not run
	Train   Rate   `json:"train,omitzero"`
	Predict Rate   `json:"predict,omitzero"`
	// Fit is the answers per second of the whole fit: all passes, with the set-up and the work between epochs.
	Fit  float64 `json:"fit,omitempty"`
	Note string  `json:"note,omitempty"` // how the baseline differs from its description
	// PeakBytes is the memory of the whole process on the CPU, and that of the buffers on a card.
	PeakBytes    int64    `json:"peak_bytes,omitempty"`
	Epochs       []Epoch  `json:"epochs,omitempty"`
	SecondsToAUC float64  `json:"seconds_to_auc,omitempty"` // of training, to the end of the first epoch that reaches the target
	Ops          []OpTime `json:"ops,omitempty"`
}

// Epoch is one pass of training.
type Epoch struct {
	Seconds  float64       `json:"seconds"`
	ValidAUC metrics.Score `json:"valid_auc"`
}

// Rate is answers per second over the repeats.
type Rate struct {
	Median float64 `json:"median"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

// Ratio is how many times faster one runner is than another.
type Ratio struct {
	Of      Runner  `json:"of"`
	To      Runner  `json:"to"`
	Train   float64 `json:"train"`
	Predict float64 `json:"predict,omitempty"`
	Fit     float64 `json:"fit,omitempty"`
}

func rateOf(answers int, seconds []float64) Rate {
	sorted, n := slices.Sorted(slices.Values(seconds)), float64(answers)
	median := (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
	return Rate{Median: n / median, Low: n / sorted[len(sorted)-1], High: n / sorted[0]}
}

// newTiming leaves the first pass of each kind out of the rates.
func newTiming(answers int, epochs []Epoch, predictions []float64, fitSeconds float64, peakBytes int64) Timing {
	var training []float64
	for _, epoch := range epochs {
		training = append(training, epoch.Seconds)
	}
	return Timing{
		Train: rateOf(answers, training[1:]), Predict: rateOf(answers, predictions[1:]), Fit: float64(answers*len(epochs)) / fitSeconds,
		PeakBytes: peakBytes, Epochs: epochs,
	}
}

// BestAUC is undefined without epochs.
func (t Timing) BestAUC() metrics.Score {
	best := metrics.Score(math.NaN())
	for _, epoch := range t.Epochs {
		if !best.Defined() || epoch.ValidAUC > best {
			best = epoch.ValidAUC
		}
	}
	return best
}

func (t Timing) secondsTo(auc metrics.Score) (seconds float64) {
	for _, epoch := range t.Epochs {
		if seconds += epoch.Seconds; epoch.ValidAUC >= auc {
			return seconds
		}
	}
	return 0
}

// compare fills in what depends on several timings.
func (r *Result) compare(auc float64) {
	if r.TargetAUC = metrics.Score(auc); auc == 0 {
		r.TargetAUC = r.Timings[0].BestAUC()
		for _, t := range r.Timings {
			if t.BestAUC() < r.TargetAUC {
				r.TargetAUC = t.BestAUC()
			}
		}
	}
	by := map[Runner]Timing{}
	for i, t := range r.Timings {
		r.Timings[i].SecondsToAUC, by[t.Runner] = t.secondsTo(r.TargetAUC), t
	}
	for _, pair := range comparisons {
		if of, to := by[pair[0]], by[pair[1]]; of.Train.Median > 0 && to.Train.Median > 0 {
			r.Ratios = append(r.Ratios, Ratio{of.Runner, to.Runner, of.Train.Median / to.Train.Median, of.Predict.Median / to.Predict.Median, of.Fit / to.Fit})
		}
	}
}

// BaselineFailure returns the first problem of the baseline, if it had any.
func (r *Report) BaselineFailure() error {
	for _, result := range r.Cases {
		for _, t := range result.Timings {
			if t.Problem != "" {
				return fmt.Errorf("%s: %s did not run: %s", result.Case, t.Runner, t.Problem)
			}
		}
	}
	return nil
}
