package bench

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/features"
)

//go:embed baseline.py
var baselineScript []byte

var baselineModels = []string{"dkt", "dkvmn", "dkt-irt", "dkt-lc", "dkt-lcirt", "sakt", "simplekt", "akt"}

// baselineJob is the script's standard input.
type baselineJob struct {
	Settings  model.Settings `json:"settings"`
	Device    string         `json:"device"`
	Graphs    bool           `json:"graphs"`
	TF32      bool           `json:"tf32"`
	Threads   int            `json:"threads"`
	Passes    int            `json:"passes"`
	Questions int            `json:"questions"`
	Items     int            `json:"items"`
	Groups    int            `json:"groups"`
	Levels    int            `json:"levels"`
	Train     baselineLog    `json:"train"`
	Valid     baselineLog    `json:"valid"`
}

type baselineLog struct {
	Starts   []int   `json:"starts"`
	Question []int32 `json:"question"`
	Item     []int32 `json:"item"` // -1 for none
	Correct  []bool  `json:"correct"`
	Group    []byte  `json:"group"`
	Level    []byte  `json:"level"`
}

// baselineResult is the script's standard output.
type baselineResult struct {
	Versions    string    `json:"versions"`
	Epochs      []Epoch   `json:"epochs"`
	Predictions []float64 `json:"predictions"`
	FitSeconds  float64   `json:"fit_seconds"`
	Note        string    `json:"note"`
	PeakBytes   int64     `json:"peak_bytes"`
}

// timeBaseline reports a failure of Python in the timing, so that the other measurements are not lost.
func (t *trial) timeBaseline(ctx context.Context, runner Runner) (Timing, error) {
	job, err := t.baselineJob(runner)
	if err != nil {
		return Timing{}, err
	}
	result, err := runBaseline(ctx, t.Python, job)
	if err != nil {
		return Timing{Problem: err.Error()}, ctx.Err()
	}
	t.report.Baseline = result.Versions
	timing := newTiming(t.Train.Len(), result.Epochs, result.Predictions, result.FitSeconds, result.PeakBytes)
	timing.Note = result.Note
	return timing, nil
}

// baselineJob gives the baseline the features ready made, and each set of skills as one question.
func (t *trial) baselineJob(runner Runner) (baselineJob, error) {
	if n := t.Settings.Network; n.Batch == 0 || n.Optimizer != model.Adam {
		return baselineJob{}, errors.New("it trains only with Adam, in batches of a given number of windows")
	}
	vocabulary, threads := t.model.Vocabulary(), t.onCPU().Workers()
	train, _, err1 := vocabulary.Translate(t.Train)
	valid, _, err2 := vocabulary.Translate(t.Valid)
	if err := cmp.Or(err1, err2); err != nil {
		return baselineJob{}, err
	}
	shape := vocabulary.Shape()
	set := features.Set{Groups: features.FitGroups(train, shape.Skills, t.Settings.Seed, threads), Difficulty: &features.Difficulty{}}
	set, trainColumns := set.Grown(shape.Items, shape.Skills).Train(train, threads)
	var questions datasets.SkillSets // the two logs number their sets apart
	export := func(log *datasets.Log, columns features.Columns) baselineLog {
		question := make([]int32, log.Len())
		for answer := range question {
			question[answer] = questions.Add(log.SkillsOf(answer))
		}
		return baselineLog{log.Starts, question, log.Item, log.Correct, columns.Groups(0, log.Len()), columns.Levels(0, log.Len())}
	}
	job := baselineJob{
		Settings: t.Settings, Device: "cpu", Graphs: runner == TorchGraphs, Threads: threads, Passes: 1 + t.Repeats,
		Items: shape.Items, Groups: features.GroupCount, Levels: features.LevelCount,
		Train: export(train, trainColumns), Valid: export(valid, set.Compute(valid, threads)),
	}
	if job.Questions = questions.Len(); runner != TorchCPU {
		job.Device, job.TF32 = fmt.Sprintf("cuda:%d", t.Card.Info().Index), t.Card.Info().TF32
	}
	return job, nil
}

func runBaseline(ctx context.Context, python string, job baselineJob) (result baselineResult, err error) {
	dir, err := os.MkdirTemp("", "knowtrace-bench") // TorchScript reads the source from a file
	if err != nil {
		return result, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	script := filepath.Join(dir, "baseline.py")
	input, err := json.Marshal(job)
	if err := cmp.Or(err, os.WriteFile(script, baselineScript, 0o600)); err != nil {
		return result, err
	}
	var complaints strings.Builder
	command := exec.CommandContext(ctx, python, script)
	command.Stdin, command.Stderr = bytes.NewReader(input), &complaints
	output, err := command.Output()
	if err != nil {
		text := strings.TrimSpace(complaints.String())
		return result, fmt.Errorf("%s: %s", python, cmp.Or(text[strings.LastIndex(text, "\n")+1:], err.Error()))
	}
	if err := json.Unmarshal(output, &result); err != nil || len(result.Epochs) != job.Passes || len(result.Predictions) != job.Passes || result.FitSeconds <= 0 {
		return result, fmt.Errorf("%s did not print the baseline's result", python)
	}
	return result, nil
}
