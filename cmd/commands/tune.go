package commands

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

func tuneCommand() *cli.Command {
	return &cli.Command{
		Name:      "tune",
		Usage:     "search a model's settings on validation data, for train --config",
		UsageText: "knowtrace tune --data train.csv --model dkt --out runs/tune\nknowtrace tune --data train.csv --valid valid.csv --hidden 64 --out best.json",
		Description: "A setting given as a flag is held fixed. If --out ends in .json, the best settings are\n" +
			"written to that file, and the trials to a folder beside it.",
		Flags: slices.Concat([]cli.Flag{
			modelFlag(), configFlag(),
			&cli.IntFlag{Name: "trials", Value: 25, Usage: "settings to try, the starting ones included"},
			&cli.StringFlag{Name: "metric", Value: string(experiment.ByAUC), Usage: "what to improve: auc or log-loss"},
			&cli.StringSliceFlag{Name: "valid", Usage: "validation `FILE`; without one, the first fold of --data, or with --folds, --cut or --fold-column every fold", Category: holdingOut},
		}, dataFlags(), foldingFlags(), settingsFlags(), runnerFlags("runs/tune")),
		Action: tune,
	}
}

func tune(c *cli.Context) error {
	search, err := searchFrom(c)
	if err != nil {
		return err
	}
	runner, err := runnerFrom(c, []model.Settings{search.Start})
	if err != nil {
		return err
	}
	stem, toFile := strings.CutSuffix(runner.Dir, ".json")
	if toFile {
		runner.Dir = stem + "-trials"
	}
	if search.Data, err = readExperimentData(c, validationFiles); err != nil {
		return err
	}
	return conduct(c, runner, search.ResultNames(), func() (*experiment.Tuning, []experiment.File, error) {
		return runner.Tune(c.Context, search)
	}, func(result *experiment.Tuning) error {
		if toFile {
			if err := atomicfile.Write(c.String("out"), result.WriteSettings); err != nil {
				return err
			}
		}
		notef(c, "train with the best settings by adding: --config %s", c.String("out"))
		return printFindings(c, result, []*terminal.Table{trialTable(result)}, result.Protocol)
	})
}

func searchFrom(c *cli.Context) (search experiment.Search, err error) {
	search = experiment.Search{Trials: c.Int("trials"), Objective: experiment.Objective(c.String("metric"))}
	if search.Objective != experiment.ByAUC && search.Objective != experiment.ByLogLoss {
		return search, usagef("--metric is %q: it must be %s or %s", search.Objective, experiment.ByAUC, experiment.ByLogLoss)
	}
	if !c.IsSet("folds") && !c.IsSet("cut") && !namesFoldColumn(c) {
		search.Folds = 1
	}
	if search.Start, err = configuredSettings(c, nil); err != nil {
		return search, err
	}
	search.Knobs = freeKnobs(c, search.Start)
	if len(search.Knobs) == 0 {
		return search, usagef("%s has no setting left to search: train it as it is", search.Start.Model)
	}
	return search, checkRange(c, "trials", 1, 100_000)
}

// freeKnobs leaves out the settings that a flag holds fixed.
func freeKnobs(c *cli.Context, settings model.Settings) []experiment.Knob {
	return slices.DeleteFunc(experiment.KnobsOf(settings), func(k experiment.Knob) bool { return c.IsSet(k.Name) })
}

// trialTable shows the best trials and the starting one.
func trialTable(r *experiment.Tuning) *terminal.Table {
	const shown = 10
	table := &terminal.Table{Title: "The best trials of " + r.Settings.Model, Header: []string{"Trial", "Valid AUC", "Valid log loss"}}
	repeats := r.Best.Repeats
	if repeats != nil {
		table.Title = repeats.Sentence() + "\n" + table.Title + ", ranked" + treatment(repeats)
		table.Header = []string{"Trial", "Valid AUC without repeats", "Log loss without", "AUC with repeats", "Log loss with"}
	}
	table.Header = append(table.Header, "Seconds")
	for _, knob := range r.Knobs {
		table.Header = append(table.Header, knob.Name)
	}
	for rank, t := range r.Trials {
		row, scores := []string{strconv.Itoa(t.Number)}, []experiment.TrialScore{t.TrialScore}
		if t.Repeats != nil {
			scores = []experiment.TrialScore{t.Repeats.Without, t.Repeats.With}
		} else if repeats != nil { // it failed
			scores = append(scores, t.TrialScore)
		}
		for _, score := range scores {
			row = append(row, terminal.Score(score.AUC), terminal.Score(score.LogLoss))
		}
		row = append(row, fmt.Sprintf("%.1f", t.Seconds))
		if t.Number == 1 {
			row[0] += " (start)"
		} else if len(table.Rows) >= shown || slices.ContainsFunc(r.Trials[:rank], func(better experiment.Trial) bool { return slices.Equal(better.Values, t.Values) }) {
			continue
		}
		table.Add(append(row, t.Values...)...)
	}
	return table
}
