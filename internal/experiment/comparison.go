package experiment

import (
	"cmp"
	"encoding/json"
	"slices"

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

// Study is the result of Compare. In JSON, that of a single set is just its Comparison, with the methods.
type Study struct {
	Version string        `json:"version"`
	Methods string        `json:"methods"` // a paragraph for a paper
	Models  []string      `json:"order"`   // of the table's rows
	Sets    []*Comparison `json:"datasets"`
}

// storedStudy is either form of a Study in JSON.
type storedStudy struct {
	Version string `json:"version"`
	*Comparison
	Methods string        `json:"methods"`
	Order   []string      `json:"order"`
	Sets    []*Comparison `json:"datasets,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (s *Study) MarshalJSON() ([]byte, error) {
	stored := storedStudy{Version: s.Version, Methods: s.Methods, Order: s.Models, Sets: s.Sets}
	if len(s.Sets) == 1 {
		stored.Comparison, stored.Sets = s.Sets[0], nil
	}
	return json.Marshal(stored)
}

// Comparison is the result of Compare on one data set.
type Comparison struct {
	Name     string        `json:"name"`
	Version  string        `json:"version"`
	Data     run.Inputs    `json:"data"` // Split is nil if only the test answers were given
	Seeds    int           `json:"seeds"`
	Draws    int           `json:"draws"`            // of the bootstrap
	Trials   int           `json:"trials,omitempty"` // of each model inside each fold
	Protocol []string      `json:"protocol"`         // for the reader, a sentence each
	Answers  int           `json:"answers"`          // that every model was scored on
	Students int           `json:"students"`         // who gave them; earlier builds wrote none
	Best     string        `json:"best"`
	Models   []Contender   `json:"models"` // by falling AUC
	Failed   []FailedEntry `json:"failed,omitempty"`

	Against       string `json:"against"`        // the model that each Row is paired with
	AgainstChosen bool   `json:"against_chosen"` // beforehand; else it is the table's best
	Predictions   string `json:"predictions"`    // the name of the set's PredictionsFile
}

// Model returns the contender of a name, or nil if it failed.
func (c *Comparison) Model(name string) *Contender {
	if i := slices.IndexFunc(c.Models, func(m Contender) bool { return m.Name == name }); i >= 0 {
		return &c.Models[i]
	}
	return nil
}

// FailedEntry is a model that could not be scored.
type FailedEntry struct {
	Name  string `json:"name"`
	Error string `json:"error"`
}

// Contender is one model of a comparison. Its metrics pool the folds, and are means over its Columns.
type Contender struct {
	Name     string                     `json:"name"`
	Settings model.Settings             `json:"settings,omitzero"` // before any tuning
	Outside  *Origin                    `json:"outside,omitempty"` // in place of the settings
	Repeats  *engine.Repeats[Estimates] `json:"repeats,omitempty"`
	Estimates
	FromBest    Estimates     `json:"from_best"` // this model minus the best one, on the same students
	Behind      Verdict       `json:"behind,omitempty"`
	Table       *Row          `json:"table"` // earlier builds wrote none
	Slices      []Slice       `json:"slices"`
	Gaps        []Gap         `json:"gaps,omitempty"`
	Columns     []string      `json:"columns"`       // of PredictionsFile; earlier builds wrote none
	Calibration []metrics.Bin `json:"calibration"`   // of the first column
	Seconds     float64       `json:"train_seconds"` // mean of one fit
	Fits        []Outcome     `json:"fits"`          // by seed, then fold
	Tuned       []Tuned       `json:"tuned,omitempty"`
}

// Label is the name, with a warning for an outside model.
func (m Contender) Label() string {
	if m.Outside != nil {
		return m.Name + " (" + Unchecked + ")"
	}
	return m.Name
}

// Row is a model's figures on one set as papers give them: each fold is scored by itself.
type Row struct {
	Over             string    `json:"over"` // "folds"; with one of those "seeds"; with one of each ""
	AUC              Spread    `json:"auc"`
	Accuracy         Spread    `json:"accuracy"`
	LogLoss          Spread    `json:"log_loss"`
	RMSE             Spread    `json:"rmse"`
	CalibrationError Spread    `json:"calibration_error"`
	Difference       Estimates `json:"difference"`        // these means minus those of the comparison's Against
	Verdict          Verdict   `json:"verdict,omitempty"` // by AUC; Against has none
}

// Spread is a metric over the folds or seeds in which it is defined.
type Spread struct {
	Mean      metrics.Score `json:"mean"`
	Deviation metrics.Score `json:"sd"` // of a sample; undefined for one
	Count     int           `json:"count"`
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

// LoadStudy reads the comparison in dir. If there is none, the error is fs.ErrNotExist.
func LoadStudy(dir string) (*Study, error) {
	stored, err := loadResult[storedStudy](dir, ComparisonFile)
	if err != nil {
		return nil, err
	}
	study := &Study{stored.Version, stored.Methods, stored.Order, slices.DeleteFunc(stored.Sets, func(c *Comparison) bool { return c == nil })}
	if len(study.Sets) > 0 {
		return study, nil
	}
	c := cmp.Or(stored.Comparison, &Comparison{})
	study.Sets, c.Version, c.Predictions = []*Comparison{c}, stored.Version, PredictionsFile
	if c.Students == 0 { // an earlier build's
		c.Students = cmp.Or(c.Data.Test, &c.Data.Train).Students
		for rank := 1; rank < len(c.Models); rank++ {
			if c.Models[rank].Behind = verdictOf(c.Models[rank].FromBest.AUC); c.Students < leastStudents {
				c.Models[rank].Behind = NoVerdict
			}
		}
	}
	return study, nil
}
