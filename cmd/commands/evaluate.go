package commands

import (
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/metrics"
)

func evaluateCommand() *cli.Command {
	return &cli.Command{
		Name:      "evaluate",
		Usage:     "score a model on given data",
		UsageText: "knowtrace evaluate --from runs/first --data test.csv",
		Flags:     slices.Concat([]cli.Flag{fromFlag(), jsonFlag(), historyFlag()}, dataFlags(), computeFlags()),
		Action:    evaluate,
	}
}

func evaluate(c *cli.Context) error {
	m, data, predictions, err := predictData(c)
	if err != nil {
		return err
	}
	data.AsIs = readingOf(c).Rows == datasets.AsIs
	evaluation := m.Score(predictions, data)
	noteTrainedStudents(c, evaluation)
	if c.Bool("json") {
		return printJSON(c, evaluation)
	}
	return evaluationTable("", evaluation).Print(c.App.Writer)
}

func noteTrainedStudents(c *cli.Context, e engine.Evaluation) {
	if e.TrainedStudents > 0 {
		notef(c, "note: the model was trained on %d of these students, so the scores may be too high", e.TrainedStudents)
	}
}

// evaluationTable gives the score without repeats first, if there are any, and their cause above it.
func evaluationTable(title string, e engine.Evaluation) *terminal.Table {
	table := &terminal.Table{Title: title, Header: []string{"Answers", "AUC", "Accuracy", "Log loss", "RMSE", "Calibration error"}}
	cells := func(s metrics.Summary) []string {
		return []string{
			strconv.Itoa(s.Answers), terminal.Score(s.AUC), terminal.Score(s.Accuracy),
			terminal.Score(s.LogLoss), terminal.Score(s.RMSE), terminal.Score(s.CalibrationError),
		}
	}
	if e.Repeats == nil {
		table.Add(cells(e.Summary)...)
		return table
	}
	table.Title, table.Header = strings.TrimSpace(title+"\n"+e.Repeats.Sentence()), append(table.Header, "Rows")
	table.Add(append(cells(e.Repeats.Without), withoutRepeats)...)
	table.Add(append(cells(e.Repeats.With), withRepeats)...)
	return table
}

// The labels of the two scores of data with repeats.
const (
	withoutRepeats = "without repeats"
	withRepeats    = "with repeats (inflated)"
)

// treatment ends the title of a table that has only one of the two scores. It is empty for data without repeats.
func treatment[Score any](r *engine.Repeats[Score]) string {
	switch {
	case r == nil:
		return ""
	case r.LeftOut:
		return " " + withoutRepeats
	}
	return " " + withRepeats
}
