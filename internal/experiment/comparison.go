package experiment

import (
	"cmp"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/run"
)

// The files of a comparison.
const (
	ComparisonFile = "compare.json"
	// PredictionsFile has a row for each scored answer: student, step, item,
	// skill, correct, fold, unseen, then a column of probabilities for each model and seed.
	// Where the scores leave repeats out, a column before those of the models marks them.
	PredictionsFile = "predictions.csv"
	// RepeatColumn is the name of that column.
	RepeatColumn = "repeat"
	// FoldsFile has a row for each stretch of a history that one fold holds out.
	FoldsFile = "folds.csv"
)

// ResultNames lists the files that Compare will return.
func (Contest) ResultNames() []string { return []string{ComparisonFile, FoldsFile, PredictionsFile} }

// Comparison is the result of Compare.
type Comparison struct {
	Version  string        `json:"version"`
	Data     run.Inputs    `json:"data"` // Split is nil if the test answers were given
	Seeds    int           `json:"seeds"`
	Draws    int           `json:"draws"`    // of the bootstrap
	Protocol []string      `json:"protocol"` // for the reader, a sentence each
	Answers  int           `json:"answers"`  // that every model was scored on
	Students int           `json:"students"` // who gave them; earlier builds wrote none
	Best     string        `json:"best"`
	Models   []Contender   `json:"models"` // by falling AUC
	Failed   []FailedEntry `json:"failed,omitempty"`
}

// FailedEntry is a model that could not be scored.
type FailedEntry struct {
	Name  string `json:"name"`
	Error string `json:"error"`
}

// Contender is one model of a comparison. With several seeds, its metrics are means over the seeds.
type Contender struct {
	Name     string                     `json:"name"`
	Settings model.Settings             `json:"settings"`
	Repeats  *engine.Repeats[Estimates] `json:"repeats,omitempty"`
	Estimates
	FromBest    Estimates     `json:"from_best"` // this model minus the best one, on the same students
	Behind      Verdict       `json:"behind,omitempty"`
	Slices      []Slice       `json:"slices"`
	Calibration []metrics.Bin `json:"calibration"`   // of the first seed
	Seconds     float64       `json:"train_seconds"` // mean of one fit
	Fits        []Outcome     `json:"fits"`          // by seed, then fold
}

// Slice is a model's score on one kind of answer.
type Slice struct {
	Name    string `json:"name"`
	Answers int    `json:"answers"`
	Estimates
}

// Estimates has every metric with its interval.
type Estimates struct {
	AUC              Estimate `json:"auc"`
	Accuracy         Estimate `json:"accuracy"`
	LogLoss          Estimate `json:"log_loss"`
	RMSE             Estimate `json:"rmse"`
	CalibrationError Estimate `json:"calibration_error"`
}

// Estimate is a value with its 95% interval, which is undefined if the students are too few.
type Estimate struct {
	Value metrics.Score `json:"value"`
	Low   metrics.Score `json:"low"`
	High  metrics.Score `json:"high"`
}

// LoadComparison reads the comparison in dir. If there is none, the error is fs.ErrNotExist.
func LoadComparison(dir string) (*Comparison, error) {
	c, err := loadResult[Comparison](dir, ComparisonFile)
	if err == nil && c.Students == 0 { // an earlier build's
		c.Students = cmp.Or(c.Data.Test, &c.Data.Train).Students
		for rank := 1; rank < len(c.Models); rank++ {
			if c.Models[rank].Behind = verdictOf(c.Models[rank].FromBest.AUC); c.Students < leastStudents {
				c.Models[rank].Behind = NoVerdict
			}
		}
	}
	return c, err
}
