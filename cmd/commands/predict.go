package commands

import (
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
)

func predictCommand() *cli.Command {
	return &cli.Command{
		Name:  "predict",
		Usage: "give every answer a probability, from earlier answers only",
		UsageText: "knowtrace predict --from runs/first --data answers.csv --out predictions.csv\n" +
			"knowtrace predict --from runs/first --data answers.csv --ask homework.csv",
		Flags: slices.Concat([]cli.Flag{fromFlag(), outFileFlag(), askFlag(), historyFlag(), lineNumbersFlag()}, dataFlags(), computeFlags()),
		Action: func(c *cli.Context) error {
			if c.IsSet("ask") {
				return ask(c)
			}
			_, data, predictions, err := predictData(c)
			if err != nil {
				return err
			}
			return writeResult(c, func(w io.Writer) error { return predictions.Write(c.String("out"), w, data) })
		},
	}
}

// predictData runs the model of --from over the data that the flags name.
func predictData(c *cli.Context) (m *engine.Model, data datasets.Holdout, predictions engine.Predictions, err error) {
	if m, err = loadModel(c); err != nil {
		return
	}
	if data.Log, err = readData(c); err != nil {
		return
	}
	history, err := readHistory(c)
	if err != nil {
		return
	}
	answers := data.Log.Len()
	data = datasets.WithHistory(history, data.Log)
	compute, err := computeToPredict(c, m.Settings(), data.Log.Len())
	if err != nil {
		return
	}
	if predictions, err = m.Predict(c.Context, data.Log, compute); err == nil {
		noteUnseen(c, predictions.CountUnseen(data.Scored), answers)
	}
	return
}
