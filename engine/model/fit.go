package model

import (
	"context"
	"runtime"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/graph/device"
)

// Kind is one row of the table of models.
type Kind struct {
	Name    string
	Summary string
	// Side, if set, says whether the model reads side columns and item facts, as Shape.Side describes them. A network
	// must be built to tell, which would slow the start of every command.
	Side func() bool
	// Defaults sets the part of the settings that the model reads.
	Defaults func(*Settings)
	// Size, if set, chooses the settings that are left to the data, from the number of training answers.
	Size func(s *Settings, answers int)
	// Fit gives the same model for the same job, whatever the number of threads.
	Fit func(context.Context, Job) (Model, Report, error)
	// Load is the inverse of Model.Store. The file may be damaged: Load checks
	// whatever could make the model panic, and allocates only in proportion to the tensors.
	Load func(Settings, Shape, *Tensors) (Model, error)
	// Import makes a Start of a table in the form of Parameterized, whose rows are the ids of ImportScope in order.
	// A classical model without it cannot be continued.
	Import      func(Settings, Shape, *datasets.Table) (Model, error)
	ImportScope Scope
}

// UsesSide reports what Side says, or false without it.
func (k Kind) UsesSide() bool { return k.Side != nil && k.Side() }

// Job is the input of a fit.
type Job struct {
	Settings Settings // validated
	Shape    Shape
	Train    *datasets.Log
	Valid    *datasets.Log // may be nil
	// ValidScored is as in datasets.Holdout.
	ValidScored []bool
	// Context is Train again, as its scored answers, after their students' earlier ones. A fit may read
	// those, but not learn from them. It has no Log if there are none.
	Context  datasets.Holdout
	Compute  Compute
	Progress func(Progress) // never nil; called by one goroutine at a time
	Leak     Leak

	Start       *Start      // may be nil
	Checkpoints Checkpoints // may be nil; only networks use them
}

// InContext returns the training answers as the scored ones among any earlier answers.
func (j Job) InContext() datasets.Holdout {
	if j.Context.Log == nil {
		return datasets.Holdout{Log: j.Train}
	}
	return j.Context
}

// Checkpoints keeps the state of a fit, so that a broken one can go on.
type Checkpoints interface {
	// Last returns the state that an earlier attempt at the same job saved, or nil.
	Last() *Tensors
	// Save replaces the state.
	Save(*Tensors) error
}

// Paced is Checkpoints that want a state less often than a fit would give one. An interrupted fit saves without asking.
type Paced interface {
	// Due reports whether a state is wanted now. If so, the fit saves one.
	Due() bool
}

// Start is a trained model to continue. The job's vocabulary begins with that model's ids.
type Start struct {
	Model Model
	// ItemSkills is the skills of each item of the job, with answers or not.
	ItemSkills [][]int32
	// Answers is about how many a network was trained on. The job has none of them to learn from.
	Answers float64
}

// Leak breaks the rules on purpose, to measure what a leak would gain. Such a model cannot be saved.
type Leak struct {
	// Difficulty is test answers that difficulty is fitted on, with the training answers.
	Difficulty *datasets.Log
	// Group takes the group of an interval from the answers of that interval too.
	Group bool
}

// Compute says where work runs. The zero value is all cores of the CPU.
type Compute struct {
	Threads int
	Card    device.Card // nil for the CPU; only networks use it
}

// Workers returns the number of CPU threads to use.
func (c Compute) Workers() int {
	if c.Threads > 0 {
		return c.Threads
	}
	return runtime.GOMAXPROCS(0)
}

// For returns the part of the hardware that a model uses: a classical model has no use for a card.
func (c Compute) For(settings Settings) Compute {
	if settings.Network == nil {
		c.Card = nil
	}
	return c
}

// Progress is sent many times during a fit.
type Progress struct {
	Round, Rounds int     // the epoch or iteration, from 1, and the most there can be
	Share         float64 // of the round that is done
	Epoch         *Epoch  // set once, when a network ends an epoch
}

// Epoch is one pass of a network over the training data.
type Epoch struct {
	Epoch     int           `json:"epoch"`
	Seconds   float64       `json:"seconds"` // training alone, without validation
	Answers   int           `json:"answers"`
	TrainLoss metrics.Score `json:"train_loss"`
	TrainAUC  metrics.Score `json:"train_auc"` // of the predictions made while training
	ValidLoss metrics.Score `json:"valid_loss"`
	ValidAUC  metrics.Score `json:"valid_auc"`
}

// Report tells how a fit went.
type Report struct {
	Epochs    []Epoch `json:"epochs"`
	BestEpoch int     `json:"best_epoch,omitempty"`
	Update    *Update `json:"update,omitempty"`
	*Likelihood
	Notes []string `json:"notes,omitempty"` // for the user, a sentence each
}

// Update is the part of a Report that tells of a network that went on from another, its parent. A BestEpoch of 0 then stands for the parent's weights.
type Update struct {
	Answers      int           `json:"answers"`       // that no ancestor was trained on
	ValidAnswers int           `json:"valid_answers"` // likewise
	ValidLoss    metrics.Score `json:"valid_loss"`
	ValidAUC     metrics.Score `json:"valid_auc"`
	ParentLoss   metrics.Score `json:"parent_loss"` // on the same answers
	ParentAUC    metrics.Score `json:"parent_auc"`
	// Rejected says that the result predicts as the parent does, since nothing was new or nothing did as well.
	Rejected bool `json:"rejected"`
	// TookValidation says that the validation answers joined the item statistics after they were scored.
	TookValidation bool `json:"took_validation"`
}
